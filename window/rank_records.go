package window

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/functions/opaque"
)

// MaxBy is the record with the highest field so far. A record whose field is NaN is passed over.
//
// Among equals, the one that sorts first by ties wins, and then the earliest. Each of ties compares as for
// [slices.SortFunc]. With no record at all, the result is NaN, or zero if a T has none.
func MaxBy[T any, F cmp.Ordered](field func(T) F, ties ...func(a, b T) int) Func[T, T] {
	return defineBest("MaxBy()", newRanking(1, field, -1, ties))
}

// MinBy is [MaxBy] for the lowest field.
func MinBy[T any, F cmp.Ordered](field func(T) F, ties ...func(a, b T) int) Func[T, T] {
	return defineBest("MinBy()", newRanking(1, field, 1, ties))
}

// TopBy is the n records with the highest field so far, from the highest down. It treats NaN and ties as [MaxBy] does.
// As a reducer it gives a slice of its own. The outputs of single samples may share their memory.
func TopBy[T any, F cmp.Ordered](n int, field func(T) F, ties ...func(a, b T) int) Func[T, []T] {
	return defineLeaders("TopBy", newRanking(n, field, -1, ties))
}

// BottomBy is [TopBy] for the lowest, from the lowest up.
func BottomBy[T any, F cmp.Ordered](n int, field func(T) F, ties ...func(a, b T) int) Func[T, []T] {
	return defineLeaders("BottomBy", newRanking(n, field, 1, ties))
}

// ranking is what all the states of one such function share.
type ranking[T any, F cmp.Ordered] struct {
	field func(T) F
	sign  int // 1 sorts upwards, and -1 downwards
	ties  []func(a, b T) int
	n     int
}

func newRanking[T any, F cmp.Ordered](n int, field func(T) F, sign int, ties []func(a, b T) int) *ranking[T, F] {
	return &ranking[T, F]{field, sign, slices.Clone(ties), n}
}

func (r *ranking[T, F]) check() error {
	switch {
	case r.field == nil || slices.ContainsFunc(r.ties, func(tie func(a, b T) int) bool { return tie == nil }):
		return errors.New("its field or a rule for ties is nil")
	case r.n < 1:
		return errors.New("the number of records must be at least 1")
	}
	return nil
}

func (r *ranking[T, F]) missing(v T) bool { return holdsNaN(r.field(v)) }

// leaders is the first records of a ranking.
type leaders[T any, F cmp.Ordered] struct {
	opaque.State `checkpoint:"-"`
	rule         *ranking[T, F] `checkpoint:"-"`
	records      []T            `checkpoint:"records"`
	fields       []F            `checkpoint:"-,scratch"` // theirs, so that a wide record is passed to a function once
}

// offer reports whether a record is no NaN, and whether it has joined the leaders.
func (s *leaders[T, F]) offer(v *T) (counts, leads bool) {
	x := s.rule.field(*v)
	if holdsNaN(x) {
		return false, false
	}
	for i := len(s.fields); i < len(s.records); i++ { // they have been loaded
		s.fields = append(s.fields, s.rule.field(s.records[i]))
	}
	n := len(s.records)
	if n >= s.rule.n {
		if n--; !s.beats(v, x, n) {
			return true, false
		}
	}
	place := sort.Search(n, func(i int) bool { return s.beats(v, x, i) })
	s.records, s.fields = slices.Insert(s.records[:n], place, *v), slices.Insert(s.fields[:n], place, x)
	return true, true
}

// beats reports whether a later record, with its field, comes before one of the leaders.
func (s *leaders[T, F]) beats(v *T, x F, i int) bool {
	order := s.rule.sign * cmp.Compare(x, s.fields[i])
	for j := 0; order == 0 && j < len(s.rule.ties); j++ {
		order = s.rule.ties[j](*v, s.records[i])
	}
	return order < 0
}

func (s *leaders[T, F]) Add(_ []event.Index, in []T) {
	for i := range in {
		s.offer(&in[i])
	}
}

func (s *leaders[T, F]) Reset() {
	clear(s.records)
	clear(s.fields)
	s.records, s.fields = s.records[:0], s.fields[:0]
}

func defineBest[T any, F cmp.Ordered](name string, r *ranking[T, F]) Func[T, T] {
	none, hasNaN := nan.Value[T]()
	fresh := func() *bestTally[T, F] {
		return &bestTally[T, F]{leaders: leaders[T, F]{rule: r}, none: &none, hasNaN: hasNaN}
	}
	return Func[T, T]{def: Definition[T, T]{
		Name: name, Err: r.check(), Missing: r.missing,
		New:     func() Stepper[T, T] { return fresh() },
		Reducer: func() Reducer[T, T] { return fresh() },
	}}
}

type bestTally[T any, F cmp.Ordered] struct {
	leaders[T, F] `checkpoint:"leaders"`
	none          *T   `checkpoint:"-"`
	hasNaN        bool `checkpoint:"-"`
}

func (s *bestTally[T, F]) Step(_ event.Index, v T) T {
	switch counts, _ := s.offer(&v); {
	case counts:
		return s.records[0]
	case s.hasNaN:
		return *s.none
	}
	return v
}

func (s *bestTally[T, F]) Run(_ []event.Index, in, out []T) { stepEach(s, nil, in, out) }

func (s *bestTally[T, F]) Result() T {
	if len(s.records) == 0 {
		return *s.none
	}
	return s.records[0]
}

func (s *bestTally[T, F]) Merge(later Merger[T, T]) bool {
	other, ok := later.(*bestTally[T, F])
	if ok {
		s.Add(nil, other.records)
	}
	return ok
}

func defineLeaders[T any, F cmp.Ordered](name string, r *ranking[T, F]) Func[T, []T] {
	fresh := func() *leaderTally[T, F] { return &leaderTally[T, F]{leaders: leaders[T, F]{rule: r}} }
	return Func[T, []T]{def: Definition[T, []T]{
		Name: fmt.Sprintf("%s(%d)", name, r.n), Err: r.check(), Missing: r.missing,
		New:     func() Stepper[T, []T] { return fresh() },
		Reducer: func() Reducer[T, []T] { return fresh() },
	}}
}

type leaderTally[T any, F cmp.Ordered] struct {
	leaders[T, F] `checkpoint:"leaders"`
	shown         []T `checkpoint:"-,scratch"` // the output of the last step
}

func (s *leaderTally[T, F]) Step(_ event.Index, v T) []T {
	counts, leads := s.offer(&v)
	if !counts {
		return nil
	}
	if leads || s.shown == nil {
		s.shown = slices.Clip(s.Result())
	}
	return s.shown
}

func (s *leaderTally[T, F]) Run(_ []event.Index, in []T, out [][]T) { stepEach(s, nil, in, out) }

func (s *leaderTally[T, F]) Result() []T { return append([]T(nil), s.records...) }

func (s *leaderTally[T, F]) Merge(later Merger[T, []T]) bool {
	other, ok := later.(*leaderTally[T, F])
	if ok {
		s.Add(nil, other.records)
	}
	return ok
}
