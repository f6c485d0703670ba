package window

import (
	"errors"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/column"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/opaque"
)

// Lag is the sample n places back, and NaN for the first n. A NaN keeps its
// place, here and in [Diff], [Return] and [LogReturn].
func Lag(n int) Func[float64, float64] {
	return defineLookback("Lag", n, func(_, then float64) float64 { return then }, func(_, then, out []float64) { copy(out, then) })
}

// Diff is the change over n samples.
//
//	diff = x[t] − x[t−n]
func Diff(n int) Func[float64, float64] {
	return defineLookback("Diff", n, func(now, then float64) float64 { return now - then }, column.Subtract)
}

// Return is the relative change over n samples. A change from 0 is infinite.
//
//	return = x[t]/x[t−n] − 1
func Return(n int) Func[float64, float64] {
	return defineLookback("Return", n, column.Change, column.Changes)
}

// LogReturn is the change in the natural logarithm over n samples.
//
//	return = ln(x[t]/x[t−n])
func LogReturn(n int) Func[float64, float64] {
	return defineLookback("LogReturn", n, column.LogChange, column.LogChanges)
}

// comparison is the arithmetic of a function that looks back, for one sample and
// for many. out may be then.
type comparison struct {
	one  func(now, then float64) float64
	many func(now, then, out []float64)
}

func defineLookback(name string, n int, one func(now, then float64) float64, many func(now, then, out []float64)) Func[float64, float64] {
	compare := &comparison{one, many}
	d := Definition[float64, float64]{
		Name:   fmt.Sprintf("%s(%d)", name, n),
		Warmup: max(n, 0),
		New:    func() Stepper[float64, float64] { return &lookback{past: formula.NewLag(n), compare: compare} },
	}
	if n < 1 {
		d.Err = errors.New("the number of samples back must be at least 1")
	}
	return Define(d)
}

type lookback struct {
	opaque.State `checkpoint:"-"`
	past         formula.Lag `checkpoint:"past"`
	compare      *comparison `checkpoint:"-"`
}

func (s *lookback) Step(_ event.Index, x float64) float64 { return s.compare.one(x, s.past.Next(x)) }

func (s *lookback) Run(_ []event.Index, in, out []float64) {
	k := s.past.Recall(in, out)
	s.compare.many(in[:k], out[:k], out[:k])
	s.compare.many(in[k:], in[:len(in)-k], out[k:len(in)])
}
