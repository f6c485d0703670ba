package stage

import (
	"context"

	"github.com/braid/braid/event"
)

// pollEvery is how many calls of a user's function go by between two looks at
// the context. Looking at every event would cost as much as a cheap function.
const pollEvery = 16

func cancelled(ctx context.Context, i int) bool {
	return i%pollEvery == pollEvery-1 && ctx.Err() != nil
}

// MapEach is [Map] for a function of one value.
func MapEach[A, B any](from Stream[A], spec Spec, f func(A) B) Stream[B] {
	return Map(from, spec.needs(f != nil), func(ctx context.Context, in event.Batch[A], out []B) error {
		out = out[:len(in.Values)]
		for i, v := range in.Values {
			if cancelled(ctx, i) {
				return ErrStopped
			}
			out[i] = f(v)
		}
		return nil
	})
}

// Filter makes a stage that passes on the events whose value keep accepts.
func Filter[T any](from Stream[T], spec Spec, keep func(T) bool) Stream[T] {
	return Process(from, spec.needs(keep != nil), func(ctx context.Context, in event.Batch[T], out *Output[T]) error {
		index, values := out.Reserve(in.Len())
		n := 0
		for i, v := range in.Values {
			if cancelled(ctx, i) {
				return ErrStopped
			}
			// Every event is written and only the count depends on keep, so that
			// there is no branch for the processor to guess wrong.
			index[n], values[n] = in.Index[i], v
			if keep(v) {
				n++
			}
		}
		out.Commit(n)
		return nil
	}, nil)
}

// ProcessEach is [Process] for a stage that takes one event at a time, and needs
// neither the watermark nor the end.
func ProcessEach[A, B any](from Stream[A], spec Spec, step func(e event.Event[A], out *Output[B]) error) Stream[B] {
	return Process(from, spec.needs(step != nil), func(ctx context.Context, in event.Batch[A], out *Output[B]) error {
		for i := range in.Len() {
			if cancelled(ctx, i) {
				return ErrStopped
			}
			if err := step(in.At(i), out); err != nil {
				return err
			}
		}
		return nil
	}, nil)
}
