package filter

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/define"
	"github.com/braid/braid/internal/formula"
	"github.com/braid/braid/internal/slide"
	"github.com/braid/braid/window"
)

// madToSigma turns a median absolute deviation into the standard deviation of
// normal data.
const madToSigma = 1.4826

// Hampel replaces a spike with the window's median. A sample is a spike if
//
//	|x − median| > sigmas · 1.4826 · MedianAD
//
// and that limit is not 0. The window holds the samples as they came, x among them.
// The size and options are those of [window.RollingMedian], with a count of at
// least 3. A sample costs O(log² n).
func Hampel[S event.Span](size S, sigmas float64, opts ...window.Option) window.Func[float64, float64] {
	z := define.Size(withSigmas("Hampel", sigmas), slide.Rules{Least: 3}, size, opts)
	despike := func(samples *slide.Sorted, x float64) float64 {
		median := slide.Median(samples, x)
		// Most samples are cleared by a bound, which costs much less than the MedianAD.
		cleared := math.Abs(x-median) <= sigmas*madToSigma*slide.UnderMedianAD(samples)
		if !cleared && isSpike(x-median, sigmas, slide.MedianAD(samples, x)) {
			return median
		}
		return x
	}
	return define.Sliding(z, func(s slide.Shape) func() slide.State[float64, float64] { return slide.Ordered(s, despike) })
}

func withSigmas(name string, sigmas float64) define.Call {
	return define.Named(name, sigmas).Positive("number of sigmas", sigmas)
}

func isSpike(distance, sigmas, mad float64) bool {
	return mad > 0 && math.Abs(distance) > sigmas*madToSigma*mad
}

// ImpulseClip is [Hampel] for a signal with a trend. It tests the step x − x′
// against the MedianAD of the window's steps, and replaces x with the median of
// the window's samples. The step back from a spike is as large, so the sample
// after one is replaced too. The first sample has no step, which adds one to the
// warm-up.
func ImpulseClip[S event.Span](size S, sigmas float64, opts ...window.Option) window.Func[float64, float64] {
	z := define.Size(withSigmas("ImpulseClip", sigmas), slide.Rules{Least: 3, NoPad: true}, size, opts)
	z.Warmup++
	median, mad := window.RollingMedian(size, opts...), window.RollingMedianAD(size, opts...)
	return define.Parts(z, func() formula.Formula[float64, float64] {
		return &impulseClip{sigmas: sigmas, median: define.Start(median), mad: define.Start(mad), last: math.NaN()}
	})
}

type impulseClip struct {
	sigmas      float64 `checkpoint:"-"`
	median, mad formula.Window
	last        float64
}

func (s *impulseClip) Run(at []event.Index, in, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	steps, mads := scratch.Column(), scratch.Column()
	for i, x := range in {
		steps[i], s.last = x-s.last, x
	}
	s.median.Run(at, in, out)
	s.mad.Run(at, steps, mads)
	for i, x := range in {
		switch {
		case math.IsNaN(mads[i]):
			out[i] = math.NaN()
		case !isSpike(steps[i], s.sigmas, mads[i]):
			out[i] = x
		}
	}
}

// SigmaClip keeps each sample within so many standard deviations of the mean of
// the window before it, so a spike cannot widen its own limit. The window holds
// the samples as they came. The size and options are those of [window.RollingStd],
// and the warm-up is one longer.
func SigmaClip[S event.Span](size S, sigmas float64, opts ...window.Option) window.Func[float64, float64] {
	z := define.Size(withSigmas("SigmaClip", sigmas), slide.Rules{Needs: 2, Least: 2, NoPad: true}, size, opts)
	z.Warmup++
	mean, std := window.RollingMean(size, opts...), window.RollingStd(size, opts...)
	return define.Parts(z, func() formula.Formula[float64, float64] {
		return &sigmaClip{sigmas: sigmas, mean: define.Start(mean), std: define.Start(std), low: math.NaN(), high: math.NaN()}
	})
}

type sigmaClip struct {
	sigmas    float64 `checkpoint:"-"`
	mean, std formula.Window
	low, high float64 // the limits for the next sample
}

func (s *sigmaClip) Run(at []event.Index, in, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	means, std := scratch.Column(), scratch.Column()
	s.mean.Run(at, in, means)
	s.std.Run(at, in, std)
	for i, x := range in {
		out[i] = min(max(x, s.low), s.high)
		reach := float64(s.sigmas * std[i])
		s.low, s.high = means[i]-reach, means[i]+reach
	}
}
