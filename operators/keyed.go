package operators

import (
	"context"
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/poll"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// KeyBy splits each value into a key, such as a symbol or a sensor's name, and
// what is to be computed on. The ByKey operators then give each key what it would
// get alone, in one stage and in index order. Those that would otherwise hold a key
// for ever take the options [MaxKeys] and [ExpireAfter].
func KeyBy[T any, K comparable, V any](s stage.Stream[T], split func(T) (K, V)) stage.Stream[event.Keyed[K, V]] {
	spec := stage.Spec{Name: "KeyBy", Err: errIf(split == nil, errNilFunc), State: stage.Stateless()}
	// A record may be wide, so this loop copies it no more often than the call does.
	return stage.Map(s, spec, func(ctx context.Context, in event.Batch[T], out []event.Keyed[K, V]) error {
		for i := 0; i < len(out) && poll.Live(ctx, i); i++ {
			keyed := &out[i]
			keyed.Key, keyed.Value = split(in.Values[i])
		}
		return nil
	})
}

// ApplyByKey is [Apply] with a state for each key. With [Workers] it runs
// different keys on different cores, and gives the same bits in the same order.
func ApplyByKey[K comparable, In, Out any](s stage.Stream[event.Keyed[K, In]], f window.Func[In, Out], opts ...Option) stage.Stream[event.Keyed[K, Out]] {
	spec, config := applyingByKey("ApplyByKey", functionOf(f), opts)
	return keyed.One(s, spec, config, keyed.Rule[window.State[In, Out], Out]{
		Start: freshStates(f),
		OnEvent: keyed.Mapped[K](func(state *window.State[In, Out], e event.Event[In]) (Out, bool) {
			return (*state).Step(e.Index, e.Value), true
		}),
	})
}

func freshStates[In, Out any](f window.Func[In, Out]) keyed.Start[window.State[In, Out]] {
	return keyed.Alike(func() window.State[In, Out] {
		state, _ := f.New() // the wiring has reported the error
		return state
	})
}

func applyingByKey(operator string, f function, opts []Option) (stage.Spec, keyed.Config) {
	o := configure(forKeys, opts)
	o.refuse(f.Check(event.Unknown))
	spec := stage.Spec{Name: o.name(operator, f.String()), Params: f.Signature(), Tuning: holidays, Err: o.err}
	spec.Describe = func(out *stage.Info, in []stage.Info) error {
		out.MaxLen = in[0].MaxLen
		return errors.Join(o.fits(out.Kind), describeFunc(f)(out, in))
	}
	config := o.engine()
	config.Released = releasedTable
	return spec, config
}

// ApplyFieldByKey is [ApplyField] with a state for each key. It emits each record (A) beside the function's output (B).
// It takes the options of [ApplyByKey].
func ApplyFieldByKey[K comparable, T, In, Out any](s stage.Stream[event.Keyed[K, T]], field func(T) In, f window.Func[In, Out], opts ...Option,
) stage.Stream[event.Keyed[K, event.Pair[T, Out]]] {
	spec, config := applyingFieldByKey(field != nil, functionOf(f), pairOf[T, Out](), opts)
	return keyed.One(s, spec, config, keyed.Rule[window.State[In, Out], event.Pair[T, Out]]{
		Start: freshStates(f),
		OnEvent: keyed.Replies[K](func(state *window.State[In, Out], e event.Event[T]) (event.Pair[T, Out], bool) {
			return event.Pair[T, Out]{A: e.Value, B: (*state).Step(e.Index, field(e.Value))}, true
		}),
	})
}

func applyingFieldByKey(hasField bool, f function, types pair, opts []Option) (stage.Spec, keyed.Config) {
	spec, config := applyingByKey("ApplyFieldByKey", f, opts)
	describe := spec.Describe
	spec.Err, spec.Describe = errors.Join(spec.Err, errIf(!hasField, errNilFunc)), func(out *stage.Info, in []stage.Info) error {
		err := describe(out, in)
		out.Columns = types.columns(in[0].Columns, f.Columns())
		return err
	}
	return spec, config
}

// ScanByKey is [Scan] with a state for each key, which initial makes at the key's
// first event. If initial is nil, states start as the zero value. Under
// checkpoints it is also called for the zero key, to see that its states can be
// saved, and again for a key whose state is saved or restored.
//
// With [Workers], step is called for different keys at once, and the output is the
// same. Initial is then called for one key at a time, in any order.
func ScanByKey[K comparable, S, A, B any](s stage.Stream[event.Keyed[K, A]], initial func(K) S,
	step func(state *S, e event.Event[A]) (B, bool), opts ...Option,
) stage.Stream[event.Keyed[K, B]] {
	spec, config := scanningByKey(step != nil, opts)
	return keyed.One(s, spec, config, keyed.Rule[S, B]{Start: keyed.ByKey(initial), OnEvent: keyed.Replies[K](step)})
}

func scanningByKey(hasStep bool, opts []Option) (stage.Spec, keyed.Config) {
	o := configure(forKeys, opts)
	o.refuse(errIf(!hasStep, errNilFunc))
	spec := stage.Spec{Name: o.name("ScanByKey"), Err: o.err, Describe: func(out *stage.Info, _ []stage.Info) error { return o.fits(out.Kind) }}
	config := o.engine()
	config.UserState, config.Released = true, releasedTable
	return spec, config
}
