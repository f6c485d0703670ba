package nan

import (
	"math"
	"reflect"
	"slices"
	"unsafe"
)

// anyPortable is [Any] in plain Go.
func anyPortable(values []float64) bool { return slices.ContainsFunc(values, math.IsNaN) }

// Width returns the number of float64s in a T that holds nothing else, and 0
// for any other T.
func Width[T any]() int { return widthOf((*T)(nil)) }

// widthOf is Width of the type that a pointer points to.
func widthOf(pointer any) int {
	t := reflect.TypeOf(pointer).Elem()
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
func Test[T any]() func(T) bool { return testOf[T](someNaN) }

// testOf returns the test of a T by a rule.
func testOf[T any](r rule) func(T) bool {
	if test, ok := any(math.IsNaN).(func(T) bool); ok {
		return test
	}
	l := layoutOf((*T)(nil))
	return func(v T) bool { return l.meets(r, unsafe.Pointer(&v)) }
}
