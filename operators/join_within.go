package operators

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
)

// Joined is a left event with a right one that lies near it.
type Joined[L, R any] struct {
	Left L
	// Right is NaN if nothing was found, or the zero value if an R has no NaN.
	Right R
	// Found is false only with the option [Unmatched].
	Found bool
	// The indexes of the two events. RightIndex is 0 if nothing was found.
	LeftIndex, RightIndex event.Index
}

// JoinWithin emits a pair for each left event at t and each right event of the
// same key in [t - before, t + after], stamped at the later of the two.
//
//	index      1  2   3   4  5  6
//	left       a  .   .   b  .  .
//	right      .  10  11  .  .  .
//	0 and 2    .  a10 a11 .  .  b-   (b- with Unmatched)
//
// It ends with both inputs. It holds a key only while one of its events can still
// find a partner, and takes [Unmatched], [FlushAll], [MaxKeys], [MaxHeld] and [Workers].
func JoinWithin[K comparable, L, R any, S event.Span](left stage.Stream[event.Keyed[K, L]], right stage.Stream[event.Keyed[K, R]],
	before, after S, opts ...Option,
) stage.Stream[event.Keyed[K, Joined[L, R]]] {
	o := configure(forWindows|forUnmatched|forFlush, opts)
	around := newInterval(before, after, o)
	spec, config := joiningWithin(around, pairOf[L, R](), o)
	none, _ := nan.Value[R]()

	type key = keyed.Key[lastRight, Joined[L, R]]
	return keyed.Two(left, right, spec, config, keyed.Rule[lastRight, Joined[L, R]]{
		OnEvent: keyed.EachInPlace(func(k *key, l *L) {
			keyed.Partners(&k.Cursor, func(at event.Index, r *R) { k.NextReply().set(l, r, k.Now(), at) })
			k.Hold()
		}),
		OnRight: keyed.EachInPlace(func(k *key, r *R) {
			keyed.Partners(&k.Cursor, func(at event.Index, l *L) { k.NextReply().set(l, r, at, k.Now()) })
			k.Hold()
			*k.State() = lastRight{true, k.Now()}
		}),
		OnRelease: keyed.EachInPlace(func(k *key, l *L) {
			found := k.State().seen && k.State().at >= around.first(k.HeldSince())
			if o.unmatched && !found {
				k.Emit(Joined[L, R]{Left: *l, Right: none, LeftIndex: k.HeldSince()})
			}
		}),
	})
}

// set makes j a pair that was found.
func (j *Joined[L, R]) set(left *L, right *R, leftIndex, rightIndex event.Index) {
	j.Left = *left
	j.Right = *right
	j.Found, j.LeftIndex, j.RightIndex = true, leftIndex, rightIndex
}

// lastRight is the index of a key's latest right event.
type lastRight struct {
	seen bool        `checkpoint:"seen"`
	at   event.Index `checkpoint:"at"`
}

func joiningWithin(around interval, types pair, o *options) (stage.Spec, keyed.Config) {
	spec, config := around.engine(o.name("JoinWithin", around.String()), o, func(out *stage.Info, in []stage.Info) error {
		out.Columns = types.columns(in[0].Columns, in[1].Columns)
		return nil
	})
	spec.Pure, config.Released = true, releasedJoinWithin(around)
	return spec, config
}

// Unmatched makes [JoinWithin] also emit each left event that found no partner,
// at t + after: a timeout. The watermark drives it, and one that lies beyond the
// last watermark is not emitted without [FlushAll]. [Join] takes it too.
func Unmatched() Option {
	return flag("Unmatched", forUnmatched, func(o *options) { o.unmatched = true })
}
