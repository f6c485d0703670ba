package operators

import (
	"errors"
	"reflect"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
)

// Handlers are the functions that [ProcessByKey] calls, one at a time and in index
// order; with [Workers], that holds for each key. An error from one fails the run.
type Handlers[K comparable, S, In, Out any] struct {
	// OnEvent is called for each event.
	OnEvent func(k *Key[K, S, Out], e event.Event[In]) error
	// OnTimer is called for each timer that fires. It may be nil if none is set.
	OnTimer func(k *Key[K, S, Out], at event.Index) error
	// OnEnd, which may be nil, is called for each key that remains when the input
	// ends or is drained. What it emits takes the index of the last watermark.
	OnEnd func(k *Key[K, S, Out]) error
}

// ProcessByKey runs a state machine of your own for each key, with timers. It
// serves jobs that wait for something: a timeout, a retry, an alarm.
//
// A timer for t fires once, after every event at t and before any later one. The
// watermark drives it, so it needs no event. Timers for one index fire in the
// order they were set. One that lies beyond the last watermark never fires.
//
// A key is held until [Key.Forget], or until [ExpireAfter] drops it with its
// timers. It also takes [MaxKeys], [MaxTimers] and [Workers]. The row numbers of a
// positional stream count as ticks.
func ProcessByKey[K comparable, S, In, Out any](s stage.Stream[event.Keyed[K, In]], h Handlers[K, S, In, Out], opts ...Option) stage.Stream[event.Keyed[K, Out]] {
	type key = keyed.Key[Key[K, S, Out], Out]
	rule := keyed.Rule[Key[K, S, Out], Out]{OnEvent: keyed.Each(func(engine *key, v In) {
		k := enter(engine)
		leave(k, h.OnEvent(k, event.Event[In]{Index: engine.Now(), Value: v}))
	})}
	if h.OnTimer != nil {
		rule.OnTimer = func(engine *key) {
			k := enter(engine)
			leave(k, h.OnTimer(k, engine.Now()))
		}
	}
	if h.OnEnd != nil {
		rule.OnEnd = func(engine *key) {
			k := enter(engine)
			leave(k, h.OnEnd(k))
		}
	}
	spec, config := processingByKey(h.OnEvent != nil, opts)
	e := keyed.New(spec, config, func() keyed.Rule[Key[K, S, Out], Out] { return rule })
	keyed.Input(e, s)
	out := keyed.Output[K, Out](e)
	e.RunPaced()
	return out
}

func processingByKey(hasOnEvent bool, opts []Option) (stage.Spec, keyed.Config) {
	o := configure(forKeys|forTimers, opts)
	o.refuse(errIf(!hasOnEvent, errors.New("its handler OnEvent is nil")))
	spec := stage.Spec{Name: o.name("ProcessByKey"), Err: o.err, Describe: func(out *stage.Info, _ []stage.Info) error {
		err := o.fits(out.Kind)
		if out.Kind == event.Positional {
			out.Kind = event.Ticks
		}
		notBars(out)
		return err
	}}
	config := o.engine()
	config.UserState, config.Released = true, releasedProcess(nil)
	return spec, config
}

// Key is one key of a [ProcessByKey], as a handler sees it. It is good until the
// handler returns.
type Key[K comparable, S, Out any] struct {
	Key K `checkpoint:"-"`
	// State is the zero value for a new key. Changes to it are kept.
	State S `checkpoint:",state"`

	engine *keyed.Key[Key[K, S, Out], Out] `checkpoint:"-"`
	// These concern the handler that is running.
	active, forgotten bool `checkpoint:"-"`
}

// enter returns a key for a handler to use.
func enter[K comparable, S, Out any](engine *keyed.Key[Key[K, S, Out], Out]) *Key[K, S, Out] {
	k := engine.State()
	k.Key, k.engine = *keyed.KeyOf[K](&engine.Cursor), engine // anew, since a handler can write to Key
	k.active, k.forgotten = true, false
	return k
}

// leave follows a handler that returned err. A key that it forgot is dropped,
// unless it went on to give the key a new state or timer.
func leave[K comparable, S, Out any](k *Key[K, S, Out], err error) {
	k.active = false
	if err != nil {
		k.engine.Blame(err)
	} else if k.forgotten && !k.engine.HasTimers() && reflect.ValueOf(&k.State).Elem().IsZero() {
		k.engine.Forget()
	}
}

// running returns the engine's view of k. A Key that was kept from an earlier call
// would act on some other key, so that is refused.
func (k *Key[K, S, Out]) running() *keyed.Key[Key[K, S, Out], Out] {
	if !k.active || k.engine.State() != k {
		panic("a Key was used outside the handler that it was given to")
	}
	return k.engine
}

// Now returns the current index: that of the event or the timer, or in OnEnd the
// last watermark.
func (k *Key[K, S, Out]) Now() event.Index { return k.engine.Now() }

// Emit emits a value with this key, at the current index.
func (k *Key[K, S, Out]) Emit(v Out) { k.running().Emit(v) }

// SetTimer asks for a call of OnTimer at an index. A key may have many timers,
// but has one for each index: to set it again changes nothing. An index before the
// current one fails the run once the handler returns.
//
// Timers that are set a fixed span ahead cost O(1), and others O(log n).
func (k *Key[K, S, Out]) SetTimer(at event.Index) { k.running().SetTimer(at) }

// CancelTimer removes the key's timer for an index, if it has one.
func (k *Key[K, S, Out]) CancelTimer(at event.Index) { k.running().CancelTimer(at) }

// Forget sets State to its zero value and cancels the key's timers. Unless the
// handler goes on to set either, the key takes no more memory.
func (k *Key[K, S, Out]) Forget() {
	k.running().CancelTimers()
	k.State, k.forgotten = *new(S), true
}
