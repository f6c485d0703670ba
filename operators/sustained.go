package operators

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/keyed"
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
// [MaxKeys], [Workers] and [ExpireAfter]; a key that expires gets no false.
func Sustained[K comparable, T any, S event.Span](s stage.Stream[event.Keyed[K, T]], holds func(T) bool, span S, opts ...Option) stage.Stream[event.Keyed[K, bool]] {
	o, length := configure(forKeys, opts), offset.Of(span)
	o.refuse(errIf(holds == nil, errNilFunc))
	spec, config := waiting("Sustained", length, o, ownIndexes)
	config.Released = releasedSustained

	type key = keyed.Key[streak, bool]
	return keyed.One(s, spec, config, keyed.Rule[streak, bool]{
		OnEvent: keyed.Each(func(k *key, v T) {
			switch end, fits := offset.Add(k.Now(), length.N); {
			case !holds(v):
				if k.State().reported {
					k.Emit(false)
				}
				k.Forget()
			case k.IsNew() && fits:
				k.SetTimer(end)
			}
		}),
		OnTimer: func(k *key) {
			k.State().reported = true
			k.Emit(true)
		},
	})
}

// streak is a run of events that satisfy a condition.
type streak struct {
	reported bool `checkpoint:"reported"`
}
