package operators

import (
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/operators/internal/keyed"
	"github.com/braid/braid/stage"
)

var errSpanNotPositive = errors.New("the span must be positive")

// Throttle passes an event at t unless one of the same key passed in (t - span, t].
// Keyed by an id, it removes the duplicates that arrive within the span.
//
//	index    0  1  2  3  4  5
//	s        a  b  .  c  d  e
//	span 3   a  .  .  c  .  .
//
// It holds a key for one span, and takes [MaxKeys] and [ExpireAfter].
func Throttle[K comparable, T any, S event.Span](s stage.Stream[event.Keyed[K, T]], span S, opts ...Option) stage.Stream[event.Keyed[K, T]] {
	o, length := configure(forKeys, opts), offset.Of(span)
	o.refuse(errIf(span <= 0, errSpanNotPositive))
	o.maxTimers = keyed.Most // one for each key
	h := Handlers[K, bool, T, T]{
		OnEvent: func(k *Key[K, bool, T], e event.Event[T]) error {
			if blocked := k.State; !blocked {
				k.State = true
				k.Emit(e.Value)
				k.SetTimer(offset.Clamp(e.Index, length.N-1))
			}
			return nil
		},
		OnTimer: func(k *Key[K, bool, T], _ event.Index) error {
			k.Forget()
			return nil
		},
	}
	spec := stage.Spec{Name: o.name("Throttle", length.String()), Pure: true, Describe: func(out *stage.Info, in []stage.Info) error {
		return errors.Join(length.Fits(out.Kind), o.fits(out.Kind), sameColumns(out, in))
	}}
	return process(s, spec, o, h)
}
