package keyed

import (
	"iter"
	"reflect"
	"unsafe"

	"github.com/braid/braid/internal/base/untyped"
)

// These functions read an engine between two rounds. With one worker they change nothing, so
// several goroutines may call them at once.

// Find returns the state of a key, or nil.
func Find[K comparable, S any](e *Engine, key K) *S {
	e.mustHold(reflect.TypeFor[K](), reflect.TypeFor[S]())
	s, found := e.find(unsafe.Pointer(&key), make([]uint32, 1))
	if found == nil {
		return nil
	}
	return (*S)(s.stateOf(found))
}

// All iterates over the keys and their states.
func All[K comparable, S any](e *Engine) iter.Seq2[K, *S] {
	e.mustHold(reflect.TypeFor[K](), reflect.TypeFor[S]())
	return func(yield func(K, *S) bool) {
		for _, s := range e.shards {
			for id := s.first; id != 0; id = s.slotAt(id).next {
				if key := s.slotAt(id); !yield(*(*K)(s.keyOf(key)), (*S)(s.stateOf(key))) {
					return
				}
			}
		}
	}
}

func (e *Engine) mustHold(key, state reflect.Type) {
	e.keys.mustBe(key)
	mustBe(state, e.layout.state.Reflect)
}

// find returns the shard of a key, and its slot or nil. It leaves the key's hash in hash[0].
func (e *Engine) find(key unsafe.Pointer, hash []uint32) (*shard, *slot) {
	if !e.plain {
		e.keys.hash(e.seed, untyped.Field{First: key}, hash)
	}
	s := e.shardOf(hash[0])
	return s, s.find(key, hash[0])
}
