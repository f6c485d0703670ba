package operators

import (
	"reflect"
	"slices"

	"github.com/braid/braid/event"
)

// pairedColumns names the rows within a value that holds an A and a B, whose own
// rows are named a and b. A stream has one list of names, so rows that differ in
// their names lose them.
func pairedColumns[A, B any](a, b []string) []string { return pairOf[A, B]().columns(a, b) }

// pair is the types of two values that go together.
type pair struct{ a, b reflect.Type }

func pairOf[A, B any]() pair { return pair{reflect.TypeFor[A](), reflect.TypeFor[B]()} }

// columns is pairedColumns.
func (p pair) columns(a, b []string) []string {
	inA, inB := holdsRow(p.a, nil), holdsRow(p.b, nil)
	switch {
	case inA && (!inB || slices.Equal(a, b)):
		return a
	case inB && !inA:
		return b
	}
	return nil
}

// holdsRow reports whether t is a row or has one inside. It does not look again
// into the types that it lies within.
func holdsRow(t reflect.Type, within []reflect.Type) bool {
	if slices.Contains(within, t) {
		return false
	}
	within = append(within, t)
	switch t.Kind() {
	case reflect.Pointer, reflect.Array:
		return holdsRow(t.Elem(), within)
	case reflect.Struct:
		for f := range t.Fields() {
			if holdsRow(f.Type, within) {
				return true
			}
		}
	}
	return t == reflect.TypeFor[event.Row]()
}
