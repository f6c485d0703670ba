// Package nan extends NaN from float64 to the values that are built of floats.
package nan

import (
	"math"
	"reflect"
	"unsafe"
)

// Value returns the T whose every number is NaN. Only floats, and arrays and
// structs made wholly of exported floats, have one; for any other type Value
// returns the zero T and false.
func Value[T any]() (v T, ok bool) {
	ok = fillOrClear(&v)
	return v, ok
}

func fillOrClear(pointer any) bool {
	v := reflect.ValueOf(pointer).Elem()
	ok := fill(v)
	if !ok {
		v.SetZero()
	}
	return ok
}

func fill(v reflect.Value) bool {
	switch {
	case !v.CanSet():
		return false
	case v.CanFloat():
		v.SetFloat(math.NaN())
		return true
	case v.Kind() == reflect.Slice:
		return false
	}
	n, part := parts(v)
	for i := range n {
		if !fill(part(v, i)) {
			return false
		}
	}
	return n > 0
}

// parts returns the number of fields or elements of v, and their accessor.
func parts(v reflect.Value) (int, func(reflect.Value, int) reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		return v.NumField(), reflect.Value.Field
	case reflect.Array, reflect.Slice:
		return v.Len(), reflect.Value.Index
	default:
		return 0, nil
	}
}

// Counter returns a function that counts the NaNs in a T, and all its floats.
// It returns nil if a T holds no floats.
func Counter[T any]() func(T) (nans, floats int) {
	l := layoutOf((*T)(nil))
	if l.empty {
		return nil
	}
	return func(v T) (int, int) { return l.count(unsafe.Pointer(&v)) }
}

// maxDepth ends the search in a type that contains a slice of itself.
const maxDepth = 8

func holdsFloats(t reflect.Type, depth int) bool {
	switch t.Kind() {
	case reflect.Float32, reflect.Float64:
		return true
	case reflect.Array, reflect.Slice:
		return depth < maxDepth && holdsFloats(t.Elem(), depth+1)
	case reflect.Struct:
		for f := range t.Fields() {
			if holdsFloats(f.Type, depth) {
				return true
			}
		}
	}
	return false
}
