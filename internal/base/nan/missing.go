package nan

import (
	"math"
	"reflect"

	"github.com/braid/braid/event"
)

// Blank returns the test for a T that holds nothing but NaN, and so says nothing.
// A record with a name, a key or one good number is not blank. A bar is blank if
// its prices are.
func Blank[T any]() func(T) bool { return testOf[T](onlyNaN) }

// MayBeBlank reports whether any T is [Blank].
func MayBeBlank[T any]() bool {
	l := layoutOf((*T)(nil))
	return l.width > 0 || !l.empty && l.allFloats
}

func isNumber(x float64) bool { return !math.IsNaN(x) }

// madeOfFloats reports whether a t can hold nothing but floats.
func madeOfFloats(t reflect.Type, depth int) bool {
	switch t.Kind() {
	case reflect.Float32, reflect.Float64:
		return true
	case reflect.Array, reflect.Slice:
		return depth < maxDepth && madeOfFloats(t.Elem(), depth+1)
	case reflect.Struct:
		for f := range t.Fields() {
			if !madeOfFloats(f.Type, depth) {
				return false
			}
		}
		return true
	}
	return false
}

// Unusable returns the test for a sample that a statistic passes over, where it is
// not known which parts it reads. A pair of numbers, a bar, a quote and a row are
// several series side by side, and a statistic of those needs them all, so there it
// is [Test]. Anything else is a record, and there it is [Blank].
func Unusable[T any]() func(T) bool { return testOf[T](unusableBy((*T)(nil))) }

// unusableBy returns the rule of Unusable for the type that a pointer points to.
//
//go:noinline
func unusableBy(pointer any) rule {
	switch pointer.(type) {
	case *event.Pair[float64, float64], *event.Bar, *event.Quote, *event.Row:
		return someNaN
	}
	return onlyNaN
}
