package window

import (
	"math"

	"github.com/braid/braid/event"
)

// EwMean is the exponentially weighted mean.
//
//	mean = Σw·x / Σw
func EwMean(decay Decay) Func[float64, float64] {
	return defineDecaying("EwMean", decay, 0, func(w weights) Stepper[float64, float64] { return &ewMean{weights: w} })
}

type ewMean struct {
	weights weights
	mean    nearMean
}

func (s *ewMean) Step(at event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	s.mean.move(x, s.weights.add(at))
	return s.mean.value()
}

// EwRms is the exponentially weighted root mean square.
//
//	rms = √(Σw·x² / Σw)
func EwRms(decay Decay) Func[float64, float64] {
	return defineDecaying("EwRms", decay, 0, func(w weights) Stepper[float64, float64] { return &ewRms{ewMean{weights: w}} })
}

type ewRms struct{ squares ewMean }

func (s *ewRms) Step(at event.Index, x float64) float64 {
	// Rounding can leave a mean that has decayed to almost nothing below 0.
	return math.Sqrt(max(s.squares.Step(at, float64(x*x)), 0))
}

// EwVar is the exponentially weighted sample variance.
//
//	var = Σw·(x − mean)² / (Σw − Σw²/Σw)
func EwVar(decay Decay) Func[float64, float64] {
	return defineEwSpread("EwVar", decay, (*ewSpread).variance)
}

// EwStd is the square root of [EwVar].
func EwStd(decay Decay) Func[float64, float64] {
	return defineEwSpread("EwStd", decay, (*ewSpread).std)
}

// EwZscore is the newest sample's distance from [EwMean] in units of [EwStd],
// both of which include it. It is NaN while the samples are all equal.
func EwZscore(decay Decay) Func[float64, float64] {
	return defineEwSpread("EwZscore", decay, func(s *ewSpread) float64 { return ratioOrNaN(0-s.mean.offset, s.std()) })
}

func defineEwSpread(name string, d Decay, result func(*ewSpread) float64) Func[float64, float64] {
	return defineDecaying(name, d, 1, func(w weights) Stepper[float64, float64] { return &ewSpread{weights: w, result: result} })
}

type ewSpread struct {
	weights weights
	mean    nearMean
	xx      float64
	result  func(*ewSpread) float64
}

func (s *ewSpread) Step(at event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	keep := s.weights.add(at)
	d := s.mean.move(x, keep)
	s.xx = s.weights.accrue(s.xx, d, d, keep)
	return s.result(s)
}

func (s *ewSpread) variance() float64 { return s.weights.unbiased(s.xx) }
func (s *ewSpread) std() float64      { return math.Sqrt(s.variance()) }

// EwCov is the exponentially weighted sample covariance of A and B.
//
//	cov = Σw·(a − mean a)(b − mean b) / (Σw − Σw²/Σw)
func EwCov(decay Decay) Func[event.Pair[float64, float64], float64] {
	return defineEwPair("EwCov", decay, func(s *ewPair) float64 { return s.weights.unbiased(s.ab) })
}

// EwCorr is the exponentially weighted correlation of A and B. It is NaN while
// either is constant.
//
//	corr = cov(a, b) / (std(a)·std(b))
func EwCorr(decay Decay) Func[event.Pair[float64, float64], float64] {
	return defineEwPair("EwCorr", decay, func(s *ewPair) float64 {
		return min(max(ratioOrNaN(s.ab, math.Sqrt(s.aa)*math.Sqrt(s.bb)), -1), 1)
	})
}

// EwBeta is the exponentially weighted slope of A against B. It is NaN while B
// is constant.
//
//	beta = cov(a, b) / var(b)
func EwBeta(decay Decay) Func[event.Pair[float64, float64], float64] {
	return defineEwPair("EwBeta", decay, func(s *ewPair) float64 { return ratioOrNaN(s.ab, s.bb) })
}

func defineEwPair(name string, d Decay, result func(*ewPair) float64) Func[event.Pair[float64, float64], float64] {
	return defineDecaying(name, d, 1, func(w weights) Stepper[event.Pair[float64, float64], float64] {
		return &ewPair{weights: w, result: result}
	})
}

type ewPair struct {
	weights    weights
	a, b       nearMean
	aa, ab, bb float64
	result     func(*ewPair) float64
}

func (s *ewPair) Step(at event.Index, v event.Pair[float64, float64]) float64 {
	if eitherIsNaN(v) {
		return math.NaN()
	}
	w := &s.weights
	keep := w.add(at)
	da, db := s.a.move(v.A, keep), s.b.move(v.B, keep)
	s.aa, s.ab, s.bb = w.accrue(s.aa, da, da, keep), w.accrue(s.ab, da, db, keep), w.accrue(s.bb, db, db, keep)
	return s.result(s)
}

func ratioOrNaN(x, y float64) float64 {
	if y == 0 {
		return math.NaN()
	}
	return x / y
}
