package keyed

import (
	"reflect"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// Rule is what an operator does for one key, which has a state S and emits values Out.
// All but OnEvent may be left out.
type Rule[S, Out any] struct {
	// Start gives each new key its state, which is otherwise zero. A saved state is loaded
	// over it. It is called for one key at a time.
	Start Start[S]
	// LoadOver is a Start for saved states alone.
	LoadOver Start[S]

	// OnEvent is for the events of the first input, and OnRight for those of a second.
	OnEvent, OnRight Handler[S, Out]
	// OnRelease is for an event of the first input that [Cursor.Hold] has held.
	OnRelease Handler[S, Out]

	// OnTimer is called for each timer that fires.
	OnTimer func(*Key[S, Out])
	// OnIdle is called once when a key has had no event for [Config.Idle], and the key stays
	// unless it forgets it. Without it, such a key is forgotten.
	OnIdle func(*Key[S, Out])
	// OnTick is called for every key at an [Engine.Tick], and OnEnd at the end of the input.
	// They go in the order of the keys' first events or, if keys can be idle, their latest.
	OnTick, OnEnd func(*Key[S, Out])
	// OnLoad is called for each key that a checkpoint held. It must not emit, or change what is saved.
	OnLoad func(*Key[S, Out])

	// Held counts what the states hold against [Config.MaxHeld].
	Held *int
	// Form saves the states, if the codec is not to.
	Form Form
}

// Key is one key as a handler sees it. It is good until the handler returns.
type Key[S, Out any] struct{ Cursor }

// State returns the key's state, which starts as the zero value. It is nil for a key
// that a visitor did not find; see [Config.Visitor].
func (k *Key[S, Out]) State() *S { return (*S)(k.state) }

// Emit emits a value with this key, at the current index.
func (k *Key[S, Out]) Emit(v Out) { *(*Out)(k.s.emit(k.now, k.s.keyOf(k.slot))) = v }

// EmitAt is Emit for a result that is stamped at another index.
func (k *Key[S, Out]) EmitAt(at event.Index, v Out) { *(*Out)(k.s.emit(at, k.s.keyOf(k.slot))) = v }

// Reply is Emit with the very key that the event has. Two keys may be one and yet differ,
// as a time does in two copies of its zone.
func (k *Key[S, Out]) Reply(v Out) { *(*Out)(k.s.emit(k.now, k.event)) = v }

// NextReply is Reply for a wide value, which the caller must write in full to the place that it returns. Go copies
// a value several times on its way through a call.
func (k *Key[S, Out]) NextReply() *Out { return (*Out)(k.s.emit(k.now, k.event)) }

// Start makes the first state of a key.
type Start[S any] struct{ start }

type start struct {
	key  reflect.Type // nil if any will do
	make func(key, state unsafe.Pointer)
}

// Alike returns the Start that calls f.
func Alike[S any](f func() S) Start[S] {
	return Start[S]{start{make: func(_, state unsafe.Pointer) { *(*S)(state) = f() }}}
}

// ByKey returns the Start that calls f, unless that is nil.
func ByKey[K comparable, S any](f func(K) S) Start[S] {
	if f == nil {
		return Start[S]{}
	}
	return Start[S]{start{reflect.TypeOf(f).In(0), func(key, state unsafe.Pointer) { *(*S)(state) = f(*(*K)(key)) }}}
}

// Handler is what a rule does with the values of an input.
type Handler[S, Out any] struct{ handler }

type handler struct {
	in  reflect.Type // of the values
	key reflect.Type // nil if any will do
	// One of these three is set.
	each    func(c *Cursor, value unsafe.Pointer)
	runs    func(c *Cursor, at []event.Index, first unsafe.Pointer) int
	replier replier

	mapper  *mapper                                      // may be set beside a replier
	absorbs func(s *shard, t *task, events []lookup) int // may be set beside each or runs; see [Absorbing]
}

// Each returns the handler that calls f for each event.
func Each[S, Out, In any](f func(k *Key[S, Out], v In)) Handler[S, Out] {
	return Handler[S, Out]{handler{in: reflect.TypeOf(f).In(1), each: func(c *Cursor, value unsafe.Pointer) {
		f((*Key[S, Out])(unsafe.Pointer(c)), *(*In)(value))
	}}}
}

// EachInPlace is Each for values that may be wide. The function must neither change nor keep them.
func EachInPlace[S, Out, In any](f func(k *Key[S, Out], v *In)) Handler[S, Out] {
	return Handler[S, Out]{handler{in: reflect.TypeOf(f).In(1).Elem(), each: func(c *Cursor, value unsafe.Pointer) {
		f((*Key[S, Out])(unsafe.Pointer(c)), (*In)(value))
	}}}
}

// Runs returns the handler that gives f as many events of a key at once as it can, which
// is one unless the stream has no keys. The function returns how many it has used, at
// least one. It must set no timer.
func Runs[S, Out, In any](f func(k *Key[S, Out], at []event.Index, in []In) int) Handler[S, Out] {
	return Handler[S, Out]{handler{in: reflect.TypeOf(f).In(2).Elem(), runs: func(c *Cursor, at []event.Index, first unsafe.Pointer) int {
		return f((*Key[S, Out])(unsafe.Pointer(c)), at, unsafe.Slice((*In)(first), len(at)))
	}}}
}

// rule is a Rule without its types.
type rule struct {
	state                                  *untyped.Type
	start, loadOver                        start
	out                                    reflect.Type
	inputs                                 [2]input
	onRelease                              handler
	onTimer, onIdle, onTick, onEnd, onLoad func(*Cursor)
	held                                   *int
	form                                   Form
}

// input is a handler, with what the loop over events needs to know of its stream.
type input struct {
	handler
	stride, valueAt uintptr
	plainly         bool // an event of a known key changes nothing but that key's last index
}

func eraseRule[S, Out any](r Rule[S, Out]) rule {
	erase := func(f func(*Key[S, Out])) func(*Cursor) {
		if f == nil {
			return nil
		}
		return func(c *Cursor) { f((*Key[S, Out])(unsafe.Pointer(c))) }
	}
	erased := rule{
		state: untyped.TypeOf[S](), start: r.Start.start, loadOver: r.LoadOver.start, out: reflect.TypeOf((*Out)(nil)).Elem(),
		inputs: [2]input{{handler: r.OnEvent.handler}, {handler: r.OnRight.handler}}, onRelease: r.OnRelease.handler, held: r.Held, form: r.Form,
	}
	to := [...]*func(*Cursor){&erased.onTimer, &erased.onIdle, &erased.onTick, &erased.onEnd, &erased.onLoad}
	for i, f := range [...]func(*Key[S, Out]){r.OnTimer, r.OnIdle, r.OnTick, r.OnEnd, r.OnLoad} {
		*to[i] = erase(f)
	}
	return erased
}

// KeyOf returns the key of a handler, which lies where it is for as long as it is held.
func KeyOf[K comparable](c *Cursor) *K {
	c.s.e.keys.mustBe(reflect.TypeOf((*K)(nil)).Elem())
	return (*K)(c.s.keyOf(c.slot))
}

// Partners calls f for each event of the other input that is held for the key, from the
// oldest. It is for OnEvent and OnRight.
func Partners[T any](c *Cursor, f func(at event.Index, v *T)) {
	b, n := c.s.partners(reflect.TypeOf(f))
	for n != 0 {
		at, value, next := b.numbered(n)
		f(at, (*T)(value))
		n = next
	}
}
