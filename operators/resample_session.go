package operators

import (
	"errors"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/keyed"
)

// Sessions makes a bar of each burst of events. A session runs until gap after its
// last event, and is stamped there; an event exactly there starts the next.
//
//	index   0  1  2  3  4  5  6  7
//	s       1  2  .  .  4  .  .  .
//	3, sum  .  .  .  .  3  .  .  4
//
// With [window.Last] it is a debounce. A key is held only while its session is
// open. It takes [DropPartial].
func Sessions[S event.Span](gap S) Buckets {
	span := offset.Of(gap)
	return Buckets{
		name:    call("Sessions", span.String()),
		err:     errIf(gap <= 0, errors.New("the gap between sessions must be positive")),
		accepts: forPartial,
		fits:    fitsOrCountsRows(span),
		gap:     span.N,
	}
}

// sessionRule ends the bar of a key that has been idle for the gap.
func sessionRule[In, Out, E any](b *bars[In, Out, E]) keyed.Rule[bar[In, Out], E] {
	type key = barKey[In, Out, E]
	gap := event.Index(b.stage.buckets.gap)
	return b.rule(keyed.Rule[bar[In, Out], E]{
		OnEvent: b.quickly(keyed.Runs(func(k *key, at []event.Index, in []In) int {
			if at[len(at)-1] <= math.MaxInt64-gap {
				return b.add(k, at, in)
			}
			n := offset.Through(at, math.MaxInt64-gap)
			if n == 0 {
				k.Fail(errStampOverflows)
				return 1
			}
			return b.add(k, at[:n], in[:n])
		}), math.MaxInt64-gap),
		OnIdle: func(k *key) { b.finish(k, k.Last()+gap, false) },
		OnEnd:  func(k *key) { b.finish(k, k.Last()+gap, b.stage.dropPartial) },
	})
}
