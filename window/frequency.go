package window

import (
	"errors"
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/functions/opaque"
)

// CountDistinct is the number of different samples so far that are not NaN. It
// is exact, so it holds one of each. A bar of only NaN counts 0.
//
// It treats NaN as [First] does. Two records with a NaN in the same field are the
// same if their other fields are.
func CountDistinct[T comparable]() Func[T, float64] {
	key := newKeyer[T]()
	return Define(Definition[T, float64]{
		Name:    "CountDistinct()",
		Missing: key.missing,
		New:     func() Stepper[T, float64] { return &distinctTally[T]{key: key} },
		Reducer: func() Reducer[T, float64] { return &distinctTally[T]{key: key} },
	})
}

type distinctTally[T comparable] struct {
	opaque.State `checkpoint:"-"`
	key          *keyer[T]               `checkpoint:"-"`
	seen         map[T]bool              `checkpoint:"seen,keys"`
	withNaN      recordsWithNaN[T, bool] `checkpoint:"withNaN"`
}

func (s *distinctTally[T]) Step(_ event.Index, v T) float64 {
	switch {
	case !holdsNaN(v):
		store(&s.seen, s.key.of(v), true)
	case s.key.missing(v):
		return math.NaN()
	default:
		store(&s.withNaN.byKey, nan.KeyOf(s.key.of(v)), true)
	}
	return s.Result()
}

func (s *distinctTally[T]) Add(_ []event.Index, in []T) {
	for _, v := range in {
		s.Step(0, v)
	}
}

func (s *distinctTally[T]) Result() float64 { return float64(len(s.seen) + len(s.withNaN.byKey)) }
func (s *distinctTally[T]) Reset()          { s.seen, s.withNaN.byKey = nil, nil }

// Frequency is a value with the number of times that it has come.
type Frequency[T any] struct {
	Value T
	Count int64
}

// MostFrequent gives the n commonest samples so far, or all if there are fewer,
// with the commonest first. Of two that are as common, the one that appeared
// first leads. It tells samples apart as [CountDistinct] does. A NaN is not
// counted, and gives nil.
//
// It is exact, so it holds one of each different sample. Each output is a new
// slice, and a sample costs O(n).
func MostFrequent[T comparable](n int) Func[T, []Frequency[T]] {
	key := newKeyer[T]()
	d := Definition[T, []Frequency[T]]{
		Name:    fmt.Sprintf("MostFrequent(%d)", n),
		Missing: key.missing,
		New:     func() Stepper[T, []Frequency[T]] { return &frequencyTally[T]{most: n, key: key} },
		Reducer: func() Reducer[T, []Frequency[T]] { return &frequencyTally[T]{most: n, key: key} },
	}
	if n < 1 {
		d.Err = errors.New("the number of values must be at least 1")
	}
	return Define(d)
}

type frequencyTally[T comparable] struct {
	opaque.State `checkpoint:"-"`
	most         int                    `checkpoint:"-"`
	key          *keyer[T]              `checkpoint:"-"`
	counts       []Frequency[T]         `checkpoint:"counts"`      // in order of first appearance
	places       map[T]int              `checkpoint:"places,keys"` // of each value in counts
	withNaN      recordsWithNaN[T, int] `checkpoint:"withNaN"`     // the places of the values with a NaN field
	leaders      []int                  `checkpoint:"leaders"`     // the places of the commonest, best first
}

func (s *frequencyTally[T]) Step(_ event.Index, v T) []Frequency[T] {
	if s.key.missing(v) {
		return nil
	}
	s.promote(s.count(v))
	return s.Result()
}

func (s *frequencyTally[T]) Add(_ []event.Index, in []T) {
	for _, v := range in {
		if !s.key.missing(v) {
			s.promote(s.count(v))
		}
	}
}

// count counts v, and returns its place.
func (s *frequencyTally[T]) count(v T) (place int) {
	next := len(s.counts)
	if holdsNaN(v) {
		place = placeOf(&s.withNaN.byKey, nan.KeyOf(s.key.of(v)), next)
	} else {
		place = placeOf(&s.places, s.key.of(v), next)
	}
	if place == next {
		s.counts = append(s.counts, Frequency[T]{Value: v})
	}
	s.counts[place].Count++
	return place
}

// promote moves a value up the leaders after its count has risen. No other
// count has changed, so the others keep their order.
func (s *frequencyTally[T]) promote(place int) {
	rank := len(s.leaders) - 1
	if rank+1 == s.most && s.ahead(s.leaders[rank], place) {
		return
	}
	for rank >= 0 && s.leaders[rank] != place {
		rank--
	}
	if rank < 0 {
		if len(s.leaders) < s.most {
			s.leaders = append(s.leaders, place)
		}
		rank = len(s.leaders) - 1
	}
	for ; rank > 0 && s.ahead(place, s.leaders[rank-1]); rank-- {
		s.leaders[rank] = s.leaders[rank-1]
	}
	s.leaders[rank] = place
}

// ahead reports whether the value at place a ranks before the one at b.
func (s *frequencyTally[T]) ahead(a, b int) bool {
	return s.counts[a].Count > s.counts[b].Count || s.counts[a].Count == s.counts[b].Count && a < b
}

func (s *frequencyTally[T]) Result() []Frequency[T] {
	if len(s.leaders) == 0 {
		return nil
	}
	top := make([]Frequency[T], len(s.leaders))
	for rank, place := range s.leaders {
		top[rank] = s.counts[place]
	}
	return top
}

func (s *frequencyTally[T]) Reset() { *s = frequencyTally[T]{most: s.most, key: s.key} }
