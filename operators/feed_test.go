package operators_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// feed is a live source of ticks that a test in a synctest bubble drives. Each
// call returns once the pipeline has done all that it can.
type feed[T any] struct {
	stage.Stream[T]
	orders chan func(*stage.Emitter[T]) error
}

func newFeed[T any](p pipeline) feed[T] {
	orders := make(chan func(*stage.Emitter[T]) error)
	config := stage.SourceConfig{Name: "feed", Kind: event.Ticks}
	return feed[T]{stage.Source(p, config, func(ctx context.Context, e *stage.Emitter[T]) (err error) {
		for err == nil {
			select {
			case order := <-orders:
				err = order(e)
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		return err
	}), orders}
}

func (f feed[T]) order(do func(*stage.Emitter[T]) error) {
	f.orders <- do
	synctest.Wait()
}

func (f feed[T]) emit(at event.Index, v T) {
	f.order(func(e *stage.Emitter[T]) error { return e.Emit(at, v) })
}

func (f feed[T]) advance(mark event.Index) {
	f.order(func(e *stage.Emitter[T]) error {
		e.Advance(mark)
		return nil
	})
}

func (f feed[T]) end() { f.order(func(*stage.Emitter[T]) error { return stage.ErrStopped }) }

// news returns a function that shows the events of s since its last call.
func news[T any](s stage.Stream[T]) func() string {
	var events []event.Event[T]
	sink.Func(s, func(e event.Event[T]) error {
		events = append(events, e)
		return nil
	})
	return func() string {
		synctest.Wait()
		defer func() { events = nil }()
		return show(events)
	}
}

// start runs p in the background, and returns a function that drains it.
func start(t *testing.T, p pipeline) (drain func()) {
	result := make(chan error, 1)
	go func() { result <- p.Run(t.Context()) }()
	synctest.Wait()
	return func() {
		t.Helper()
		p.Drain()
		require.NoError(t, <-result)
	}
}
