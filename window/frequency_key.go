package window

import (
	"reflect"

	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// keyer says which samples are the same, for the functions that look them up.
type keyer[T comparable] struct {
	canonical func(T) T // nil for a type that holds no time
	blank     func(T) bool
}

func newKeyer[T comparable]() *keyer[T] { return &keyer[T]{codec.Canonical[T](), nan.Blank[T]()} }

// of gives the form in which a sample is looked up, so that a time is the same sample
// after a restart.
func (k *keyer[T]) of(v T) T {
	if k.canonical == nil {
		return v
	}
	return k.canonical(v)
}

// missing reports whether v is nothing but NaN, which it may be inside an interface.
func (k *keyer[T]) missing(v T) bool {
	return holdsNaN(v) && (k.blank(v) || reflect.ValueOf(v).CanFloat())
}

// holdsNaN reports whether there is a NaN in v: no other value differs from itself.
func holdsNaN[T comparable](v T) bool { return v != v }

// recordsWithNaN holds the samples that cannot be map keys themselves.
type recordsWithNaN[T comparable, V any] struct {
	byKey map[nan.Key[T]]V `checkpoint:"byKey,keys"`
}

// store sets a key of a map that may be nil.
func store[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}

// placeOf returns the place of a key, and gives a new key the place next.
func placeOf[K comparable](places *map[K]int, key K, next int) int {
	if place, known := (*places)[key]; known {
		return place
	}
	store(places, key, next)
	return next
}
