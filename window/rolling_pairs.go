package window

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/slide"
)

// RollingCov gives the sample covariance of the window's pairs.
//
//	Σ(A - mean A)(B - mean B) / (n - 1)
//
// That is NaN for one sample.
// It ignores a pair with a NaN in it and costs amortised O(1) a sample.
func RollingCov[S event.Span](size S, opts ...Option) Func[event.Pair[float64, float64], float64] {
	return defineRollingCov(offset.Of(size), opts)
}

//go:noinline
func defineRollingCov(size offset.Span, opts []Option) Func[event.Pair[float64, float64], float64] {
	return rollingKernel(slide.Rules{Name: "RollingCov", Needs: 2}, size, opts, slide.Cov{})
}

// RollingCorr gives Pearson's correlation of the window's pairs, from -1 to 1.
//
//	cov(A, B) / (std A · std B)
//
// That is NaN while either side is constant.
// It ignores a pair with a NaN in it and costs amortised O(1) a sample.
func RollingCorr[S event.Span](size S, opts ...Option) Func[event.Pair[float64, float64], float64] {
	return defineRollingCorr(offset.Of(size), opts)
}

//go:noinline
func defineRollingCorr(size offset.Span, opts []Option) Func[event.Pair[float64, float64], float64] {
	return rollingKernel(slide.Rules{Name: "RollingCorr", Needs: 2}, size, opts, slide.Corr{})
}

// RollingBeta gives the slope of the least-squares line that predicts A from B.
//
//	cov(A, B) / var B
//
// That is NaN while B is constant.
// It ignores a pair with a NaN in it and costs amortised O(1) a sample.
func RollingBeta[S event.Span](size S, opts ...Option) Func[event.Pair[float64, float64], float64] {
	return defineRollingBeta(offset.Of(size), opts)
}

//go:noinline
func defineRollingBeta(size offset.Span, opts []Option) Func[event.Pair[float64, float64], float64] {
	return rollingKernel(slide.Rules{Name: "RollingBeta", Needs: 2}, size, opts, slide.Beta{})
}

// RollingAlpha gives the intercept of the line whose slope is [RollingBeta].
//
//	mean A - beta · mean B
//
// That is NaN while B is constant.
// It ignores a pair with a NaN in it and costs amortised O(1) a sample.
func RollingAlpha[S event.Span](size S, opts ...Option) Func[event.Pair[float64, float64], float64] {
	return defineRollingAlpha(offset.Of(size), opts)
}

//go:noinline
func defineRollingAlpha(size offset.Span, opts []Option) Func[event.Pair[float64, float64], float64] {
	return rollingKernel(slide.Rules{Name: "RollingAlpha", Needs: 2}, size, opts, slide.Alpha{})
}
