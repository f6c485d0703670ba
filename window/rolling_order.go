package window

import (
	"errors"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/slide"
)

// RollingMedian gives the window's middle sample, or the mean of the middle
// two.
//
// It ignores NaN and costs O(log n) a sample.
func RollingMedian[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return rollingQuantile(slide.Rules{Name: "RollingMedian"}, offset.Of(size), opts, 0.5)
}

// RollingQuantile gives the window's quantile q, from 0 to 1. As in pandas, it
// interpolates linearly between the sorted samples, counted from 0, at
//
//	q · (n - 1)
//
// It ignores NaN and costs O(log n) a sample.
func RollingQuantile[S event.Span](size S, q float64, opts ...Option) Func[float64, float64] {
	return defineRollingQuantile(offset.Of(size), q, opts)
}

//go:noinline
func defineRollingQuantile(size offset.Span, q float64, opts []Option) Func[float64, float64] {
	rules := slide.Rules{Name: "RollingQuantile", Params: fmt.Sprintf(", %v", q)}
	if !(q >= 0 && q <= 1) {
		rules.Err = errors.New("the quantile must be from 0 to 1")
	}
	return rollingQuantile(rules, size, opts, q)
}

//go:noinline
func rollingQuantile(rules slide.Rules, size offset.Span, opts []Option, q float64) Func[float64, float64] {
	return rollingDefine(rules, size, opts, func(s slide.Shape) func() slide.State[float64, float64] { return slide.Quantiles(s, q) })
}

// RollingIqr gives the interquartile range of the window.
//
//	quantile(0.75) - quantile(0.25)
//
// It ignores NaN and costs O(log n) a sample.
func RollingIqr[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return rollingOrder(slide.Rules{Name: "RollingIqr"}, offset.Of(size), opts, slide.Iqr)
}

// RollingRank gives the newest sample's rank in the window, from 1 for the
// lowest to n for the highest. Equal samples share the mean of their ranks.
//
// It ignores NaN and costs O(log n) a sample.
func RollingRank[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return defineRollingRank(offset.Of(size), opts)
}

//go:noinline
func defineRollingRank(size offset.Span, opts []Option) Func[float64, float64] {
	return rollingDefine(slide.Rules{Name: "RollingRank"}, size, opts, slide.Ranks)
}

// RollingMad gives the window's mean absolute deviation from its mean.
//
//	Σ|x - mean| / n
//
// It ignores NaN and costs O(log n) a sample.
func RollingMad[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return defineRollingMad(offset.Of(size), opts)
}

//go:noinline
func defineRollingMad(size offset.Span, opts []Option) Func[float64, float64] {
	return rollingDefine(slide.Rules{Name: "RollingMad"}, size, opts, slide.Deviations)
}

// RollingMedianAD gives the window's median absolute deviation from its median.
// Multiply it by 1.4826 to estimate the standard deviation of normal data.
//
//	median(|x - median|)
//
// It ignores NaN and costs O(log² n) a sample.
func RollingMedianAD[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return rollingOrder(slide.Rules{Name: "RollingMedianAD"}, offset.Of(size), opts, slide.MedianAD)
}

//go:noinline
func rollingOrder(rules slide.Rules, size offset.Span, opts []Option, stat slide.Statistic) Func[float64, float64] {
	return rollingDefine(rules, size, opts, func(s slide.Shape) func() slide.State[float64, float64] { return slide.Ordered(s, stat) })
}
