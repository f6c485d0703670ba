package keyed

import (
	"cmp"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// Never is the idle span of keys that are never idle.
const Never = -1

// DefaultMaxKeys is the limit on keys that no option has set.
const DefaultMaxKeys = 2_000_000

// Config is what an engine needs to know beside its rule.
type Config struct {
	Workers                     int
	MaxKeys, MaxTimers, MaxHeld int
	// Windowed says that a window, and not expiry, decides how long a key is held, so that
	// an error gives the right remedy.
	Windowed bool
	// OptionsIn is the package that has the options, if that is not operators.
	OptionsIn string

	// Idle is how long a key may go without an event, or Never.
	Idle int64
	// IdleMayChange says that Idle may differ from the one of a checkpoint. OnIdle must then forget
	// its key, and emit nothing.
	IdleMayChange bool
	// From, if set, is the earliest index from which an idle span counts.
	From *event.Index
	// Hold is how long each input's events are held, if a handler holds them. A key whose
	// last held event is released is forgotten.
	Hold *[2]int64
	// FlushAll says that the end of the input lets every timer fire, and releases every held event.
	FlushAll bool
	// Visitor says that the events of the first input only look their key up. They add
	// none, and keep none from being idle or forgotten.
	Visitor bool
	// RightFirst puts the second input's events before the first's at one index.
	RightFirst bool

	// UserState says that the states are a user's, which may share memory.
	UserState bool
	// EventStates says that the states are events, of which many may hold one map or slice.
	EventStates bool
	// Shared points to what the operator's step remembers for all keys, or is nil.
	Shared any
	// Released loads the state that the first release of checkpoints saved.
	Released func(*Released)
}

// Form saves, loads and checks the states of keys.
type Form interface {
	PutAt(e *codec.Encoder, key, state unsafe.Pointer)
	GetAt(d *codec.Decoder, key, state unsafe.Pointer)
	Check() error
}

func (e *Engine) format(at event.Index) string { return e.inputs[0].Info().Kind.Format(at) }

func (e *Engine) atIndex(at event.Index, err error) error {
	return fmt.Errorf("at index %s: %w", e.format(at), err)
}

func (e *Engine) keyText(key unsafe.Pointer) string {
	return fmt.Sprint(reflect.NewAt(e.keys.typ.Reflect, key).Elem().Interface())
}

func (e *Engine) ofKey(key unsafe.Pointer, err error) error {
	return fmt.Errorf("key %.80q: %w", e.keyText(key), err)
}

func (e *Engine) errTooManyKeys(key unsafe.Pointer) error {
	options := cmp.Or(e.OptionsIn, "operators")
	remedy := "forget idle keys with " + options + ".ExpireAfter"
	if e.Windowed {
		remedy = "shorten its window"
	}
	return fmt.Errorf("the key %.80q is one more than the limit of %d keys: raise %s.MaxKeys, or %s", e.keyText(key), e.MaxKeys, options, remedy)
}

func errTooManyTimers(limit int) error {
	return fmt.Errorf("its timer is one more than the limit of %d timers: raise operators.MaxTimers, or cancel those that are not needed", limit)
}

func errTooManyEchoes(limit int) error {
	return fmt.Errorf("timers have set more than %d timers for the index at which they fire: set them later, or raise operators.MaxTimers", limit)
}

func errTooManyHeld(limit int) error {
	return fmt.Errorf("it would hold more than the limit of %d events: raise operators.MaxHeld, or shorten its window", limit)
}
