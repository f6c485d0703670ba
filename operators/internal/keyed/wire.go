package keyed

import (
	"fmt"
	"hash/maphash"
	"reflect"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/stage"
)

// One makes the stage that runs a rule over one stream.
func One[K comparable, S, In, Out any](from stage.Stream[event.Keyed[K, In]], spec stage.Spec, c Config, r Rule[S, Out]) stage.Stream[event.Keyed[K, Out]] {
	e := New(spec, c, func() Rule[S, Out] { return r })
	Input(e, from)
	out := Output[K, Out](e)
	e.Run()
	return out
}

// Two is One for two streams. It ends with both.
func Two[K comparable, S, L, R, Out any](left stage.Stream[event.Keyed[K, L]], right stage.Stream[event.Keyed[K, R]],
	spec stage.Spec, c Config, r Rule[S, Out],
) stage.Stream[event.Keyed[K, Out]] {
	e := New(spec, c, func() Rule[S, Out] { return r })
	Input(e, left)
	Input(e, right)
	out := Output[K, Out](e)
	e.Run()
	return out
}

// New begins a stage. Connect it with [Input] and [Output], and finish it with
// [Engine.Run] or [Engine.Do]. Each shard gets a rule of its own, which may so have
// scratch space.
func New[S, Out any](spec stage.Spec, c Config, newRule func() Rule[S, Out]) *Engine {
	return newEngine(spec, c, func() rule { return eraseRule(newRule()) })
}

// Input adds the engine's first input, or its second.
func Input[K comparable, V any](e *Engine, from stage.Stream[event.Keyed[K, V]]) *Lane {
	return e.addInput(LaneOf(e.Stage, from), keysOf[K]())
}

// PlainInput is Input for a stream with no keys, whose events are those of one key.
func PlainInput[V any](e *Engine, from stage.Stream[V]) *Lane {
	return e.addInput(LaneOf(e.Stage, from), nil)
}

// Output adds the engine's output, after its inputs.
func Output[K comparable, V any](e *Engine) stage.Stream[event.Keyed[K, V]] {
	return PlainOutput[event.Keyed[K, V]](e)
}

// PlainOutput is Output for an engine whose inputs have no keys.
func PlainOutput[E any](e *Engine) stage.Stream[E] {
	out := stage.Out[E](e.Stage)
	e.addOutput(untyped.TypeOf[E](), out, func(n int) ([]event.Index, unsafe.Pointer) {
		index, values := out.Reserve(n)
		return index, unsafe.Pointer(unsafe.SliceData(values))
	})
	return out.Stream()
}

// Lane is a [stage.Input] without its type.
type Lane struct {
	reader
	typ  *untyped.Type
	read func(take bool) untyped.Batch

	valueAt uintptr // where the value lies in an event
}

type reader interface {
	Info() stage.Info
	Skip(n int)
	Done() bool
	Passed(at event.Index) bool
	Watermark() event.Index
}

// LaneOf adds an input to a stage.
func LaneOf[T any](s *stage.Stage, from stage.Stream[T]) *Lane {
	in, typ := stage.In(s, from), untyped.TypeOf[T]()
	return &Lane{reader: in, typ: typ, read: func(take bool) untyped.Batch {
		if take {
			return untyped.BatchOf(typ, in.Take())
		}
		return untyped.BatchOf(typ, in.Peek())
	}}
}

// Peek is [stage.Input.Peek].
func (l *Lane) Peek() untyped.Batch { return l.read(false) }

// Take is [stage.Input.Take].
func (l *Lane) Take() untyped.Batch { return l.read(true) }

// keyType is what a table needs of the type of its keys.
type keyType struct {
	typ   *untyped.Type
	times *codec.Times // nil unless a key may hold a time
	// hash sets a hash for each key.
	hash   func(seed maphash.Seed, keys untyped.Field, hashes []uint32)
	equal  func(a, b unsafe.Pointer) bool
	gather func(to, from untyped.Field, picks []int32)
}

func keysOf[K comparable]() *keyType {
	return newKeyType(keyType{
		typ: untyped.TypeOf[K](), gather: untyped.Gather[K],
		equal: func(a, b unsafe.Pointer) bool { return *(*K)(a) == *(*K)(b) },
		hash: func(seed maphash.Seed, keys untyped.Field, hashes []uint32) {
			for i := range hashes {
				hashes[i] = uint32(maphash.Comparable(seed, *(*K)(unsafe.Add(keys.First, uintptr(i)*keys.Stride))))
			}
		},
	})
}

// newKeyType makes keys that hold times hash and compare as a restart would leave them.
func newKeyType(plain keyType) *keyType {
	k := plain
	k.times = codec.TimesIn(k.typ.Reflect)
	if k.times == nil {
		return &k
	}
	canonical := func(key, into unsafe.Pointer) unsafe.Pointer {
		k.typ.Copy(into, key)
		k.times.Canonicalize(into)
		return into
	}
	fresh := func() unsafe.Pointer { return reflect.New(k.typ.Reflect).UnsafePointer() }
	k.equal = func(a, b unsafe.Pointer) bool {
		return plain.equal(a, b) || plain.equal(canonical(a, fresh()), canonical(b, fresh()))
	}
	k.hash = func(seed maphash.Seed, keys untyped.Field, hashes []uint32) {
		same := fresh()
		for i := range hashes {
			plain.hash(seed, untyped.Field{First: canonical(unsafe.Add(keys.First, uintptr(i)*keys.Stride), same)}, hashes[i:i+1])
		}
	}
	return &k
}

var noKeys = keysOf[struct{}]()

func (k *keyType) mustBe(t reflect.Type) { mustBe(t, k.typ.Reflect) }

// mustBe stops an operator that was wired with the wrong types, before it writes to memory
// that is not its own.
func mustBe(t, wanted reflect.Type) {
	if t != wanted {
		panic(fmt.Sprintf("keyed: a %v stands in the place of a %v", t, wanted))
	}
}
