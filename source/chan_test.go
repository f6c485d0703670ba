package source_test

import (
	"context"
	"sync"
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

// manyEvents is far more than any buffer on their way holds.
const manyEvents = 50_000

func countUp(n int) (values []int, index []event.Index) {
	for i := range n {
		values, index = append(values, i), append(index, event.Index(2*i))
	}
	return values, index
}

func TestValuesGivesEachKindOfIndex(t *testing.T) {
	values, doubled := countUp(manyEvents)
	twice := func(v int) event.Index { return event.Index(2 * v) }
	for _, c := range []struct {
		index func(int) event.Index
		opt   source.Option
		kind  event.Kind
	}{{twice, nil, event.Ticks}, {twice, source.Times(), event.Times}, {nil, nil, event.Positional}, {nil, source.OnArrival(), event.Times}} {
		ch := make(chan int, 1000)
		go func() {
			defer close(ch)
			for _, v := range values {
				ch <- v
			}
		}()
		p := stage.NewPipeline()
		got := sink.Collect(source.Values(p, ch, c.index, c.opt))
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, values, got.Values())
		assert.Equal(t, c.kind, got.Kind())
		if assert.IsIncreasing(t, got.Index()); c.index != nil {
			assert.Equal(t, doubled, got.Index())
		}
	}
}

func TestChanTakesWhatIsBufferedOnADrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline(stage.BatchSize(8))
		ch := make(chan event.Event[int], 5000)
		values, index := countUp(cap(ch))
		for i, v := range values {
			ch <- event.Event[int]{Index: index[i], Value: v}
		}
		var got []int
		sink.Func(source.Chan(p, ch), func(e event.Event[int]) error {
			if got = append(got, e.Value); len(got) == 1 {
				synctest.Wait()
				assert.NotEmpty(t, ch)
				p.Drain()
			}
			return nil
		})
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, values, got)
	})
}

func TestChanEndsOnADrainThoughItsProducerGoesOn(t *testing.T) {
	ch, over := make(chan int, 100), make(chan struct{})
	sent := 0
	var producer sync.WaitGroup
	producer.Go(func() {
		for ; ; sent++ {
			select {
			case ch <- sent:
			case <-over:
				return
			}
		}
	})
	p := stage.NewPipeline()
	got := 0
	sink.Func(source.Values(p, ch, nil), func(event.Event[int]) error {
		if got++; got == manyEvents {
			p.Drain()
		}
		return nil
	})
	assert.NoError(t, p.Run(t.Context()))
	close(over)
	producer.Wait()
	assert.Equal(t, sent, got+len(ch), "each value was delivered, or is still in the channel")
}

func TestChanLeavesItsChannelAloneOnACancel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		p := stage.NewPipeline(stage.BatchSize(1))
		ch := make(chan event.Event[int], 1000)
		for range cap(ch) {
			ch <- event.Event[int]{}
		}
		sink.Chan(source.Chan(p, ch)) // never read
		assert.ErrorIs(t, p.Run(ctx), context.DeadlineExceeded)
		assert.NotEmpty(t, ch)
	})
}
