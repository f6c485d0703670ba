package nan

import (
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/braid/braid/event"
)

// anyPortable is [Any] in plain Go.
func anyPortable(values []float64) bool { return slices.ContainsFunc(values, math.IsNaN) }

// Width returns the number of float64s in a T that holds nothing else, and 0
// for any other T.
func Width[T any]() int {
	t := reflect.TypeFor[T]()
	if !onlyFloats(t) {
		return 0
	}
	return int(t.Size() / 8)
}

func onlyFloats(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && onlyFloats(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !onlyFloats(f.Type) {
				return false
			}
		}
		return t.NumField() > 0
	default:
		return t.Kind() == reflect.Float64
	}
}

// Floats returns the memory of values as numbers. width must be [Width] of T.
func Floats[T any](values []T, width int) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*width)
}

// Test returns the test for a T with a NaN anywhere in it, except in the volume
// of a bar.
func Test[T any]() func(T) bool {
	if test, ok := any(math.IsNaN).(func(T) bool); ok {
		return test
	}
	if width := Width[T](); width > 0 && reflect.TypeFor[T]() != reflect.TypeFor[event.Bar]() {
		return func(v T) bool { return anyPortable(Floats(unsafe.Slice(&v, 1), width)) }
	}
	count := Counter[T]()
	if count == nil {
		return func(T) bool { return false }
	}
	return func(v T) bool {
		nans, _ := count(v)
		return nans > 0
	}
}
