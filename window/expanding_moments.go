package window

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/column"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/opaque"
	"github.com/braid/braid/internal/functions/scale"
)

// ExpandingVar is the sample variance of all the samples so far.
//
//	var = Σ(x − mean)² / (n − 1)
func ExpandingVar() Func[float64, float64] { return defineSpread("ExpandingVar()", asVariance) }

// ExpandingStd is the square root of [ExpandingVar].
func ExpandingStd() Func[float64, float64] { return defineSpread("ExpandingStd()", asStd) }

func defineSpread(name string, form spreadForm) Func[float64, float64] {
	result := func(s *shape) float64 { return form.of(s.variance(), 0) }
	return Define(Definition[float64, float64]{
		Name:    name,
		Warmup:  1,
		New:     func() Stepper[float64, float64] { return &spread{shape{warmup: 1, result: result}, form} },
		Reducer: shapeReducers(1, result),
	})
}

// spread is a shape with a faster loop for its variance.
type spread struct {
	shape `checkpoint:"shape"`
	form  spreadForm `checkpoint:"-"`
}

func (s *spread) Run(_ []event.Index, in, out []float64) {
	out = out[:len(in)]
	for i := 0; i < len(in); i++ {
		// This loop leaves to Step the last sample of a piece, and any that needs care.
		mean, before, m2, from := s.mean, s.n, s.m2, i
		for end := min(i+formula.Longest, len(in)-1); i < end; i++ {
			n := before + 1
			next, d := mean.after(in[i], before/n)
			sum := m2 - float64(next.offset*d)
			variance := sum / before
			if !scale.Sound(variance) || !ordinary(next.offset) {
				break
			}
			mean, before, m2, out[i] = next, n, sum, variance
		}
		if s.form == asStd {
			column.Roots(out[from:i])
		}
		s.mean, s.n, s.m2 = mean, before, m2
		out[i] = s.Step(0, in[i])
	}
}

// ExpandingSkew is the bias-corrected skewness of all the samples so far. It is
// NaN while they are all equal.
//
//	skew = n / ((n−1)(n−2)) · Σ((x − mean)/std)³
func ExpandingSkew() Func[float64, float64] {
	return defineShape("ExpandingSkew()", 2, func(s *shape) float64 {
		n, v := s.n, s.variance()
		if !scale.Sound(v * math.Sqrt(v)) {
			return math.NaN()
		}
		return scale.Finite(n / ((n - 1) * (n - 2)) * (s.m3 / v / math.Sqrt(v)))
	})
}

// ExpandingKurt is the bias-corrected excess kurtosis of all the samples so
// far. It is NaN while they are all equal.
//
//	kurt = (n(n+1)/(n−1) · Σ((x − mean)/std)⁴ − 3(n−1)²) / ((n−2)(n−3))
func ExpandingKurt() Func[float64, float64] {
	return defineShape("ExpandingKurt()", 3, func(s *shape) float64 {
		n, v := s.n, s.variance()
		if !scale.Sound(v * v) {
			return math.NaN()
		}
		return scale.Finite((float64(n*(n+1)/(n-1)*(s.m4/v/v)) - float64(3*(n-1)*(n-1))) / ((n - 2) * (n - 3)))
	})
}

func defineShape(name string, warmup int, result func(*shape) float64) Func[float64, float64] {
	return Define(Definition[float64, float64]{
		Name:    name,
		Warmup:  warmup,
		New:     func() Stepper[float64, float64] { return &shape{warmup: float64(warmup), result: result} },
		Reducer: shapeReducers(warmup, result),
	})
}

// shape holds the sums of the powers of the samples' distances from their mean.
// It keeps m3 and m4 only for a result that needs more than two samples.
type shape struct {
	opaque.State `checkpoint:"-"`
	mean         nearMean             `checkpoint:"mean"`
	n            float64              `checkpoint:"n"`
	m2           float64              `checkpoint:"m2"`
	m3           float64              `checkpoint:"m3"`
	m4           float64              `checkpoint:"m4"`
	warmup       float64              `checkpoint:"-"`
	result       func(*shape) float64 `checkpoint:"-"`
}

func (s *shape) Step(_ event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	s.take(x)
	return s.current()
}

// take adds a sample that is not NaN.
func (s *shape) take(x float64) {
	before, n := s.n, s.n+1
	keep := before / n
	d := s.mean.move(x, keep)
	grown := float64(d * keep * d)
	if s.warmup > 1 {
		shift := d / n // how far the mean moved
		s.m4 += float64(grown*shift*shift*(float64(n*(n-3))+3)) + float64(6*shift*shift*s.m2) - float64(4*shift*s.m3)
		s.m3 += float64(grown*shift*(n-2)) - float64(3*shift*s.m2)
	}
	s.m2 += grown
	if s.m2 == 0 && d != 0 {
		s.m2 = math.SmallestNonzeroFloat64 // as in scale.Square
	}
	s.n = n
}

func (s *shape) current() float64 {
	if s.n <= s.warmup {
		return math.NaN()
	}
	return s.result(s)
}

func (s *shape) Run(_ []event.Index, in, out []float64) {
	for i, x := range in {
		out[i] = s.Step(0, x)
	}
}

func (s *shape) variance() float64 { return scale.Mean(s.m2/(s.n-1), s.m2) }
