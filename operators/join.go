package operators

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
)

// Join is [JoinWithin] with no bound in time, as in SQL. It emits a pair for each left and each right event
// of the same key, stamped at the later of the two. The streams may be positional.
//
// It holds every event, up to [MaxHeld]. With [ExpireAfter] it lets go of a key that has been idle on both sides. With
// [Unmatched], it emits the left events that found no partner when their key expires, or the inputs end.
// It also takes [MaxKeys] and [Workers].
func Join[K comparable, L, R any](left stage.Stream[event.Keyed[K, L]], right stage.Stream[event.Keyed[K, R]], opts ...Option) stage.Stream[event.Keyed[K, Joined[L, R]]] {
	o := configure(forKeys|forHeld|forUnmatched, opts)
	spec, config := joining(pairOf[L, R](), o)
	e := keyed.New(spec, config, func() keyed.Rule[sides[L, R], Joined[L, R]] { return joinRule[L, R](o.unmatched) })
	keyed.Input(e, left)
	keyed.Input(e, right)
	out := keyed.Output[K, Joined[L, R]](e)
	e.Run()
	return out
}

// sides is all the events of a key.
type sides[L, R any] struct {
	lefts  []event.Event[L] `checkpoint:"lefts"`
	rights []event.Event[R] `checkpoint:"rights"`
}

func (s *sides[L, R]) len() int { return len(s.lefts) + len(s.rights) }

func joinRule[L, R any](unmatched bool) keyed.Rule[sides[L, R], Joined[L, R]] {
	type key = keyed.Key[sides[L, R], Joined[L, R]]
	none, _ := nan.Value[R]()
	held := new(int)
	giveUp := func(k *key) {
		for s, i := k.State(), 0; len(s.rights) == 0 && i < len(s.lefts); i++ {
			k.Emit(Joined[L, R]{Left: s.lefts[i].Value, Right: none, LeftIndex: s.lefts[i].Index})
		}
	}
	rule := keyed.Rule[sides[L, R], Joined[L, R]]{
		Held:   held,
		OnLoad: func(k *key) { *held += k.State().len() },
		OnEvent: keyed.EachInPlace(func(k *key, l *L) {
			s := k.State()
			for i := range s.rights {
				k.NextReply().set(l, &s.rights[i].Value, k.Now(), s.rights[i].Index)
			}
			s.lefts = append(s.lefts, event.Event[L]{Index: k.Now(), Value: *l})
			*held++
		}),
		OnRight: keyed.EachInPlace(func(k *key, r *R) {
			s := k.State()
			for i := range s.lefts {
				k.NextReply().set(&s.lefts[i].Value, r, s.lefts[i].Index, k.Now())
			}
			s.rights = append(s.rights, event.Event[R]{Index: k.Now(), Value: *r})
			*held++
		}),
		OnIdle: func(k *key) {
			if unmatched {
				giveUp(k)
			}
			*held -= k.State().len()
			k.Forget()
		},
	}
	if unmatched {
		rule.OnEnd = giveUp
	}
	return rule
}

func joining(types pair, o *options) (stage.Spec, keyed.Config) {
	config := o.engine()
	config.EventStates = true
	return stage.Spec{Name: o.name("Join"), Err: o.err, Pure: true, Describe: func(out *stage.Info, in []stage.Info) error {
		out.Columns = types.columns(in[0].Columns, in[1].Columns)
		notBars(out)
		return o.fits(out.Kind)
	}}, config
}
