package window

import (
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/opaque"
)

// Values is all the samples so far, NaN or not, oldest first. As a reducer it
// gives each bar's samples in a slice of their own, which you may sort or keep.
// The outputs of single samples share their memory, so copy one before you
// change it.
func Values[T any]() Func[T, []T] {
	return Define(Definition[T, []T]{
		Name:    "Values()",
		Missing: neverMissing[T],
		New:     func() Stepper[T, []T] { return new(valuesTally[T]) },
		Reducer: func() Reducer[T, []T] { return new(valuesTally[T]) },
	})
}

func neverMissing[T any](T) bool { return false }

type valuesTally[T any] struct {
	opaque.State `checkpoint:"-"`
	values       []T `checkpoint:"values"`
}

func (s *valuesTally[T]) Step(_ event.Index, v T) []T {
	s.values = append(s.values, v)
	return slices.Clip(s.values)
}

func (s *valuesTally[T]) Add(_ []event.Index, in []T) { s.values = append(s.values, in...) }
func (s *valuesTally[T]) Result() []T                 { return slices.Clone(s.values) }
func (s *valuesTally[T]) Reset()                      { s.values = nil }

// Size is the number of samples so far, NaN or not. [Count] leaves out NaN.
func Size[T any]() Func[T, float64] {
	return Define(Definition[T, float64]{
		Name:    "Size()",
		Missing: neverMissing[T],
		New:     func() Stepper[T, float64] { return new(sizeTally[T]) },
		Reducer: func() Reducer[T, float64] { return new(sizeTally[T]) },
	})
}

type sizeTally[T any] struct {
	opaque.State `checkpoint:"-"`
	n            int64 `checkpoint:"n"`
}

func (s *sizeTally[T]) Step(event.Index, T) float64 {
	s.n++
	return s.Result()
}

func (s *sizeTally[T]) Add(_ []event.Index, in []T) { s.n += int64(len(in)) }
func (s *sizeTally[T]) Result() float64             { return float64(s.n) }
func (s *sizeTally[T]) Reset()                      { s.n = 0 }

func (s *sizeTally[T]) Merge(later Merger[T, float64]) bool {
	other, ok := later.(*sizeTally[T])
	if ok {
		s.n += other.n
	}
	return ok
}
