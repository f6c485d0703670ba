package window

import (
	"math"

	"github.com/braid/braid/event"
)

// ExpandingVar is the sample variance of all the samples so far.
//
//	var = Σ(x − mean)² / (n − 1)
func ExpandingVar() Func[float64, float64] {
	return defineShape("ExpandingVar()", 1, (*shape).variance)
}

// ExpandingStd is the square root of [ExpandingVar].
func ExpandingStd() Func[float64, float64] {
	return defineShape("ExpandingStd()", 1, func(s *shape) float64 { return math.Sqrt(s.variance()) })
}

// ExpandingSkew is the bias-corrected skewness of all the samples so far. It is
// NaN while they are all equal.
//
//	skew = n / ((n−1)(n−2)) · Σ((x − mean)/std)³
func ExpandingSkew() Func[float64, float64] {
	return defineShape("ExpandingSkew()", 2, func(s *shape) float64 {
		n, v := s.n, s.variance()
		return n / ((n - 1) * (n - 2)) * (s.m3 / v / math.Sqrt(v))
	})
}

// ExpandingKurt is the bias-corrected excess kurtosis of all the samples so
// far. It is NaN while they are all equal.
//
//	kurt = (n(n+1)/(n−1) · Σ((x − mean)/std)⁴ − 3(n−1)²) / ((n−2)(n−3))
func ExpandingKurt() Func[float64, float64] {
	return defineShape("ExpandingKurt()", 3, func(s *shape) float64 {
		n, v := s.n, s.variance()
		return (float64(n*(n+1)/(n-1)*(s.m4/v/v)) - float64(3*(n-1)*(n-1))) / ((n - 2) * (n - 3))
	})
}

func defineShape(name string, warmup int, result func(*shape) float64) Func[float64, float64] {
	return Define(Definition[float64, float64]{
		Name:   name,
		Warmup: warmup,
		New:    func() Stepper[float64, float64] { return &shape{warmup: float64(warmup), result: result} },
	})
}

// shape holds the sums of the powers of the samples' distances from their mean.
type shape struct {
	mean          nearMean
	n, m2, m3, m4 float64
	warmup        float64
	result        func(*shape) float64
}

func (s *shape) Step(_ event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	before, n := s.n, s.n+1
	d := s.mean.move(x, before/n)
	shift := d / n // how far the mean moved
	grown := float64(d * shift * before)
	s.m4 += float64(grown*shift*shift*(float64(n*(n-3))+3)) + float64(6*shift*shift*s.m2) - float64(4*shift*s.m3)
	s.m3 += float64(grown*shift*(n-2)) - float64(3*shift*s.m2)
	s.m2 += grown
	s.n = n
	if n <= s.warmup {
		return math.NaN()
	}
	return s.result(s)
}

func (s *shape) variance() float64 { return s.m2 / (s.n - 1) }
