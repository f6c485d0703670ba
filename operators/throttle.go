package operators

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
)

// Throttle passes an event at t unless one of the same key passed in (t - span, t].
// Keyed by an id, it removes the duplicates that arrive within the span.
//
//	index    0  1  2  3  4  5
//	s        a  b  .  c  d  e
//	span 3   a  .  .  c  .  .
//
// It holds a key for one span, and takes [MaxKeys], [ExpireAfter] and [Workers].
func Throttle[K comparable, T any, S event.Span](s stage.Stream[event.Keyed[K, T]], span S, opts ...Option) stage.Stream[event.Keyed[K, T]] {
	length := offset.Of(span)
	spec, config := waiting("Throttle", length, configure(forKeys, opts), sameColumns)
	spec.Pure, config.Released = true, releasedThrottle

	type key = keyed.Key[struct{}, T]
	return keyed.One(s, spec, config, keyed.Rule[struct{}, T]{
		OnEvent: keyed.EachInPlace(func(k *key, v *T) {
			if k.IsNew() {
				*k.NextReply() = *v
				k.SetTimer(offset.Clamp(k.Now(), length.N-1))
			}
		}),
		OnTimer: func(k *key) { k.Forget() },
	})
}
