package operators

import (
	"context"
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// KeyBy splits each value into a key, such as a symbol or a sensor's name, and
// what is to be computed on. The ByKey operators then give each key what it would
// get alone, in one stage and in index order. They all take the options [MaxKeys]
// and [ExpireAfter].
func KeyBy[T any, K comparable, V any](s stage.Stream[T], split func(T) (K, V)) stage.Stream[event.Keyed[K, V]] {
	return mapped(s, stage.Spec{Name: "KeyBy", Err: errIf(split == nil, errNilFunc)}, func(v T) (keyed event.Keyed[K, V]) {
		keyed.Key, keyed.Value = split(v)
		return keyed
	})
}

// ApplyByKey is [Apply] with a state for each key.
func ApplyByKey[K comparable, In, Out any](s stage.Stream[event.Keyed[K, In]], f window.Func[In, Out], opts ...Option) stage.Stream[event.Keyed[K, Out]] {
	o := configure(forKeys, opts)
	o.refuse(f.Check(event.Unknown))
	describe := func(out *stage.Info, in []stage.Info) error {
		out.MaxLen = in[0].MaxLen
		return describeFunc(f)(out, in)
	}
	return scanKeys(s, o.name("ApplyByKey", f.String()), o, describe,
		func(K) window.State[In, Out] {
			state, _ := f.New() // the wiring has reported the error
			return state
		},
		func(state *window.State[In, Out], e event.Event[In]) (Out, bool) {
			return (*state).Step(e.Index, e.Value), true
		})
}

// ScanByKey is [Scan] with a state for each key, which initial makes at the key's
// first event. If initial is nil, states start as the zero value.
func ScanByKey[K comparable, S, A, B any](s stage.Stream[event.Keyed[K, A]], initial func(K) S,
	step func(state *S, e event.Event[A]) (B, bool), opts ...Option,
) stage.Stream[event.Keyed[K, B]] {
	o := configure(forKeys, opts)
	o.refuse(errIf(step == nil, errNilFunc))
	return scanKeys(s, o.name("ScanByKey"), o, func(*stage.Info, []stage.Info) error { return nil }, initial, step)
}

func scanKeys[K comparable, S, A, B any](s stage.Stream[event.Keyed[K, A]], name string, o *options,
	describe func(*stage.Info, []stage.Info) error, initial func(K) S, step func(*S, event.Event[A]) (B, bool),
) stage.Stream[event.Keyed[K, B]] {
	spec := stage.Spec{Name: name, Err: o.err, Describe: func(out *stage.Info, in []stage.Info) error {
		return errors.Join(o.fits(out.Kind), describe(out, in))
	}}
	keys := newKeyTable[K, S](o)
	return stage.Process(s, spec, func(ctx context.Context, in event.Batch[event.Keyed[K, A]], out *stage.Output[event.Keyed[K, B]]) error {
		index, values := out.Reserve(in.Len())
		n := 0
		for i, v := range in.Values {
			if interrupted(ctx, i) {
				return stage.ErrStopped
			}
			at := in.Index[i]
			keys.Expire(at)
			slot, fresh, err := keys.Touch(v.Key, at)
			if err != nil {
				return atIndex(out.Info().Kind, at, err)
			}
			if fresh && initial != nil {
				slot.State = initial(v.Key)
			}
			result, ok := step(&slot.State, event.Event[A]{Index: at, Value: v.Value})
			index[n], values[n] = at, event.Keyed[K, B]{Key: v.Key, Value: result}
			n += bit(ok)
		}
		keys.Expire(in.Watermark)
		out.Commit(n)
		return nil
	}, nil)
}
