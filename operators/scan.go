package operators

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Scan runs a state machine of your own. It calls step for each event in order,
// with a state that starts as initial. When step returns true, its value is
// emitted at the event's index.
//
// Later stages read that value while step goes on. So do not return a map, slice
// or pointer that the state still holds: return a copy. Keep all that changes in
// the state, where a checkpoint finds it.
func Scan[S, A, B any](s stage.Stream[A], initial S, step func(state *S, e event.Event[A]) (B, bool)) stage.Stream[B] {
	state := initial
	spec := stage.Spec{Name: "Scan", Err: errIf(step == nil, errNilFunc), State: stage.Remember(&state)}
	return stage.ProcessEach(s, spec, func(e event.Event[A], out *stage.Output[B]) error {
		v, ok := step(&state, e)
		if ok {
			out.Emit(e.Index, v)
		}
		return nil
	})
}
