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
	return defineEwPair("EwCov", decay, asCov)
}

// EwCorr is the exponentially weighted correlation of A and B. It is NaN while
// either is constant.
//
//	corr = cov(a, b) / (std(a)·std(b))
func EwCorr(decay Decay) Func[event.Pair[float64, float64], float64] {
	return defineEwPair("EwCorr", decay, asCorr)
}

// EwBeta is the exponentially weighted slope of A against B. It is NaN while B
// is constant.
//
//	beta = cov(a, b) / var(b)
func EwBeta(decay Decay) Func[event.Pair[float64, float64], float64] {
	return defineEwPair("EwBeta", decay, asBeta)
}

// pairForm says what a function makes of the moments of pairs.
type pairForm uint8

const (
	asCov pairForm = iota
	asCorr
	asBeta
	asAlpha
	asHedged
)

func defineEwPair(name string, d Decay, form pairForm) Func[event.Pair[float64, float64], float64] {
	return defineDecaying(name, d, 1, func(w weights) Stepper[event.Pair[float64, float64], float64] {
		return &ewPair{weights: w, form: form}
	})
}

type ewPair struct {
	opaque.State `checkpoint:"-"`
	weights      weights   `checkpoint:"weights"`
	a            ewMoments `checkpoint:"a"`
	b            ewMoments `checkpoint:"b"`
	ab           float64   `checkpoint:"ab"`
	form         pairForm  `checkpoint:"-"`
}

func (s *ewPair) Step(at event.Index, v event.Pair[float64, float64]) float64 {
	if eitherIsNaN(v) {
		return math.NaN()
	}
	w := &s.weights
	keep := w.add(at)
	da, db := s.a.add(w, v.A, keep), s.b.add(w, v.B, keep)
	s.ab = w.accrue(s.ab, da, db, keep)
	ab := s.products()
	switch s.form {
	case asCov:
		return scale.Finite(w.unbiased(ab))
	case asCorr:
		if !scale.Sound(s.a.squares) || !scale.Sound(s.b.squares) {
			return math.NaN()
		}
		return correlation(s.ab, s.a.squares, s.b.squares)
	}
	return s.form.ofSlope(scale.Ratio(ab, s.b.squares), s.a.mean, s.b.mean)
}

func correlation(ab, aa, bb float64) float64 {
	return min(max(ab/(math.Sqrt(aa)*math.Sqrt(bb)), -1), 1)
}

// ofSlope returns the result of a form that is made from the slope.
func (f pairForm) ofSlope(slope float64, a, b nearMean) float64 {
	switch f {
	case asAlpha:
		return (a.latest + a.offset) - float64(slope*(b.latest+b.offset))
	case asHedged:
		return a.latest - float64(slope*b.latest)
	}
	return slope
}

func (s *ewPair) Run(at []event.Index, in []event.Pair[float64, float64], out []float64) {
	runSettling(s, &s.weights, at, in, out)
}

func (s *ewPair) settled(keep float64, in []event.Pair[float64, float64], out []float64) (i int) {
	a, b, aa, bb, ab := s.a.mean, s.b.mean, s.a.squares, s.b.squares, s.ab
	if s.a.faint || s.b.faint || !ordinary(aa) || !ordinary(bb) || !ordinary(ab) {
		return 0
	}
	form, w := s.form, &s.weights
	out = out[:len(in)]
	for ; i < len(in); i++ {
		nextA, da := a.after(in[i].A, keep)
		nextB, db := b.after(in[i].B, keep)
		nextAA, nextBB := float64(aa*w.retained)+float64(da*da*keep), float64(bb*w.retained)+float64(db*db*keep)
		nextAB := float64(ab*w.retained) + float64(da*db*keep)
		if !scale.Sound(nextAA) || !scale.Sound(nextBB) || !ordinary(nextAB) || !ordinary(nextA.offset) || !ordinary(nextB.offset) {
			break
		}
		a, b, aa, bb, ab = nextA, nextB, nextAA, nextBB, nextAB
		switch form {
		case asCov:
			out[i] = scale.Finite(w.unbiased(ab))
		case asCorr:
			out[i] = correlation(ab, aa, bb)
		default:
			out[i] = form.ofSlope(scale.Finite(ab/bb), a, b)
		}
	}
	s.a.mean, s.b.mean, s.a.squares, s.b.squares, s.ab = a, b, aa, bb, ab
	return i
}

// products returns the weighted sum of products about the means, or NaN if the
// scale of the samples has left it too few digits.
func (s *ewPair) products() float64 {
	if (s.a.faint || s.b.faint) && math.Abs(s.ab) < scale.Least {
		return math.NaN()
	}
	return s.ab
}
