package stage_test

import (
	"bytes"
	"context"
	"errors"
	"runtime/pprof"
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

func TestTimesShowTheSlowStage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		sink.Discard(slowly(runningSum(counting(p, 1000)), time.Second))
		wait := start(t, p)
		pass(100500 * time.Millisecond) // in the middle of a wait
		all, elapsed := p.Snapshot(), 100500*time.Millisecond
		assert.Equal(t, elapsed, all[0].HeldBack)
		assert.Equal(t, elapsed, all[1].HeldBack)
		assert.Equal(t, elapsed, all[2].Working)
		assert.Equal(t, elapsed, all[3].Waiting)
		edges := p.Edges()
		require.Len(t, edges, 3)
		assert.Equal(t, stage.EdgeStats{From: 1, To: 2, Taken: all[2].In, Queued: all[2].Queued, Capacity: edges[1].Capacity}, edges[1])
		assert.GreaterOrEqual(t, edges[1].Queued, edges[1].Capacity)
		assert.Zero(t, edges[2].Queued)

		require.NoError(t, wait())
		pass(time.Hour)
		assert.Equal(t, 1000*time.Second, p.Snapshot()[2].Working)
	})
}

func TestLagKeysFailuresAndCheckpoints(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := saved(t.TempDir())
		in, s := newFeed(p, source.Times())
		even, odd := operators.TryMap(s, func(_ context.Context, n int) (int, error) {
			if n%2 == 1 {
				return 0, errors.New("odd")
			}
			return n, nil
		})
		sink.Discard(odd)
		once := operators.Throttle(operators.KeyBy(even, func(n int) (int, int) { return n, n }), time.Hour)
		sink.Discard(once)
		start(t, p)
		pass(time.Minute)
		assert.Zero(t, s.Stats().Lag, "before the first watermark")

		for n := range 7 {
			in <- event.Event[int]{Index: after(0), Value: n}
		}
		pass(400 * time.Millisecond)
		got := once.Stats()
		assert.Equal(t, 60400*time.Millisecond, got.Lag)
		assert.Equal(t, []int64{4, 4, 3}, []int64{got.Keys, got.Timers, even.Stats().Failures})
		assert.Equal(t, 400*time.Millisecond, got.Checkpoint.Age)
		assert.EqualValues(t, 61, got.Checkpoint.Taken)
	})
}

func TestTheLagOfAStuckSinkGrows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		sink.Batches(source.Ticker(p, time.Second), 1, 0, func(ctx context.Context, _ []event.Event[time.Time]) error {
			<-ctx.Done()
			return ctx.Err()
		})
		stuck := make(chan struct{})
		sink.Func(source.Ticker(p, time.Second), func(event.Event[time.Time]) error { <-stuck; return nil })
		start(t, p)
		pass(time.Minute)
		assert.GreaterOrEqual(t, p.Snapshot()[1].Lag, 50*time.Second)
		assert.GreaterOrEqual(t, p.Snapshot()[3].Lag, 59*time.Second)
		close(stuck)
		pass(time.Second)
		assert.LessOrEqual(t, p.Snapshot()[3].Lag, time.Second)
	})
}

func TestAProfileNamesTheStages(t *testing.T) {
	p := stage.NewPipeline(stage.OnePartition(3, 4))
	var profile bytes.Buffer
	sink.Discard(operators.MapContext(counting(p, 1), func(_ context.Context, n int) (int, error) {
		return n, pprof.Lookup("goroutine").WriteTo(&profile, 1)
	}).Named("score"))
	require.NoError(t, p.Run(t.Context()))
	assert.Regexp(t, `labels: \{"partition":"3", "stage":"score"\}\n(#.*\n)*#.*TestAProfileNamesTheStages`, profile.String())
}

func TestProgressWithinABatchIsNotedAfterALook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		sink.Func(counting(p, 100).Buffered(1000), func(event.Event[int]) error { time.Sleep(time.Second); return nil })
		wait := start(t, p)
		pass(50500 * time.Millisecond)
		before := p.Snapshot()[1]
		pass(3 * time.Second)
		after := p.Snapshot()[1]
		require.Equal(t, before.In, after.In, "it is still at the same batch")
		assert.Equal(t, 2500*time.Millisecond, after.For)
		require.NoError(t, wait())
	})
}
