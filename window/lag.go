package window

import (
	"errors"
	"fmt"
	"math"

	"github.com/braid/braid/event"
)

// Lag is the sample n places back, and NaN for the first n. A NaN keeps its
// place, here and in [Diff], [Return] and [LogReturn].
func Lag(n int) Func[float64, float64] {
	return defineLookback("Lag", n, func(_, then float64) float64 { return then })
}

// Diff is the change over n samples.
//
//	diff = x[t] − x[t−n]
func Diff(n int) Func[float64, float64] {
	return defineLookback("Diff", n, func(now, then float64) float64 { return now - then })
}

// Return is the relative change over n samples. A change from 0 is infinite.
//
//	return = x[t]/x[t−n] − 1
func Return(n int) Func[float64, float64] { return defineLookback("Return", n, relativeChange) }

// LogReturn is the change in the natural logarithm over n samples.
//
//	return = ln(x[t]/x[t−n])
func LogReturn(n int) Func[float64, float64] {
	return defineLookback("LogReturn", n, func(now, then float64) float64 {
		if r := relativeChange(now, then); math.Abs(r) < 0.5 {
			return math.Log1p(r)
		}
		return math.Log(now / then)
	})
}

// relativeChange subtracts before it divides, so a small move keeps its digits.
func relativeChange(now, then float64) float64 {
	if change := now - then; !math.IsInf(change, 0) {
		return change / then
	}
	return now/then - 1
}

func defineLookback(name string, n int, result func(now, then float64) float64) Func[float64, float64] {
	d := Definition[float64, float64]{
		Name:   fmt.Sprintf("%s(%d)", name, n),
		Warmup: max(n, 0),
		New:    func() Stepper[float64, float64] { return &lookback{n: n, result: result} },
	}
	if n < 1 {
		d.Err = errors.New("the number of samples back must be at least 1")
	}
	return Define(d)
}

// lookback is a ring of the last n samples.
type lookback struct {
	ring      []float64
	n, oldest int
	result    func(now, then float64) float64
}

func (s *lookback) Step(_ event.Index, x float64) float64 {
	if len(s.ring) < s.n {
		s.ring = append(s.ring, x)
		return math.NaN()
	}
	then := s.ring[s.oldest]
	s.ring[s.oldest] = x
	if s.oldest++; s.oldest == s.n {
		s.oldest = 0
	}
	return s.result(x, then)
}
