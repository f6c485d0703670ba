package sink

import (
	"context"
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/poll"
	"github.com/braid/braid/internal/base/untyped"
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
	wire(s, spec, func(ctx context.Context, in input) error {
		progress, ctx := poll.Of(ctx)
		return in.each(func(b untyped.Batch) error {
			values := untyped.Values[T](b.Values)
			for i := range values {
				if progress.Asked.Load() {
					progress.Answer()
				}
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := f(event.Event[T]{Index: b.Index[i], Value: values[i]}); err != nil {
					return in.failedAt(b.Index[i], err)
				}
			}
			return nil
		})
	})
}

// Discard reads s to its end and keeps nothing. Unlike a stream that nobody
// reads, it keeps its sources running when all other sinks have finished.
func Discard[T any](s stage.Stream[T]) {
	wire(s, stage.Spec{Name: "Discard", State: stage.Stateless()}, discard)
}

func discard(_ context.Context, in input) error {
	return in.each(func(untyped.Batch) error { return nil })
}
