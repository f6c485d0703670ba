package operators

import (
	"context"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/poll"
	"github.com/braid/braid/stage"
)

// MapValues is [Map] for the values of a keyed stream. Each keeps its key.
func MapValues[K comparable, A, B any](s stage.Stream[event.Keyed[K, A]], f func(A) B) stage.Stream[event.Keyed[K, B]] {
	spec := stage.Spec{Name: "MapValues", Err: errIf(f == nil, errNilFunc), State: stage.Stateless()}
	return stage.Map(s, spec, func(ctx context.Context, in event.Batch[event.Keyed[K, A]], out []event.Keyed[K, B]) error {
		for i := 0; i < len(out) && poll.Live(ctx, i); i++ {
			out[i].Key = in.Values[i].Key
			out[i].Value = f(in.Values[i].Value)
		}
		return nil
	})
}

// WithIndex pairs each value with its index, so that a function of values can see
// it, and it is still known after a [Delay] or a join.
func WithIndex[T any](s stage.Stream[T]) stage.Stream[event.Event[T]] {
	spec := stage.Spec{Name: "WithIndex", Describe: sameColumns, Pure: true, State: stage.Stateless()}
	return stage.Map(s, spec, func(_ context.Context, in event.Batch[T], out []event.Event[T]) error {
		for i := range out {
			out[i] = in.At(i)
		}
		return nil
	})
}

// Flatten emits the elements of each slice in order, at the slice's index.
func Flatten[S ~[]T, T any](s stage.Stream[S]) stage.Stream[T] {
	spec := stage.Spec{Name: "Flatten", Pure: true, State: stage.Stateless()}
	return stage.ProcessEach(s, spec, func(e event.Event[S], out *stage.Output[T]) error {
		for _, v := range e.Value {
			out.Emit(e.Index, v)
		}
		return nil
	})
}
