// Package untyped holds events without their type.
//
// Go compiles generic code again in every package that uses it, for every type that it
// is used with. Queues, buffers and tables that only move values need not be generic,
// so they are written once, on this package. The typed shell around them is then a
// few lines, and alone answers for the type: nothing here checks it.
package untyped

import (
	"math"
	"reflect"
	"strings"
	"sync"
	"unsafe"
)

// Type is what it takes to hold and move the values of one type.
type Type struct {
	Reflect  reflect.Type
	Size     uintptr
	pointers bool // the garbage collector looks inside a value

	copyOne func(to, from unsafe.Pointer)
	copyRun func(to, from unsafe.Pointer, n int)
	clear   func(at unsafe.Pointer, n int)
}

// TypeOf returns the Type of T. It is the same at every call.
func TypeOf[T any]() *Type {
	pointer := reflect.TypeOf((*T)(nil))
	if t := lookUp(pointer); t != nil { // the functions below would be allocated
		return t
	}
	return intern(pointer, Type{
		copyOne: func(to, from unsafe.Pointer) { *(*T)(to) = *(*T)(from) },
		copyRun: func(to, from unsafe.Pointer, n int) { copy(unsafe.Slice((*T)(to), n), unsafe.Slice((*T)(from), n)) },
		clear: func(at unsafe.Pointer, n int) {
			if n == 1 { // which needs no call of the runtime's
				*(*T)(at) = *new(T)
			} else {
				clear(unsafe.Slice((*T)(at), n))
			}
		},
	})
}

var types sync.Map // of a pointer's reflect.Type to the *Type of its target

//go:noinline
func lookUp(pointer reflect.Type) *Type {
	known, _ := types.Load(pointer)
	t, _ := known.(*Type)
	return t
}

//go:noinline
func intern(pointer reflect.Type, t Type) *Type {
	t.Reflect, t.Size, t.pointers = pointer.Elem(), pointer.Elem().Size(), hasPointers(pointer.Elem())
	known, _ := types.LoadOrStore(pointer, &t)
	return known.(*Type)
}

func hasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			if hasPointers(f.Type) {
				return true
			}
		}
		return false
	case reflect.Array:
		return hasPointers(t.Elem())
	}
	return t.Kind() > reflect.Complex128
}

// Copy copies one value.
func (t *Type) Copy(to, from unsafe.Pointer) { t.copyOne(to, from) }

// Zero sets one value to zero.
func (t *Type) Zero(at unsafe.Pointer) { t.clear(at, 1) }

// Make returns n zero values.
func (t *Type) Make(n int) Slice {
	return Slice{t, reflect.MakeSlice(reflect.SliceOf(t.Reflect), n, n).UnsafePointer(), n}
}

// Reserve is Make for values that will be written before they are read. Zeroing a large block
// takes as long as filling it, and a strings.Builder is the one way to get memory without that.
func (t *Type) Reserve(n int) Slice {
	const large = 1 << 20 // bytes. Such a block begins on a page, so it is aligned for any type
	if t.pointers || t.Size == 0 || n < large/int(t.Size)+1 || n > math.MaxInt/int(t.Size) {
		return t.Make(n)
	}
	var block strings.Builder
	block.Grow(n * int(t.Size))
	block.WriteByte(0) // an empty string has no address
	return Slice{t, unsafe.Pointer(unsafe.StringData(block.String())), n}
}

// Slice returns the n values that begin at first.
func (t *Type) Slice(first unsafe.Pointer, n int) Slice { return Slice{t, first, n} }

// Slice is values that lie side by side. The zero value is empty.
type Slice struct {
	typ   *Type
	first unsafe.Pointer
	n     int
}

// SliceOf returns values without their type, which t is.
func SliceOf[T any](t *Type, values []T) Slice {
	return Slice{t, unsafe.Pointer(unsafe.SliceData(values)), len(values)}
}

// Values is the inverse of [SliceOf].
func Values[T any](s Slice) []T { return unsafe.Slice((*T)(s.first), s.n) }

// Len returns the number of values.
func (s Slice) Len() int { return s.n }

// Type returns the type of the values, or nil for the zero Slice.
func (s Slice) Type() *Type { return s.typ }

// First returns the address of the first value.
func (s Slice) First() unsafe.Pointer { return s.first }

// At returns the address of a value. It does not check that there is one.
func (s Slice) At(i int) unsafe.Pointer { return unsafe.Add(s.first, uintptr(i)*s.typ.Size) }

// Range is s[from:to].
func (s Slice) Range(from, to int) Slice {
	if from < 0 || from > to || to > s.n {
		panic("untyped: a range lies outside its slice")
	}
	if from == to { // an address past the end would keep the next allocation alive
		return Slice{s.typ, s.first, 0}
	}
	return Slice{s.typ, s.At(from), to - from}
}

// CopyFrom copies all of another slice to the start of s.
func (s Slice) CopyFrom(from Slice) {
	if from.n > s.n {
		panic("untyped: a copy does not fit")
	}
	if from.n > 0 {
		s.typ.copyRun(s.first, from.first, from.n)
	}
}

// Release lets go of what the values point to. They are arbitrary afterwards.
func (s Slice) Release() {
	if s.n > 0 && s.typ.pointers {
		s.typ.clear(s.first, s.n)
	}
}
