package window

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/opaque"
	"github.com/braid/braid/internal/functions/scale"
)

// EwCov is the exponentially weighted sample covariance of A and B.
//
//	cov = Σw·(a − mean a)(b − mean b) / (Σw − Σw²/Σw)
func EwCov(decay Decay) Func[event.Pair[float64, float64], float64] {
	return defineEwPair("EwCov", decay, func(s *ewPair) float64 { return scale.Finite(s.weights.unbiased(s.products())) })
}

// EwCorr is the exponentially weighted correlation of A and B. It is NaN while
// either is constant.
//
//	corr = cov(a, b) / (std(a)·std(b))
func EwCorr(decay Decay) Func[event.Pair[float64, float64], float64] {
	return defineEwPair("EwCorr", decay, func(s *ewPair) float64 {
		if !scale.Sound(s.a.squares) || !scale.Sound(s.b.squares) {
			return math.NaN()
		}
		return min(max(s.ab/(math.Sqrt(s.a.squares)*math.Sqrt(s.b.squares)), -1), 1)
	})
}

// EwBeta is the exponentially weighted slope of A against B. It is NaN while B
// is constant.
//
//	beta = cov(a, b) / var(b)
func EwBeta(decay Decay) Func[event.Pair[float64, float64], float64] {
	return defineEwPair("EwBeta", decay, func(s *ewPair) float64 { return scale.Ratio(s.products(), s.b.squares) })
}

func defineEwPair(name string, d Decay, result func(*ewPair) float64) Func[event.Pair[float64, float64], float64] {
	return defineDecaying(name, d, 1, func(w weights) Stepper[event.Pair[float64, float64], float64] {
		return &ewPair{weights: w, result: result}
	})
}

type ewPair struct {
	opaque.State `checkpoint:"-"`
	weights      weights               `checkpoint:"weights"`
	a            ewMoments             `checkpoint:"a"`
	b            ewMoments             `checkpoint:"b"`
	ab           float64               `checkpoint:"ab"`
	result       func(*ewPair) float64 `checkpoint:"-"`
}

func (s *ewPair) Step(at event.Index, v event.Pair[float64, float64]) float64 {
	if eitherIsNaN(v) {
		return math.NaN()
	}
	w := &s.weights
	keep := w.add(at)
	da, db := s.a.add(w, v.A, keep), s.b.add(w, v.B, keep)
	s.ab = w.accrue(s.ab, da, db, keep)
	return s.result(s)
}

func (s *ewPair) Run(at []event.Index, in []event.Pair[float64, float64], out []float64) {
	stepEach(s, at, in, out)
}

// products returns the weighted sum of products about the means, or NaN if the
// scale of the samples has left it too few digits.
func (s *ewPair) products() float64 {
	if (s.a.faint || s.b.faint) && math.Abs(s.ab) < scale.Least {
		return math.NaN()
	}
	return s.ab
}
