package operators_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func TestCancellationDoesNotWaitForTheBatch(t *testing.T) {
	type slow = func(float64) float64
	asStep := func(f slow) func(*int, event.Event[float64]) (float64, bool) {
		return func(_ *int, e event.Event[float64]) (float64, bool) { return f(e.Value), true }
	}
	for name, wire := range map[string]func(floats, slow){
		"Map":        func(s floats, f slow) { sink.Discard(Map(s, f)) },
		"Keep":       func(s floats, f slow) { sink.Discard(Keep(s, func(x float64) bool { return f(x) > 0 })) },
		"Scan":       func(s floats, f slow) { sink.Discard(Scan(s, 0, asStep(f))) },
		"ScanByKey":  func(s floats, f slow) { sink.Discard(ScanByKey(oneKey(s), nil, asStep(f))) },
		"ApplyField": func(s floats, f slow) { sink.Discard(ApplyField(s, f, window.Ffill())) },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		p, calls := stage.NewPipeline(), 0
		wire(source.Slice(p, counting(10000)), func(x float64) float64 {
			calls++
			cancel()
			return x
		})
		assert.ErrorIs(t, p.Run(ctx), context.Canceled, name)
		assert.Less(t, calls, 100, name)
	}
}
