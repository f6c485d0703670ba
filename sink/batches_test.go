package sink_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestBatchesAreFullAndMayBeKept(t *testing.T) {
	for _, size := range []int{1, 999, 10_000, math.MaxInt} {
		p := stage.NewPipeline()
		var kept [][]event.Event[int]
		s := source.Slice(p, countUp(manyEvents))
		all := sink.Collect(s)
		sink.Batches(s, size, 0, func(_ context.Context, b []event.Event[int]) error {
			kept = append(kept, b)
			return nil
		})
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, slices.Collect(slices.Chunk(slices.Collect(all.All()), size)), kept)
	}
}

// logBatches notes when each batch of up to 3 events or 10 seconds is written.
func logBatches(s stage.Stream[int]) *[]string {
	start, written := time.Now(), new([]string)
	sink.Batches(s, 3, 10*time.Second, func(_ context.Context, b []event.Event[int]) error {
		*written = append(*written, fmt.Sprint(len(b), " at ", time.Since(start)))
		return nil
	})
	return written
}

func TestBatchesGoOutBySizeByDeadlineAndOnADrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const s = time.Second
		p := stage.NewPipeline()
		written := logBatches(paced(p, thenSilence, 0, s, 2*s, 5*s, 14*s, 50*s))
		time.AfterFunc(55*s, p.Drain)
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, []string{"3 at 2s", "2 at 15s", "1 at 55s"}, *written)
	})
}

func TestBatchesDeadlineIsNotPutOffByWatermarks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		ch := make(chan int, 1)
		ch <- 1
		written := logBatches(source.Values(p, ch, nil, source.OnArrival()))
		time.AfterFunc(time.Minute, p.Drain)
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, []string{"1 at 10s"}, *written)
	})
}

func TestBatchesFlushNothingAfterAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		written := logBatches(paced(p, thenFail, 0, 0, 0, 0))
		assert.ErrorIs(t, p.Run(t.Context()), errRefused)
		assert.Equal(t, []string{"3 at 0s"}, *written)
	})
}

func TestBatchesWriteIsInterruptedByAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		sink.Batches(paced(p, thenFail, 0), 1, 0, func(ctx context.Context, _ []event.Event[int]) error { return thenSilence(ctx) })
		assert.EqualError(t, p.Run(t.Context()), "Push: refused")
	})
}

func TestBatchesErrors(t *testing.T) {
	write := func(_ context.Context, b []event.Event[int]) error {
		if b[0].Index > 0 {
			return errRefused
		}
		return nil
	}
	p := stage.NewPipeline()
	sink.Batches(source.Slice(p, countUp(manyEvents)), 100, time.Hour, write)
	assert.EqualError(t, p.Run(t.Context()), "Batches(100, 1h0m0s): in the batch from index 100: refused")

	p = stage.NewPipeline()
	s := source.Slice(p, countUp(1))
	sink.Batches(s, 0, 0, write)
	sink.Batches(s, 1, -1, write)
	sink.Batches(s, 1, 0, nil)
	assert.EqualError(t, p.Run(t.Context()), `Batches(0, 0s): the size must be at least 1
Batches(1, -1ns): the maximum wait cannot be negative
Batches(1, 0s): its function is nil`)
}
