package operators

import (
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// KeyBy splits each value into a key, such as a symbol or a sensor's name, and
// what is to be computed on. The ByKey operators then give each key what it would
// get alone, in one stage and in index order. Those that would otherwise hold a key
// for ever take the options [MaxKeys] and [ExpireAfter].
func KeyBy[T any, K comparable, V any](s stage.Stream[T], split func(T) (K, V)) stage.Stream[event.Keyed[K, V]] {
	return mapped(s, stage.Spec{Name: "KeyBy", Err: errIf(split == nil, errNilFunc)}, func(v T) (keyed event.Keyed[K, V]) {
		keyed.Key, keyed.Value = split(v)
		return keyed
	})
}

// ApplyByKey is [Apply] with a state for each key. With [Workers] it runs
// different keys on different cores, and gives the same bits in the same order.
func ApplyByKey[K comparable, In, Out any](s stage.Stream[event.Keyed[K, In]], f window.Func[In, Out], opts ...Option) stage.Stream[event.Keyed[K, Out]] {
	o := configure(forKeys|forWorkers, opts)
	o.refuse(f.Check(event.Unknown))
	describe := func(out *stage.Info, in []stage.Info) error {
		out.MaxLen = in[0].MaxLen
		return errors.Join(o.fits(out.Kind), describeFunc(f)(out, in))
	}
	spec := stage.Spec{Name: o.name("ApplyByKey", f.String()), Params: f.Signature(), Describe: describe}
	return scanKeys(s, spec, o, machine[K, window.State[In, Out], In, Out]{
		initial: func(K) window.State[In, Out] {
			state, _ := f.New() // the wiring has reported the error
			return state
		},
		step: func(state *window.State[In, Out], e event.Event[In]) (Out, bool) {
			return (*state).Step(e.Index, e.Value), true
		},
		run: func(state *window.State[In, Out], at []event.Index, in []In, out []Out) {
			(*state).Run(at, in, out)
		},
	})
}

// ScanByKey is [Scan] with a state for each key, which initial makes at the key's
// first event. If initial is nil, states start as the zero value. Under
// checkpoints it is also called for the zero key, to see that its states can be
// saved, and again for a key whose state is saved or restored.
//
// With [Workers], step is called for different keys at once, and the output is the
// same.
func ScanByKey[K comparable, S, A, B any](s stage.Stream[event.Keyed[K, A]], initial func(K) S,
	step func(state *S, e event.Event[A]) (B, bool), opts ...Option,
) stage.Stream[event.Keyed[K, B]] {
	o := configure(forKeys|forWorkers, opts)
	o.refuse(errIf(step == nil, errNilFunc))
	spec := stage.Spec{Name: o.name("ScanByKey"), Describe: func(out *stage.Info, _ []stage.Info) error { return o.fits(out.Kind) }}
	return scanKeys(s, spec, o, machine[K, S, A, B]{initial: initial, step: step})
}
