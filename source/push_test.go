package source_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestPushFromSeveralGoroutinesUntilADrain(t *testing.T) {
	var admitted, got [4]int
	p := stage.NewPipeline(stage.BatchSize(16))
	s := source.Push(p, func(ctx context.Context, emit func(event.Index, event.Tagged[int]) error) error {
		var producers sync.WaitGroup
		for i := range admitted {
			producers.Go(func() {
				for emit(0, event.Tagged[int]{Source: i, Value: admitted[i]}) == nil {
					admitted[i]++
				}
				assert.Equal(t, stage.ErrStopped, emit(0, event.Tagged[int]{}))
			})
		}
		producers.Wait()
		<-ctx.Done()
		assert.Equal(t, stage.ErrStopped, context.Cause(ctx))
		return ctx.Err()
	}, source.OnArrival())
	sink.Func(s, func(e event.Event[event.Tagged[int]]) error {
		next := &got[e.Value.Source]
		if e.Value.Value != *next {
			return fmt.Errorf("got %v, but %d is next", e.Value, *next)
		}
		if *next++; *next == manyEvents/10 {
			p.Drain()
		}
		return nil
	})
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, admitted, got)
}

func TestSeqSendsEachEventBeforeItsIteratorBlocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		arrived := make(chan int)
		s := source.Seq(p, func(yield func(event.Event[int]) bool) {
			for i := 0; i < 100 && yield(event.Event[int]{Value: i}); i++ {
				assert.Equal(t, i, <-arrived)
			}
		})
		sink.Func(s, func(e event.Event[int]) error {
			arrived <- e.Value
			return nil
		})
		require.NoError(t, p.Run(t.Context()))
		assert.EqualValues(t, 100, s.Stats().Out)
	})
}

func TestSeqLosesNoEventThatItPulled(t *testing.T) {
	p := stage.NewPipeline()
	pulled := 0
	got := sink.Collect(source.Seq(p, func(yield func(event.Event[int]) bool) {
		for more := true; more; more = yield(event.Event[int]{}) {
			if pulled++; pulled == manyEvents {
				p.Drain()
			}
		}
	}))
	require.NoError(t, p.Run(t.Context()))
	assert.Len(t, got.Values(), pulled)
}
