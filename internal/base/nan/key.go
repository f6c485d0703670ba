package nan

import (
	"math"
	"reflect"
	"unsafe"
)

// Key stands in a map for a value with NaN in it. Such a value differs from itself,
// but two keys are equal if they have NaN in the same places and are equal elsewhere.
type Key[T comparable] struct {
	Rest  T      `checkpoint:"rest"`  // the value, with 0 for each NaN
	Holes string `checkpoint:"holes"` // for each of its floats, 1 if that is NaN and else 0
}

// KeyOf returns the key of v.
func KeyOf[T comparable](v T) Key[T] {
	holes := clearNaNs(reflect.ValueOf(&v).Elem(), nil)
	return Key[T]{v, string(holes)}
}

// clearNaNs sets the NaNs in v to 0, and appends a mark for each float to holes. v
// must be addressable.
func clearNaNs(v reflect.Value, holes []byte) []byte {
	v = reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem() // even an unexported field can be set
	cleared := func(x float64) float64 {
		if math.IsNaN(x) {
			holes = append(holes, '1')
			return 0
		}
		holes = append(holes, '0')
		return x
	}
	switch {
	case v.CanFloat():
		v.SetFloat(cleared(v.Float()))
	case v.CanComplex():
		v.SetComplex(complex(cleared(real(v.Complex())), cleared(imag(v.Complex()))))
	case v.Kind() == reflect.Interface && !v.IsNil():
		held := reflect.New(v.Elem().Type()).Elem() // a copy, since the caller shares the original
		held.Set(v.Elem())
		holes = clearNaNs(held, holes)
		v.Set(held)
	case v.Kind() == reflect.Struct, v.Kind() == reflect.Array:
		n, part := parts(v)
		for i := range n {
			holes = clearNaNs(part(v, i), holes)
		}
	}
	return holes
}
