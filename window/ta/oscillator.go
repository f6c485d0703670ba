package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/column"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// CCI is the commodity channel index. It is NaN if the typical price p has not
// moved for n bars. The period is at least 2. A bar costs O(log n).
//
//	p   = (high + low + close) / 3
//	CCI = (p − mean(p)) / (0.015 · mean(|p − mean(p)|))
func CCI(period int) window.Func[event.Bar, float64] {
	mean, deviation := define.Rolling(window.RollingMean, period), define.Rolling(window.RollingMad, period)
	return onBars(define.WithPeriod("CCI", period, 2), period-1, define.HLC, func() barFormula {
		return &cci{mean(), deviation()}
	})
}

type cci struct {
	mean      formula.Rolling `checkpoint:"mean"`
	deviation formula.Rolling `checkpoint:"deviation"`
}

func (s *cci) Run(_ []event.Index, in []event.Bar, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	prices, mean, deviation := scratch.Column(), scratch.Column(), scratch.Column()
	for i := range in {
		prices[i] = typicalPrice(&in[i])
	}
	s.mean.Run(prices, mean)
	s.deviation.Run(prices, deviation)
	for i, p := range prices {
		out[i] = formula.Ratio(p-mean[i], 0.015*deviation[i])
	}
}

// UltimateOscillator is Williams' blend of buying pressure over three periods,
// usually UltimateOscillator(7, 14, 28), from 0 to 100. It is NaN if the short
// period has no true range.
//
//	pressure(n) = Σ(close − min(low, close′)) / ΣTrueRange
//	oscillator  = 100 · (4·pressure(short) + 2·pressure(medium) + pressure(long)) / 7
func UltimateOscillator(short, medium, long int) window.Func[event.Bar, float64] {
	c := define.Named("UltimateOscillator", short, medium, long).
		Period("short period", short, 1).Period("medium period", medium, 1).Period("long period", long, 1).
		Require(short <= medium && medium <= long, "the periods must go from the shortest to the longest")
	a, b, d := sumRatioOf(short), sumRatioOf(medium), sumRatioOf(long)
	return onBars(c, long, define.HLC, func() barFormula { return &ultimate{math.NaN(), a(), b(), d()} })
}

type ultimate struct {
	closed float64  `checkpoint:"closed"`
	short  sumRatio `checkpoint:"short"`
	medium sumRatio `checkpoint:"medium"`
	long   sumRatio `checkpoint:"long"`
}

func (s *ultimate) Run(_ []event.Index, in []event.Bar, out []float64) { s.Scan(in, out) }

func (s *ultimate) Scan(in []event.Bar, out []float64) (n int) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	bought, ranges, closed := scratch.Column()[:len(in)], scratch.Column()[:len(in)], s.closed
	for ; n < len(in) && !lacksHLC(&in[n]); n++ {
		b := &in[n]
		low := min(b.Low, closed)
		bought[n], ranges[n] = b.Close-low, max(b.High, closed)-low
		closed = b.Close
	}
	s.closed = closed
	short, medium, long := scratch.Column()[:n], scratch.Column()[:n], scratch.Column()[:n]
	s.short.run(bought[:n], ranges[:n], short, scratch)
	s.medium.run(bought[:n], ranges[:n], medium, scratch)
	s.long.run(bought[:n], ranges[:n], long, scratch)
	for i := range n {
		out[i] = (float64(4*short[i]) + float64(2*medium[i]) + long[i]) / 7
	}
	return n
}

// sumRatio is the ratio of two rolling sums, in percent.
type sumRatio struct {
	part  formula.Rolling `checkpoint:"part"`
	whole formula.Rolling `checkpoint:"whole"`
}

func sumRatioOf(period int) func() sumRatio {
	sum := define.Rolling(window.RollingSum, period)
	return func() sumRatio { return sumRatio{sum(), sum()} }
}

func (s *sumRatio) run(parts, wholes, out []float64, scratch *formula.Scratch) {
	sums := scratch.Column()[:len(wholes)]
	s.part.Run(parts, out)
	s.whole.Run(wholes, sums)
	column.Percents(out, sums, out)
}

// BOP is the balance of power, from −1 to 1. It is NaN for a bar with no range.
//
//	BOP = (close − open) / (high − low)
func BOP() window.Func[event.Bar, float64] {
	return onBars(define.Named("BOP"), 0, define.OHLC, func() barFormula { return new(bop) })
}

type bop struct{}

func (s *bop) Run(_ []event.Index, in []event.Bar, out []float64) { s.Scan(in, out) }

func (*bop) Scan(in []event.Bar, out []float64) (i int) {
	out = out[:len(in)]
	for i = bopFours(in, out); i < len(in) && !lacksHLC(&in[i]) && !math.IsNaN(in[i].Open); i++ {
		if b := &in[i]; b.High > b.Low {
			out[i] = (b.Close - b.Open) / (b.High - b.Low)
		} else {
			out[i] = math.NaN()
		}
	}
	return i
}
