package window

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/slide"
)

// RollingSum gives the sum of the window.
//
//	Σx
//
// It ignores NaN and costs amortised O(1) a sample.
func RollingSum[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return rollingSums("RollingSum", offset.Of(size), opts, false)
}

// RollingMean gives the mean of the window, the simple moving average.
//
//	Σx / n
//
// It ignores NaN and costs amortised O(1) a sample.
func RollingMean[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return rollingSums("RollingMean", offset.Of(size), opts, true)
}

//go:noinline
func rollingSums(name string, size offset.Span, opts []Option, mean bool) Func[float64, float64] {
	return rollingDefine(slide.Rules{Name: name}, size, opts, func(s slide.Shape) func() slide.State[float64, float64] { return slide.Sums(s, mean) })
}

// RollingRms gives the root mean square of the window.
//
//	√(Σx² / n)
//
// It ignores NaN and costs amortised O(1) a sample.
func RollingRms[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return defineRollingRms(offset.Of(size), opts)
}

//go:noinline
func defineRollingRms(size offset.Span, opts []Option) Func[float64, float64] {
	return rollingKernel(slide.Rules{Name: "RollingRms"}, size, opts, slide.Rms{})
}

// RollingVar gives the sample variance of the window.
//
//	Σ(x - mean)² / (n - 1)
//
// That is NaN for one sample, and exactly 0 for a constant window.
// It ignores NaN and costs amortised O(1) a sample.
func RollingVar[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return defineRollingVar(offset.Of(size), opts)
}

//go:noinline
func defineRollingVar(size offset.Span, opts []Option) Func[float64, float64] {
	return rollingKernel(slide.Rules{Name: "RollingVar", Needs: 2}, size, opts, slide.Var{})
}

// RollingStd gives the sample standard deviation of the window.
//
//	√(Σ(x - mean)² / (n - 1))
//
// That is NaN for one sample, and exactly 0 for a constant window.
// It ignores NaN and costs amortised O(1) a sample.
func RollingStd[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return defineRollingStd(offset.Of(size), opts)
}

//go:noinline
func defineRollingStd(size offset.Span, opts []Option) Func[float64, float64] {
	return rollingKernel(slide.Rules{Name: "RollingStd", Needs: 2}, size, opts, slide.Std{})
}

// RollingZscore gives the newest sample's distance from the window's mean, in
// sample standard deviations.
//
//	(x - mean) / std
//
// That is NaN for a constant window.
// It ignores NaN and costs amortised O(1) a sample.
func RollingZscore[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return defineRollingZscore(offset.Of(size), opts)
}

//go:noinline
func defineRollingZscore(size offset.Span, opts []Option) Func[float64, float64] {
	return rollingKernel(slide.Rules{Name: "RollingZscore", Needs: 2}, size, opts, slide.Zscore{})
}

// RollingSkew gives the skewness of the window, corrected for bias as in
// pandas. With mₖ = Σ(x - mean)ᵏ / n:
//
//	√(n(n - 1)) / (n - 2) · m₃ / √m₂³
//
// That is NaN for fewer than three samples, and for a constant window.
// It ignores NaN and costs amortised O(1) a sample.
func RollingSkew[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return defineRollingSkew(offset.Of(size), opts)
}

//go:noinline
func defineRollingSkew(size offset.Span, opts []Option) Func[float64, float64] {
	return rollingKernel(slide.Rules{Name: "RollingSkew", Needs: 3}, size, opts, slide.Skew{})
}

// RollingKurt gives the excess kurtosis of the window, corrected for bias as in
// pandas. With mₖ = Σ(x - mean)ᵏ / n:
//
//	(n - 1) / ((n - 2)(n - 3)) · ((n + 1) m₄ / m₂² - 3(n - 1))
//
// That is NaN for fewer than four samples, and for a constant window.
// It ignores NaN and costs amortised O(1) a sample.
func RollingKurt[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return defineRollingKurt(offset.Of(size), opts)
}

//go:noinline
func defineRollingKurt(size offset.Span, opts []Option) Func[float64, float64] {
	return rollingKernel(slide.Rules{Name: "RollingKurt", Needs: 4}, size, opts, slide.Kurt{})
}
