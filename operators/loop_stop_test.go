package operators_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// rally is a loop whose parts answer each other 5,000 times between two inputs, and
// take 10 ms for each answer.
func rally(p *stage.Pipeline) *sink.Collected[int] {
	answer := func(_ *int, e event.Event[int], send func(int) error) error {
		time.Sleep(10 * time.Millisecond)
		return send(e.Value + 1)
	}
	serve := func(_ *int, e event.Event[int], send func(int) error) error { return send(e.Value) }
	inputs := source.Indexed(p, []int{0, -1}, []event.Index{0, 5000})
	_, returns := operators.Loop(inputs, operators.Part[int, int, int, int]{OnInput: serve, OnMessage: answer},
		operators.Part[int, int, int, int]{OnMessage: answer}, event.Index(1))
	return sink.Collect(returns)
}

func TestALongExchangeCanBeSuspendedOrDrained(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		timed := func(p *stage.Pipeline, stop func()) ([]int, time.Duration) {
			got, began := rally(p), time.Now()
			defer time.AfterFunc(time.Second, stop).Stop()
			require.NoError(t, p.Run(t.Context()))
			return got.Values(), time.Since(began)
		}
		want, _ := timed(stage.NewPipeline(), func() {})
		require.Len(t, want, 2500)

		dir := t.TempDir()
		p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
		_, took := timed(p, p.Suspend)
		assert.Less(t, took, 1500*time.Millisecond)
		got, _ := timed(stage.NewPipeline(stage.Checkpoints(dir, time.Hour)), func() {})
		assert.Equal(t, want, got)

		p = stage.NewPipeline()
		got, took = timed(p, p.Drain)
		assert.Less(t, took, 1300*time.Millisecond)
		assert.Equal(t, want[:60], got[:60])
	})
}
