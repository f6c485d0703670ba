package sink

import (
	"context"
	"errors"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

var errNilFunc = errors.New("its function is nil")

// Func calls f for each event, in order and from one goroutine. An error from f
// fails the run, except [stage.ErrStopped], which finishes this sink early. For
// a function that can block, use [Batches], which takes the context.
func Func[T any](s stage.Stream[T], f func(event.Event[T]) error) {
	spec := stage.Spec{Name: "Func", State: stage.Stateless()}
	if f == nil {
		spec.Err = errNilFunc
	}
	stage.Sink(s, spec, func(ctx context.Context, in *stage.Reader[T]) error {
		return eachEvent(ctx, in, func(e event.Event[T]) error {
			if err := f(e); err != nil {
				return fmt.Errorf("at index %s: %w", in.Info().Kind.Format(e.Index), err)
			}
			return nil
		})
	})
}

// Discard reads s to its end and keeps nothing. Unlike a stream that nobody
// reads, it keeps its sources running when all other sinks have finished.
func Discard[T any](s stage.Stream[T]) {
	stage.Sink(s, stage.Spec{Name: "Discard", State: stage.Stateless()}, func(_ context.Context, in *stage.Reader[T]) error {
		return eachBatch(in, func(event.Batch[T]) error { return nil })
	})
}

func eachEvent[T any](ctx context.Context, in *stage.Reader[T], f func(event.Event[T]) error) error {
	return eachBatch(in, func(b event.Batch[T]) error {
		for e := range b.All() {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := f(e); err != nil {
				return err
			}
		}
		return nil
	})
}
