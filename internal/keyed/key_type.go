package keyed

import (
	"fmt"
	"hash/maphash"
	"reflect"
	"unsafe"

	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// keyType is what a table needs of the type of its keys.
type keyType struct {
	typ   *untyped.Type
	kind  keyKind
	times *codec.Times // nil unless a key may hold a time
	// hash sets a hash for each key.
	hash   func(seed maphash.Seed, keys untyped.Field, hashes []uint32)
	equal  func(a, b unsafe.Pointer) bool
	gather func(to, from untyped.Field, picks []int32)
}

type keyKind uint8

const (
	otherKey keyKind = iota
	stringKey
	wordKey // an integer of 64 bits
	emptyKey
)

func kindOf(t reflect.Type) keyKind {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		return stringKey
	case kind >= reflect.Int && kind <= reflect.Uint64 && t.Size() == 8:
		return wordKey
	case t.Size() == 0:
		return emptyKey
	}
	return otherKey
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
	k.kind, k.times = kindOf(k.typ.Reflect), codec.TimesIn(k.typ.Reflect)
	switch k.kind {
	case stringKey:
		k.hash = hashStrings
	case wordKey:
		k.hash = hashWords
	}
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
