package window

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/slide"
)

// RollingSum gives the sum of the window.
//
//	Σx
//
// It ignores NaN and costs amortised O(1) a sample.
func RollingSum[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return rollingSums("RollingSum", size, opts, false)
}

// RollingMean gives the mean of the window, the simple moving average.
//
//	Σx / n
//
// It ignores NaN and costs amortised O(1) a sample.
func RollingMean[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return rollingSums("RollingMean", size, opts, true)
}

func rollingSums[S event.Span](name string, size S, opts []Option, mean bool) Func[float64, float64] {
	return rollingDefine(rollingSpec{name: name}, size, opts, func(s slide.Shape) func() slide.State[float64, float64] { return slide.Sums(s, mean) })
}

// RollingRms gives the root mean square of the window.
//
//	√(Σx² / n)
//
// It ignores NaN and costs amortised O(1) a sample.
func RollingRms[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return rollingKernel(rollingSpec{name: "RollingRms"}, size, opts, slide.Rms{})
}

// RollingVar gives the sample variance of the window.
//
//	Σ(x - mean)² / (n - 1)
//
// That is NaN for one sample, and exactly 0 for a constant window.
// It ignores NaN and costs amortised O(1) a sample.
func RollingVar[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return rollingKernel(rollingSpec{name: "RollingVar", needs: 2}, size, opts, slide.Var{})
}

// RollingStd gives the sample standard deviation of the window.
//
//	√(Σ(x - mean)² / (n - 1))
//
// That is NaN for one sample, and exactly 0 for a constant window.
// It ignores NaN and costs amortised O(1) a sample.
func RollingStd[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return rollingKernel(rollingSpec{name: "RollingStd", needs: 2}, size, opts, slide.Std{})
}

// RollingZscore gives the newest sample's distance from the window's mean, in
// sample standard deviations.
//
//	(x - mean) / std
//
// That is NaN for a constant window.
// It ignores NaN and costs amortised O(1) a sample.
func RollingZscore[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return rollingKernel(rollingSpec{name: "RollingZscore", needs: 2}, size, opts, slide.Zscore{})
}

// RollingSkew gives the skewness of the window, corrected for bias as in
// pandas. With mₖ = Σ(x - mean)ᵏ / n:
//
//	√(n(n - 1)) / (n - 2) · m₃ / √m₂³
//
// That is NaN for fewer than three samples, and for a constant window.
// It ignores NaN and costs amortised O(1) a sample.
func RollingSkew[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return rollingKernel(rollingSpec{name: "RollingSkew", needs: 3}, size, opts, slide.Skew{})
}

// RollingKurt gives the excess kurtosis of the window, corrected for bias as in
// pandas. With mₖ = Σ(x - mean)ᵏ / n:
//
//	(n - 1) / ((n - 2)(n - 3)) · ((n + 1) m₄ / m₂² - 3(n - 1))
//
// That is NaN for fewer than four samples, and for a constant window.
// It ignores NaN and costs amortised O(1) a sample.
func RollingKurt[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return rollingKernel(rollingSpec{name: "RollingKurt", needs: 4}, size, opts, slide.Kurt{})
}
