package filter

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/slide"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// madToSigma turns a median absolute deviation into the standard deviation of
// normal data.
const madToSigma = 1.4826

// Hampel replaces a spike with the window's median. A sample is a spike if
//
//	|x − median| > sigmas · 1.4826 · MedianAD
//
// So on a flat signal, whose MedianAD is 0, whatever differs from the median is a
// spike. The window holds the samples as they came, x among them. The size and
// options are those of [window.RollingMedian], with a count of at least 3. A sample
// costs O(log² n).
func Hampel[S event.Span](size S, sigmas float64, opts ...window.Option) window.Func[float64, float64] {
	return defineHampel(offset.Of(size), sigmas, opts)
}

//go:noinline
func defineHampel(size offset.Span, sigmas float64, opts []window.Option) window.Func[float64, float64] {
	z := define.Size(withSigmas("Hampel", sigmas), slide.Rules{Least: 3}, size, opts)
	despike := func(samples *slide.Sorted, x float64) float64 {
		median := slide.Median(samples, x)
		if isSpike(samples, x-median, sigmas) {
			return median
		}
		return x
	}
	return define.Sized(z, slide.Ordered(z.Shape, despike))
}

func withSigmas(name string, sigmas float64) define.Call {
	return define.Named(name, sigmas).Positive("number of sigmas", sigmas)
}

// isSpike reports whether a distance from the samples' median is too far.
func isSpike(samples *slide.Sorted, distance, sigmas float64) bool {
	distance = math.Abs(distance)
	// Most samples are cleared by a bound, which costs much less than the MedianAD.
	if distance <= sigmas*madToSigma*slide.UnderMedianAD(samples) {
		return false
	}
	return distance > sigmas*madToSigma*slide.MedianAD(samples, 0)
}

// ImpulseClip is [Hampel] for a signal with a trend. It tests the step x − x′
// against the median and the MedianAD of the window's steps, and replaces x with
// the median of the window's samples. A steady slope passes, since steps that differ
// only by the rounding of the samples are equal. The step back from a spike is as
// large, so the sample after one is replaced too. The first sample has no step,
// which adds one to the warm-up.
func ImpulseClip[S event.Span](size S, sigmas float64, opts ...window.Option) window.Func[float64, float64] {
	return defineImpulseClip(offset.Of(size), sigmas, opts, window.RollingMedian(size, opts...))
}

//go:noinline
func defineImpulseClip(size offset.Span, sigmas float64, opts []window.Option, median window.Func[float64, float64]) window.Func[float64, float64] {
	z := define.Size(withSigmas("ImpulseClip", sigmas), slide.Rules{Least: 3, NoPad: true}, size, opts)
	z.Warmup++
	jolts := slide.Ordered(z.Shape, func(steps *slide.Sorted, step float64) float64 {
		jolt := math.Abs(step - slide.Median(steps, step))
		if isSpike(steps, jolt, sigmas) {
			return jolt
		}
		return 0
	})
	return define.Parts(z, func() formula.Formula[float64, float64] {
		return &impulseClip{median: define.Start(median), jolts: jolts(), last: math.NaN()}
	})
}

type impulseClip struct {
	median formula.Window `checkpoint:"median"`
	// jolts gives a step's distance from the median step if it is a spike, and else 0.
	jolts formula.Window `checkpoint:"mad"`
	last  float64        `checkpoint:"last"`
}

// stepRounding bounds how far rounding can part two equal steps at a level. Near 0
// the samples may still carry the rounding of the larger numbers that made them, so
// steps that agree to nine digits are equal too.
func stepRounding(level, step float64) float64 {
	return max(0x1p-50*math.Abs(level), 0x1p-30*math.Abs(step))
}

func (s *impulseClip) Run(at []event.Index, in, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	steps, jolts, medians := scratch.Column(), scratch.Column(), scratch.Column()
	for i, x := range in {
		steps[i], s.last = x-s.last, x
	}
	s.median.Run(at, in, medians)
	s.jolts.Run(at, steps, jolts)
	for i, x := range in {
		switch {
		case math.IsNaN(jolts[i]):
			out[i] = math.NaN()
		case jolts[i] > 0 && jolts[i] >= stepRounding(x, steps[i]):
			out[i] = medians[i]
		default:
			out[i] = x
		}
	}
}

// SigmaClip keeps each sample within so many standard deviations of the mean of
// the window before it, so a spike cannot widen its own limit. The window holds
// the samples as they came. The size and options are those of [window.RollingStd],
// and the warm-up is one longer.
func SigmaClip[S event.Span](size S, sigmas float64, opts ...window.Option) window.Func[float64, float64] {
	return defineSigmaClip(offset.Of(size), sigmas, opts, window.RollingMean(size, opts...), window.RollingStd(size, opts...))
}

//go:noinline
func defineSigmaClip(size offset.Span, sigmas float64, opts []window.Option, mean, std window.Func[float64, float64]) window.Func[float64, float64] {
	z := define.Size(withSigmas("SigmaClip", sigmas), slide.Rules{Needs: 2, Least: 2, NoPad: true}, size, opts)
	z.Warmup++
	return define.Parts(z, func() formula.Formula[float64, float64] {
		return &sigmaClip{sigmas: sigmas, mean: define.Start(mean), std: define.Start(std), low: math.NaN(), high: math.NaN()}
	})
}

type sigmaClip struct {
	sigmas float64        `checkpoint:"-"`
	mean   formula.Window `checkpoint:"mean"`
	std    formula.Window `checkpoint:"std"`
	// The limits for the next sample.
	low  float64 `checkpoint:"low"`
	high float64 `checkpoint:"high"`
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
