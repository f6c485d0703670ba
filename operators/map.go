package operators

import (
	"context"
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Map emits f of each value, at the same index. It calls f in order, from one
// goroutine. For a function that can block or fail, use [MapContext].
func Map[A, B any](s stage.Stream[A], f func(A) B) stage.Stream[B] {
	return mapped(s, stage.Spec{Name: "Map", Err: errIf(f == nil, errNilFunc)}, f)
}

func mapped[A, B any](s stage.Stream[A], spec stage.Spec, f func(A) B) stage.Stream[B] {
	return stage.Map(s, spec, func(ctx context.Context, in event.Batch[A], out []B) error {
		out = out[:len(in.Values)]
		for i, v := range in.Values {
			if interrupted(ctx, i) {
				return stage.ErrStopped
			}
			out[i] = f(v)
		}
		return nil
	})
}

// MapContext is [Map] for a function that can block or fail, such as a call to a
// service. Each result is sent as soon as those before it are. An error fails
// the run and names the event's index. It takes the option [Workers].
func MapContext[A, B any](s stage.Stream[A], f func(context.Context, A) (B, error), opts ...Option) stage.Stream[B] {
	o := configure(forWorkers, opts)
	spec := stage.Spec{Name: o.name("MapContext"), Err: errors.Join(o.err, errIf(f == nil, errNilFunc))}
	return stage.Workers(s, spec, o.workers, func(ctx context.Context, e event.Event[A]) (B, error) { return f(ctx, e.Value) })
}

// Workers lets [MapContext] run up to n calls at once. Results keep their order.
func Workers(n int) Option {
	return count("Workers", forWorkers, n, func(o *options) { o.workers = n })
}
