package operators

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// WindowUntil is [WindowJoinByKey] for left events that say when their window ends, as an auction does.
// For a left event at t it emits a function of the right events of the same key in [t, end], at that end.
// If the end lies before t, it emits the function of no events at once.
//
//	index        1  2  3  4  5
//	left         .  a  .  .  .    whose end is 4
//	right        10 20 .  40 80
//	sum          .  .  .  a60
//
// It holds a reducer for each open window, and no right event. It does not emit a window that reaches beyond the last
// watermark, unless it is given [FlushAll]. It also takes [MaxKeys], [MaxHeld] and [Workers].
func WindowUntil[K comparable, L, R, Out any](left stage.Stream[event.Keyed[K, L]], right stage.Stream[event.Keyed[K, R]],
	end func(L) event.Index, f window.Func[R, Out], opts ...Option,
) stage.Stream[event.Keyed[K, Windowed[L, Out]]] {
	spec, config := windowingUntil(end != nil, functionOf(f), pairOf[L, Out](), opts)
	e := keyed.New(spec, config, func() keyed.Rule[[]openWindow[L, R, Out], Windowed[L, Out]] { return untilRule(end, f) })
	keyed.Input(e, left)
	keyed.Input(e, right)
	out := keyed.Output[K, Windowed[L, Out]](e)
	e.Run()
	return out
}

func windowingUntil(hasEnd bool, f function, types pair, opts []Option) (stage.Spec, keyed.Config) {
	o := configure(forWindows|forFlush, opts)
	o.refuse(errors.Join(errIf(!hasEnd, errNilFunc), f.Check(event.Unknown)))
	spec := stage.Spec{Name: o.name("WindowUntil", f.String()), Params: f.Signature(), Tuning: holidays, Err: o.err}
	spec.Describe = func(out *stage.Info, in []stage.Info) error {
		if out.Kind == event.Positional {
			return errors.New("a window's end needs an index, but the streams are positional")
		}
		err := describeFunc(f)(out, in[1:])
		out.Columns, out.MaxLen = types.columns(in[0].Columns, out.Columns), in[0].MaxLen
		notBars(out)
		return err
	}
	config := o.engine()
	config.Windowed, config.MaxTimers = true, keyed.Most
	return spec, config
}

type openWindow[L, R, Out any] struct {
	left    event.Event[L]         `checkpoint:"left"`
	end     event.Index            `checkpoint:"end"`
	reducer window.Reducer[R, Out] `checkpoint:"reducer"`
}

func untilRule[L, R, Out any](endOf func(L) event.Index, f window.Func[R, Out]) keyed.Rule[[]openWindow[L, R, Out], Windowed[L, Out]] {
	type key = keyed.Key[[]openWindow[L, R, Out], Windowed[L, Out]]
	all := &openWindows[L, R, Out]{f: f}
	emit := func(k *key, w *openWindow[L, R, Out]) {
		k.Emit(Windowed[L, Out]{Left: w.left.Value, At: w.left.Index, Value: w.reducer.Result()})
	}
	forgetIfEmpty := func(k *key) {
		if len(*k.State()) == 0 {
			k.Forget()
		}
	}
	return keyed.Rule[[]openWindow[L, R, Out], Windowed[L, Out]]{
		Held: &all.held, Form: all,
		OnEvent: keyed.Each(func(k *key, left L) {
			w := all.open()
			w.left, w.end = event.Event[L]{Index: k.Now(), Value: left}, endOf(left)
			if w.end < k.Now() {
				emit(k, &w)
				forgetIfEmpty(k)
				return
			}
			*k.State() = append(*k.State(), w)
			all.held++
			k.SetTimer(w.end)
		}),
		OnRight: keyed.Runs(func(k *key, at []event.Index, in []R) int {
			for i := range *k.State() {
				(*k.State())[i].reducer.Add(at[:1], in[:1])
			}
			forgetIfEmpty(k)
			return 1
		}),
		OnTimer: func(k *key) {
			*k.State() = slices.DeleteFunc(*k.State(), func(w openWindow[L, R, Out]) bool {
				if w.end == k.Now() {
					emit(k, &w)
					all.held--
				}
				return w.end == k.Now()
			})
			forgetIfEmpty(k)
		},
	}
}

// openWindows is the [keyed.Form] of a key's windows, each of whose reducers is loaded over a fresh one.
type openWindows[L, R, Out any] struct {
	f    window.Func[R, Out]
	held int
}

func (o *openWindows[L, R, Out]) open() openWindow[L, R, Out] {
	reducer, _ := o.f.NewReducer() // the wiring reports the error
	return openWindow[L, R, Out]{reducer: reducer}
}

func (o *openWindows[L, R, Out]) PutAt(e *codec.Encoder, _, state unsafe.Pointer) {
	windows := *(*[]openWindow[L, R, Out])(state)
	e.Len(len(windows))
	for i := range windows {
		codec.Put(e, &windows[i])
	}
}

func (o *openWindows[L, R, Out]) GetAt(d *codec.Decoder, _, state unsafe.Pointer) {
	windows := (*[]openWindow[L, R, Out])(state)
	for n := d.Len(); n > 0 && d.Err() == nil; n-- {
		w := o.open()
		if codec.Get(d, &w); w.reducer == nil {
			d.Fail(errors.New("it is damaged: a window has no state"))
		}
		*windows = append(*windows, w)
		o.held++
	}
}

func (o *openWindows[L, R, Out]) Check() error { return codec.CheckFresh(new(o.open())) }
