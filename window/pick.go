package window

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/functions/opaque"
)

// First is the first sample that is not NaN. A struct, pair or row counts as NaN
// only if it holds nothing else, so one with a missing field is a sample. A row of
// NaNs stands for itself in the output.
func First[T any]() Func[T, T] { return definePick[T]("First()", true) }

// Last is the latest sample, so as a reducer it gives a bar's last sample that
// is not NaN. It treats NaN as [First] does.
func Last[T any]() Func[T, T] { return definePick[T]("Last()", false) }

func definePick[T any](name string, first bool) Func[T, T] {
	rule := &pickRule[T]{first: first, missing: nan.Blank[T](), width: nan.Width[T]()}
	rule.nan, rule.hasNaN = nan.Value[T]()
	return Func[T, T]{def: Definition[T, T]{
		Name:    name,
		Missing: rule.missing,
		New:     func() Stepper[T, T] { return &pickTally[T]{rule: rule, kept: rule.nan} },
		Reducer: func() Reducer[T, T] { return &pickTally[T]{rule: rule, kept: rule.nan} },
	}}
}

// pickRule is what all the states of one First or Last share.
type pickRule[T any] struct {
	missing       func(T) bool
	nan           T
	width         int // nan.Width of T
	first, hasNaN bool
}

// blank returns the output for a sample that is NaN.
func (r *pickRule[T]) blank(v T) T {
	if r.hasNaN {
		return r.nan
	}
	return v
}

type pickTally[T any] struct {
	opaque.State `checkpoint:"-"`
	rule         *pickRule[T] `checkpoint:"-"`
	kept         T            `checkpoint:"kept"`
	found        bool         `checkpoint:"found"`
}

func (s *pickTally[T]) Step(_ event.Index, v T) T {
	if s.rule.missing(v) {
		return s.rule.blank(v)
	}
	if !s.found || !s.rule.first {
		s.kept, s.found = v, true
	}
	return s.kept
}

func (s *pickTally[T]) Run(_ []event.Index, in, out []T) {
	inPieces(nil, len(in), func(_ []event.Index, from, to int) {
		in, out := in[from:to], out[from:to]
		switch {
		case s.rule.width == 0 || nan.Any(nan.Floats(in, s.rule.width)):
			stepEach(s, nil, in, out)
		case s.rule.first:
			out[0] = s.Step(0, in[0])
			for n := 1; n < len(out); n *= 2 {
				copy(out[n:], out[:n])
			}
		default:
			copy(out, in)
			s.Step(0, in[len(in)-1])
		}
	})
}

func (s *pickTally[T]) Add(_ []event.Index, in []T) {
	if len(in) == 0 || s.found && s.rule.first {
		return
	}
	for i := range in {
		if !s.rule.first {
			i = len(in) - 1 - i
		}
		if !s.rule.missing(in[i]) {
			s.kept, s.found = in[i], true
			return
		}
	}
	if !s.found {
		s.kept = s.rule.blank(in[len(in)-1])
	}
}

func (s *pickTally[T]) Result() T { return s.kept }
func (s *pickTally[T]) Reset()    { s.kept, s.found = s.rule.nan, false }

// Count is the number of samples so far that are not NaN. A bar of only NaN
// counts 0. It treats NaN as [First] does; [Size] counts every sample.
func Count[T any]() Func[T, float64] {
	missing, mayMiss := nan.Blank[T](), nan.MayBeBlank[T]()
	return Func[T, float64]{def: Definition[T, float64]{
		Name:    "Count()",
		Missing: missing,
		New:     func() Stepper[T, float64] { return &countTally[T]{missing: missing, mayMiss: mayMiss} },
		Reducer: func() Reducer[T, float64] { return &countTally[T]{missing: missing, mayMiss: mayMiss} },
	}}
}

type countTally[T any] struct {
	opaque.State `checkpoint:"-"`
	missing      func(T) bool `checkpoint:"-"`
	mayMiss      bool         `checkpoint:"-"`
	n            int64        `checkpoint:"n"`
}

func (s *countTally[T]) Step(_ event.Index, v T) float64 {
	if s.missing(v) {
		return math.NaN()
	}
	s.n++
	return s.Result()
}

func (s *countTally[T]) Run(_ []event.Index, in []T, out []float64) {
	floats, ok := any(in).([]float64)
	if !ok {
		stepEach(s, nil, in, out)
		return
	}
	n := float64(s.n)
	for i, x := range floats {
		if !math.IsNaN(x) {
			n++
			x = n
		}
		out[i] = x
	}
	s.n = int64(n)
}

func (s *countTally[T]) Add(_ []event.Index, in []T) {
	n := len(in)
	if floats, ok := any(in).([]float64); ok {
		for _, x := range floats {
			if math.IsNaN(x) {
				n--
			}
		}
	} else if s.mayMiss {
		for i := range in {
			if s.missing(in[i]) {
				n--
			}
		}
	}
	s.n += int64(n)
}

func (s *countTally[T]) Result() float64 { return float64(s.n) }
func (s *countTally[T]) Reset()          { s.n = 0 }
