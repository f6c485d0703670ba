package window

import (
	"errors"
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/column"
	"github.com/braid/braid/internal/formula"
	"github.com/braid/braid/internal/opaque"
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
	return defineLookback("LogReturn", n, logChange, func(now, then, out []float64) {
		for i, x := range now {
			out[i] = logChange(x, then[i])
		}
	})
}

func logChange(now, then float64) float64 {
	switch r := column.Change(now, then); {
	case math.Abs(r) <= 1.0/32:
		// Most returns are this small. Eleven terms of the series leave an error far
		// below the last digit, and take a fifth of the time of Log1p.
		rr := float64(r * r)
		r4 := float64(rr * rr)
		low := float64(r*(1.0/3)) - 1.0/2 + float64(rr*(float64(r*(1.0/5))-1.0/4))
		middle := float64(r*(1.0/7)) - 1.0/6 + float64(rr*(float64(r*(1.0/9))-1.0/8))
		high := float64(r*(1.0/11)) - 1.0/10
		return r + float64(rr*(low+float64(r4*(middle+float64(r4*high)))))
	case math.Abs(r) < 0.5:
		return math.Log1p(r)
	}
	return math.Log(now / then)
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
	past         formula.Lag
	compare      *comparison `checkpoint:"-"`
}

func (s *lookback) Step(_ event.Index, x float64) float64 { return s.compare.one(x, s.past.Next(x)) }

func (s *lookback) Run(_ []event.Index, in, out []float64) {
	k := s.past.Recall(in, out)
	s.compare.many(in[:k], out[:k], out[:k])
	s.compare.many(in[k:], in[:len(in)-k], out[k:len(in)])
}
