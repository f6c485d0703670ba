package operators

import (
	"context"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Scan runs a state machine of your own. It calls step for each event in order,
// with a state that starts as initial. When step returns true, its value is
// emitted at the event's index.
func Scan[S, A, B any](s stage.Stream[A], initial S, step func(state *S, e event.Event[A]) (B, bool)) stage.Stream[B] {
	spec := stage.Spec{Name: "Scan", Err: errIf(step == nil, errNilFunc)}
	return stage.Process(s, spec, func(ctx context.Context, in event.Batch[A], out *stage.Output[B]) error {
		for i := range in.Len() {
			if interrupted(ctx, i) {
				return stage.ErrStopped
			}
			if v, ok := step(&initial, in.At(i)); ok {
				out.Emit(in.Index[i], v)
			}
		}
		return nil
	}, nil)
}
