package filter

import (
	"math"

	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// SuperSmoother is Ehlers' low-pass filter, which removes the waves that are
// shorter than the period with little delay. A period is a number of samples above
// 2, here and in [Decycler] and [Roofing].
//
//	θ = √2·π/period,  r = e^−θ
//	y = (1 − 2r·cos θ + r²)·(x + x′)/2 + 2r·cos θ·y′ − r²·y″
func SuperSmoother(period float64, opts ...window.Option) window.Func[float64, float64] {
	return defineCascade(withPeriod(define.Named("SuperSmoother", period), period), opts, superSmoother(period))
}

func superSmoother(period float64) section {
	theta := math.Sqrt2 * math.Pi / period
	r := math.Exp(-theta)
	a1, a2 := float64(-2*r*math.Cos(theta)), float64(r*r)
	gain := (1 + a1 + a2) / 2
	return section{b0: gain, b1: gain, a1: a1, a2: a2, level: 1}
}

// Decycler is Ehlers' trend: the samples without the waves that are shorter than
// the period.
//
//	α = (cos ω + sin ω − 1) / cos ω,  at ω = 2π/period
//	y = α·(x + x′)/2 + (1 − α)·y′
func Decycler(period float64, opts ...window.Option) window.Func[float64, float64] {
	alpha := alphaAt(2 * math.Pi / period)
	trend := section{b0: alpha / 2, b1: alpha / 2, a1: alpha - 1, level: 1}
	return defineCascade(withPeriod(define.Named("Decycler", period), period), opts, trend)
}

// alphaAt is the α of [Decycler], in a form that is not 0/0 at a period of 4.
func alphaAt(omega float64) float64 {
	t := math.Tan(omega / 2)
	return 2 * t / (1 + t)
}

// Roofing is Ehlers' band-pass filter, which keeps the waves that are shorter than
// the period high and longer than the period low. It is this, with the α of
// [Decycler] at ω = 0.707·2π/high, and then SuperSmoother(low):
//
//	y = (1 − α/2)²·(x − 2x′ + x″) + 2(1 − α)·y′ − (1 − α)²·y″
func Roofing(high, low float64, opts ...window.Option) window.Func[float64, float64] {
	c := withPeriod(withPeriod(define.Named("Roofing", high, low), high), low).
		Require(high > low, "the period high must be longer than the period low")
	alpha := alphaAt(0.707 * 2 * math.Pi / high)
	root := 1 - float64(alpha/2)
	gain, pole := root*root, 1-alpha
	waves := section{b0: gain, b1: -2 * gain, b2: gain, a1: -2 * pole, a2: pole * pole, level: 0}
	return defineCascade(c, opts, waves, superSmoother(low))
}

func withPeriod(c define.Call, period float64) define.Call {
	return c.Require(period > 2 && !math.IsInf(period, 0), "a period must be finite and above 2")
}
