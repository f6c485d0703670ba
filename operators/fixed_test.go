package operators_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func spreadAndCorrelation(ctx context.Context) error {
	p := stage.NewPipeline()
	a := source.Indexed(p, []float64{10, 11, 12, 11, 13}, []event.Index{1, 3, 5, 7, 9})
	b := source.Indexed(p, []float64{5, 6, 5.5, 6.5}, []event.Index{2, 4, 6, 8})

	both := operators.CombineLatest2(a, b) // stage.Stream[event.Pair[float64, float64]]
	spread := operators.Map(both, func(v event.Pair[float64, float64]) float64 { return v.A - v.B })
	bands := sink.Collect(operators.Apply(spread, window.RollingMinMax(3)))
	corr := sink.Collect(operators.Apply(both, window.RollingCorr(3))) // any number of stages may read a stream

	if err := p.Run(ctx); err != nil { // returns once every goroutine has ended
		return err
	}
	fmt.Printf("%v %v %.3f\n", bands.Index(), bands.Values()[0].Min, corr.Values())
	return nil
}

func Example() {
	if err := spreadAndCorrelation(context.Background()); err != nil {
		fmt.Println(err)
	}
	// Output: [2 3 4 5 6 7 8 9] 5 [NaN NaN 0.500 0.500 -0.500 0.500 -0.500 0.500]
}

func TestThePromisedCallsKeepTheirShape(t *testing.T) {
	events := []event.Event[float64]{{Index: 1, Value: 10}, {Index: 3, Value: -1}, {Index: 5, Value: 12}}
	ch := make(chan event.Event[float64], 2)
	ch <- event.Event[float64]{Index: 0, Value: 1}
	ch <- event.Event[float64]{Index: 4, Value: 0}
	close(ch)

	p := stage.NewPipeline()
	merged := operators.Merge(source.Seq(p, slices.Values(events)), source.Chan(p, ch))
	parts := operators.Split(merged, 2)
	positive := operators.Keep(parts[0], func(x float64) bool { return x > 0 })
	var got []event.Event[float64]
	sink.Func(operators.Delay(operators.Filter(positive, parts[1]), 300), func(e event.Event[float64]) error {
		got = append(got, e)
		return nil
	})
	tags := sink.Collect(merged)
	means := sink.Collect(operators.Apply(source.Slice(p, []float64{1, 3, 5}), window.RollingMean(2)))
	require.NoError(t, p.Run(t.Context()))

	assert.Equal(t, "301:10", show(got))
	assert.Equal(t, event.Tagged[float64]{Source: 1, Value: 1}, tags.Values()[0])
	assert.Equal(t, []float64{2, 4}, means.Values()[1:])
}
