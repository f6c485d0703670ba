package operators

import (
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/operators/internal/keyed"
	"github.com/braid/braid/stage"
)

// Sustained emits true for a key once a condition has held for a whole span, and
// false at the event that then ends it. The condition holds from an event that
// satisfies it until the key's next event that does not.
//
//	index    0  1  2  3  4  5     6      7
//	holds    y  n  y  y  .  .     n      y
//	span 3   .  .  .  .  .  true  false  .
//
// The watermark drives it, so it needs no event to notice. An event at the very
// end of the span still counts. It holds a key while the condition holds, and takes
// [MaxKeys] and [ExpireAfter]; a key that expires gets no false.
func Sustained[K comparable, T any, S event.Span](s stage.Stream[event.Keyed[K, T]], holds func(T) bool, span S, opts ...Option) stage.Stream[event.Keyed[K, bool]] {
	o, length := configure(forKeys, opts), offset.Of(span)
	o.refuse(errIf(holds == nil, errNilFunc))
	o.refuse(errIf(span <= 0, errSpanNotPositive))
	o.maxTimers = keyed.Most // one for each key
	h := Handlers[K, streak, T, bool]{
		OnEvent: func(k *Key[K, streak, bool], e event.Event[T]) error {
			if !holds(e.Value) {
				if k.State.reported {
					k.Emit(false)
				}
				k.Forget()
				return nil
			}
			end, fits := offset.Add(e.Index, length.N)
			if !k.State.begun && fits {
				k.SetTimer(end)
			}
			k.State.begun = true
			return nil
		},
		OnTimer: func(k *Key[K, streak, bool], _ event.Index) error {
			k.State.reported = true
			k.Emit(true)
			return nil
		},
	}
	spec := stage.Spec{Name: o.name("Sustained", length.String()), Describe: func(out *stage.Info, _ []stage.Info) error {
		notBars(out)
		return errors.Join(length.Fits(out.Kind), o.fits(out.Kind))
	}}
	return process(s, spec, o, h)
}

// streak is a run of events that satisfy a condition.
type streak struct{ begun, reported bool }
