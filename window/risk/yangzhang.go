package risk

import (
	"errors"
	"math"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/slide"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// YangZhang estimates the variance of a bar's return, with the gap from the
// previous close, and without bias from a trend. The window holds the bars from
// the second on, since the first has no gap.
//
//	k = 0.34 / (1.34 + (n + 1)/(n − 1))
//	var ln(O/C′) + k·var ln(C/O) + (1 − k)·mean RogersSatchell
func YangZhang[S event.Span](size S, opts ...window.Option) window.Func[event.Bar, float64] {
	return defineRollingYangZhang(offset.Of(size), opts, window.RollingVar(size, opts...), window.RollingMean(size, opts...), window.RollingSum(size, opts...))
}

//go:noinline
func defineRollingYangZhang(size offset.Span, opts []window.Option, variance, mean, count window.Func[float64, float64]) window.Func[event.Bar, float64] {
	z := define.Size(define.Named("YangZhang"), slide.Rules{Needs: 2, Least: 2, NoPad: true}, size, opts)
	z.Warmup++
	return defineYangZhang(z, variance, mean, count)
}

// EwYangZhang is [YangZhang] with weights that decay, and [window.EwCount] for n.
func EwYangZhang(decay window.Decay) window.Func[event.Bar, float64] {
	variance := window.EwVar(decay)
	z := slide.Size{
		Name:   "EwYangZhang" + strings.TrimPrefix(variance.String(), "EwVar"),
		Err:    errors.Unwrap(variance.Check(event.Unknown)),
		Warmup: variance.Warmup() + 1,
	}
	switch {
	case variance.Check(event.Ticks) != nil:
		z.Index = event.Times
	case variance.Check(event.Positional) != nil:
		z.Index = event.Ticks
	}
	return defineYangZhang(z, variance, window.EwMean(decay), window.EwCount(decay))
}

// defineYangZhang takes a function for each statistic. count gives n from ones.
func defineYangZhang(z slide.Size, variance, mean, count window.Func[float64, float64]) window.Func[event.Bar, float64] {
	return define.Parts(z, func() formula.Formula[event.Bar, float64] {
		return &yangZhang{define.Start(variance), define.Start(variance), define.Start(mean), define.Start(count), math.NaN()}
	})
}

type yangZhang struct {
	gaps   formula.Window `checkpoint:"gaps"`
	bodies formula.Window `checkpoint:"bodies"`
	ranges formula.Window `checkpoint:"ranges"`
	count  formula.Window `checkpoint:"count"`
	closed float64        `checkpoint:"closed"` // the previous close
}

func (s *yangZhang) Run(at []event.Index, in []event.Bar, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	p, gaps, ranges, ones := pricesOf(in, scratch), scratch.Column(), scratch.Column(), scratch.Column()
	rogersSatchell(p, ranges)
	bodies, closed := p.close, s.closed
	for i, within := range ranges {
		gaps[i] = closed
		if !math.IsNaN(within) {
			closed = in[i].Close
		}
	}
	s.closed = closed
	logRatios(p.open, gaps, gaps)
	for i, gap := range gaps {
		ones[i] = 1
		if math.IsNaN(gap + ranges[i]) { // the first bar, or a bad price: every part ignores it
			gaps[i], bodies[i], ranges[i], ones[i] = math.NaN(), math.NaN(), math.NaN(), math.NaN()
		}
	}

	bodyVariance, meanRange, counts := scratch.Column(), scratch.Column(), scratch.Column()
	s.gaps.Run(at, gaps, out)
	s.bodies.Run(at, bodies, bodyVariance)
	s.ranges.Run(at, ranges, meanRange)
	s.count.Run(at, ones, counts)
	for i, n := range counts {
		k := 0.34 * (n - 1) / (float64(2.34*n) - 0.34)
		out[i] += float64(k*bodyVariance[i]) + float64((1-k)*meanRange[i])
	}
}
