package operators

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// Windowed is a left event with a function of the right events around it.
type Windowed[L, Out any] struct {
	Left L
	// At is the left event's own index.
	At    event.Index
	Value Out
}

// WindowJoin emits each left event at t with a function of the right events in
// [t - before, t + after], such as the volume around a trade. It is stamped
// t + after, when that is known.
//
//	index          1  2  3  4  5
//	left           .  a  .  .  .
//	right          10 .  20 40 .
//	1, 1 and sum   .  .  a30
//
// The function reduces as it does a bar of [Resample], at the cost of one of
// [Sliding]. With no right event it gives NaN, but 0 for a sum or a count.
//
// It ends with both inputs, and does not emit a left event whose interval reaches
// beyond the last watermark, unless it is given [FlushAll]. It also takes [MaxHeld].
//
// [AsOf] on a rolling sum does not give the same. That sum is over the window of the last
// right event, which may have ended long before.
func WindowJoin[L, R, Out any, S event.Span](left stage.Stream[L], right stage.Stream[R], before, after S,
	f window.Func[R, Out], opts ...Option,
) stage.Stream[Windowed[L, Out]] {
	o := configure(forHeld|forFlush, opts)
	e := windowJoin[L]("WindowJoin", newInterval(before, after, o), f, o)
	keyed.PlainInput(e, left)
	keyed.PlainInput(e, right)
	out := keyed.PlainOutput[Windowed[L, Out]](e)
	e.Run()
	return out
}

// WindowJoinByKey is [WindowJoin] between events of the same key. It holds a key
// only while one of its right events can still count, and also takes [MaxKeys] and [Workers].
func WindowJoinByKey[K comparable, L, R, Out any, S event.Span](left stage.Stream[event.Keyed[K, L]], right stage.Stream[event.Keyed[K, R]],
	before, after S, f window.Func[R, Out], opts ...Option,
) stage.Stream[event.Keyed[K, Windowed[L, Out]]] {
	o := configure(forWindows|forFlush, opts)
	e := windowJoin[L]("WindowJoinByKey", newInterval(before, after, o), f, o)
	keyed.Input(e, left)
	keyed.Input(e, right)
	out := keyed.Output[K, Windowed[L, Out]](e)
	e.Run()
	return out
}

// windowJoin holds each left event until its interval is over. A key's state is the right
// events that can still lie in one.
func windowJoin[L, R, Out any](operator string, around interval, f window.Func[R, Out], o *options) *keyed.Engine {
	spec, config := joiningWindows(operator, around, functionOf(f), pairOf[L, Out](), o)
	type trail = keyed.Trail[R, Out]
	type key = keyed.Key[trail, Windowed[L, Out]]
	return keyed.New(spec, config, func() keyed.Rule[trail, Windowed[L, Out]] {
		trails := keyed.NewTrails(f)
		return keyed.Rule[trail, Windowed[L, Out]]{
			Held: &trails.Held, Form: trails,
			OnEvent: keyed.EachInPlace(func(k *key, _ *L) { k.Hold() }),
			OnRight: keyed.Runs(func(k *key, at []event.Index, in []R) int {
				earliestLeft := offset.Clamp(at[0], -around.after.N)
				trails.Evict(k.State(), around.first(earliestLeft))
				trails.Add(k.State(), at[0], at[:1], in[:1])
				return 1
			}),
			// No later right event has been taken yet, so only the interval's start needs cutting.
			OnRelease: keyed.Each(func(k *key, left L) {
				rights := k.State()
				if rights == nil {
					rights = new(trail)
				}
				trails.Evict(rights, around.first(k.HeldSince()))
				k.Reply(Windowed[L, Out]{Left: left, At: k.HeldSince(), Value: trails.Result(rights)})
			}),
			OnIdle: func(k *key) {
				trails.Evict(k.State(), math.MaxInt64)
				k.Forget()
			},
		}
	})
}

func joiningWindows(operator string, around interval, f function, types pair, o *options) (stage.Spec, keyed.Config) {
	o.refuse(f.Check(event.Unknown))
	spec, config := around.engine(o.name(operator, around.String(), f.String()), o, func(out *stage.Info, in []stage.Info) error {
		err := describeFunc(f)(out, in[1:])
		out.Columns, out.MaxLen = types.columns(in[0].Columns, out.Columns), in[0].MaxLen
		return err
	})
	spec.Params, spec.Tuning, config.Visitor, config.Released = f.Signature(), holidays, true, releasedWindowJoin
	if width, fits := offset.Add(event.Index(around.before.N), around.after.N); fits {
		config.Idle = int64(width)
	}
	return spec, config
}
