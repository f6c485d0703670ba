package stagetest

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/braid/braid/event"
)

// results is what a run gave.
type results[T any] struct {
	events       []event.Event[T]
	kind         event.Kind
	startStamped bool
}

// before returns the results below an index.
func (r results[T]) before(at event.Index) results[T] {
	if n := slices.IndexFunc(r.events, func(e event.Event[T]) bool { return e.Index >= at }); n >= 0 {
		r.events = r.events[:n]
	}
	return r
}

// compare reports the first of got that differs. How says how r came about.
func (r results[T]) compare(got []event.Event[T], how string) error {
	for i := range max(len(got), len(r.events)) {
		if i >= len(got) || i >= len(r.events) || !identical(got[i], r.events[i]) {
			return fmt.Errorf("result %d is %s, but %s it is %s", i, r.show(got, i), how, r.show(r.events, i))
		}
	}
	return nil
}

func (r results[T]) show(events []event.Event[T], i int) string {
	if i >= len(events) {
		return "missing"
	}
	return fmt.Sprintf("%+v at index %s", events[i].Value, r.kind.Format(events[i].Index))
}

// identical is [reflect.DeepEqual], except that NaN equals NaN and -0 differs from 0.
func identical[T any](a, b T) bool {
	return comparison{}.same(reflect.ValueOf(&a).Elem(), reflect.ValueOf(&b).Elem())
}

// comparison holds the pairs of pointers under comparison, so that a cycle ends.
type comparison map[pointers]bool

type pointers struct {
	a, b uintptr
	to   reflect.Type
}

func (c comparison) same(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		return !a.IsValid() && !b.IsValid()
	}
	if a.Type() == reflect.TypeFor[time.Time]() && a.CanInterface() {
		// A time that was saved has lost its monotonic reading, and has a copy of its zone.
		x, _ := reflect.TypeAssert[time.Time](a)
		y, _ := reflect.TypeAssert[time.Time](b)
		return x.Equal(y)
	}
	switch a.Kind() {
	case reflect.Float32, reflect.Float64:
		return sameFloat(a.Float(), b.Float())
	case reflect.Complex64, reflect.Complex128:
		return sameFloat(real(a.Complex()), real(b.Complex())) && sameFloat(imag(a.Complex()), imag(b.Complex()))
	case reflect.Interface:
		if a.Type() == reflect.TypeFor[error]() && a.CanInterface() && !a.IsNil() && !b.IsNil() {
			// An error that was saved has its text, but not its type.
			return fmt.Sprint(a) == fmt.Sprint(b)
		}
		return c.same(a.Elem(), b.Elem())
	case reflect.Pointer:
		pair := pointers{a.Pointer(), b.Pointer(), a.Type()}
		if c[pair] {
			return true
		}
		c[pair] = true
		return c.same(a.Elem(), b.Elem())
	case reflect.Struct:
		return c.allSame(a.NumField(), a.Field, b.Field)
	case reflect.Slice, reflect.Array: // a nil slice equals an empty one
		return a.Len() == b.Len() && c.allSame(a.Len(), a.Index, b.Index)
	case reflect.Map:
		for key, value := range a.Seq2() {
			if !c.same(value, b.MapIndex(key)) {
				return false
			}
		}
		return a.Len() == b.Len()
	case reflect.Func, reflect.Chan: // each run makes its own
		return a.IsNil() == b.IsNil()
	}
	return a.Equal(b)
}

func (c comparison) allSame(n int, a, b func(int) reflect.Value) bool {
	for i := range n {
		if !c.same(a(i), b(i)) {
			return false
		}
	}
	return true
}

func sameFloat(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}
