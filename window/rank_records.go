package window

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/functions/opaque"
)

// MaxBy is the record with the highest field so far. A record whose field is NaN is passed over.
//
// Among equals, the one that sorts first by ties wins, and then the earliest. Each of ties compares as for
// [slices.SortFunc]. With no record at all, the result is NaN, or zero if a T has none.
func MaxBy[T any, F cmp.Ordered](field func(T) F, ties ...func(a, b T) int) Func[T, T] {
	return defineBest("MaxBy()", newRanking(field, -1, ties))
}

// MinBy is [MaxBy] for the lowest field.
func MinBy[T any, F cmp.Ordered](field func(T) F, ties ...func(a, b T) int) Func[T, T] {
	return defineBest("MinBy()", newRanking(field, 1, ties))
}

// TopBy is the n records with the highest field so far, from the highest down. It treats NaN and ties as [MaxBy] does.
// As a reducer it gives a slice of its own. The outputs of single samples may share their memory.
func TopBy[T any, F cmp.Ordered](n int, field func(T) F, ties ...func(a, b T) int) Func[T, []T] {
	return defineLeaders("TopBy", n, newRanking(field, -1, ties))
}

// BottomBy is [TopBy] for the lowest, from the lowest up.
func BottomBy[T any, F cmp.Ordered](n int, field func(T) F, ties ...func(a, b T) int) Func[T, []T] {
	return defineLeaders("BottomBy", n, newRanking(field, 1, ties))
}

// ranking is what all the states of one such function share.
type ranking[T any] struct {
	beats   func(v, other T) bool
	missing func(T) bool
	err     error

	n      int
	nan    T
	hasNaN bool
}

// newRanking sorts by a field upwards, or with a sign of -1 downwards.
func newRanking[T any, F cmp.Ordered](field func(T) F, sign int, ties []func(a, b T) int) *ranking[T] {
	ties = slices.Clone(ties)
	r := &ranking[T]{
		missing: func(v T) bool { return holdsNaN(field(v)) },
		beats: func(v, other T) bool {
			order := sign * cmp.Compare(field(v), field(other))
			for i := 0; order == 0 && i < len(ties); i++ {
				order = ties[i](v, other)
			}
			return order < 0
		},
	}
	if field == nil || slices.ContainsFunc(ties, func(tie func(a, b T) int) bool { return tie == nil }) {
		r.err = errors.New("its field or a rule for ties is nil")
	}
	return r
}

func defineBest[T any](name string, r *ranking[T]) Func[T, T] {
	r.nan, r.hasNaN = nan.Value[T]()
	return Func[T, T]{def: Definition[T, T]{
		Name: name, Err: r.err, Missing: r.missing,
		New:     func() Stepper[T, T] { return &bestTally[T]{rule: r, best: r.nan} },
		Reducer: func() Reducer[T, T] { return &bestTally[T]{rule: r, best: r.nan} },
	}}
}

type bestTally[T any] struct {
	opaque.State `checkpoint:"-"`
	rule         *ranking[T] `checkpoint:"-"`
	best         T           `checkpoint:"best"`
	found        bool        `checkpoint:"found"`
}

func (s *bestTally[T]) offer(v T) {
	if !s.found || s.rule.beats(v, s.best) {
		s.best, s.found = v, true
	}
}

func (s *bestTally[T]) Step(_ event.Index, v T) T {
	switch {
	case !s.rule.missing(v):
		s.offer(v)
		return s.best
	case s.rule.hasNaN:
		return s.rule.nan
	}
	return v
}

func (s *bestTally[T]) Run(_ []event.Index, in, out []T) { stepEach(s, nil, in, out) }

func (s *bestTally[T]) Add(_ []event.Index, in []T) {
	for i := range in {
		if !s.rule.missing(in[i]) {
			s.offer(in[i])
		}
	}
}

func (s *bestTally[T]) Result() T { return s.best }
func (s *bestTally[T]) Reset()    { s.best, s.found = s.rule.nan, false }

func (s *bestTally[T]) Merge(later Merger[T, T]) bool {
	other, ok := later.(*bestTally[T])
	if ok && other.found {
		s.offer(other.best)
	}
	return ok
}

func defineLeaders[T any](name string, n int, r *ranking[T]) Func[T, []T] {
	if r.n = n; n < 1 {
		r.err = errors.Join(r.err, errors.New("the number of records must be at least 1"))
	}
	return Func[T, []T]{def: Definition[T, []T]{
		Name: fmt.Sprintf("%s(%d)", name, n), Err: r.err, Missing: r.missing,
		New:     func() Stepper[T, []T] { return &leaderTally[T]{rule: r} },
		Reducer: func() Reducer[T, []T] { return &leaderTally[T]{rule: r} },
	}}
}

type leaderTally[T any] struct {
	opaque.State `checkpoint:"-"`
	rule         *ranking[T] `checkpoint:"-"`
	leaders      []T         `checkpoint:"leaders"`
	shown        []T         `checkpoint:"-,scratch"` // the last output of a step, while it holds
}

func (s *leaderTally[T]) offer(v T) {
	n := len(s.leaders)
	if n == s.rule.n {
		if n--; !s.rule.beats(v, s.leaders[n]) {
			return
		}
	}
	low, high := 0, n
	for low < high {
		if middle := (low + high) / 2; s.rule.beats(v, s.leaders[middle]) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	s.leaders, s.shown = slices.Insert(s.leaders[:n], low, v), nil
}

func (s *leaderTally[T]) Step(_ event.Index, v T) []T {
	if s.rule.missing(v) {
		return nil
	}
	if s.offer(v); s.shown == nil {
		s.shown = slices.Clip(s.Result())
	}
	return s.shown
}

func (s *leaderTally[T]) Run(_ []event.Index, in []T, out [][]T) { stepEach(s, nil, in, out) }

func (s *leaderTally[T]) Add(_ []event.Index, in []T) {
	for i := range in {
		if !s.rule.missing(in[i]) {
			s.offer(in[i])
		}
	}
}

func (s *leaderTally[T]) Result() []T { return append([]T(nil), s.leaders...) }

func (s *leaderTally[T]) Reset() {
	clear(s.leaders)
	s.leaders, s.shown = s.leaders[:0], nil
}

func (s *leaderTally[T]) Merge(later Merger[T, []T]) bool {
	other, ok := later.(*leaderTally[T])
	for i := 0; ok && i < len(other.leaders); i++ {
		s.offer(other.leaders[i])
	}
	return ok
}
