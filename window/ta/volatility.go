package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// BollingerLines is the output of [Bollinger].
type BollingerLines struct {
	Upper, Middle, Lower float64
}

// Bollinger gives Bollinger bands, usually Bollinger(20, 2, 2): the mean, and
// lines some standard deviations above and below it. σ divides by n, where
// [window.RollingStd] divides by n − 1. The period is at least 2.
//
//	Middle = mean(x)
//	Upper  = Middle + above·σ
//	Lower  = Middle − below·σ
func Bollinger(period int, above, below float64) window.Func[float64, BollingerLines] {
	c := define.Named("Bollinger", period, above, below).Period("period", period, 2).
		Require(min(above, below) >= 0 && !math.IsInf(max(above, below), 0), "the widths must be finite and not negative")
	mean, std := define.Rolling(window.RollingMean, period), define.Rolling(window.RollingStd, period)
	population := math.Sqrt(float64(period-1) / float64(period))
	return onPrices(c, period-1, func() formula.Formula[float64, BollingerLines] {
		return &bollinger{mean(), std(), above * population, below * population}
	})
}

type bollinger struct {
	mean         formula.Rolling `checkpoint:"mean"`
	std          formula.Rolling `checkpoint:"std"`
	above, below float64         `checkpoint:"-"` // in sample standard deviations
}

func (s *bollinger) Run(_ []event.Index, in []float64, out []BollingerLines) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	means, std := scratch.Column(), scratch.Column()
	s.mean.Run(in, means)
	s.std.Run(in, std)
	for i, mean := range means {
		out[i] = BollingerLines{mean + float64(s.above*std[i]), mean, mean - float64(s.below*std[i])}
	}
}

// TrueRange is a bar's range, stretched to take in the previous close.
//
//	TrueRange = max(high, close′) − min(low, close′)
func TrueRange() window.Func[event.Bar, float64] {
	return onBars(define.Named("TrueRange"), 1, define.HLC, func() barFormula { return new(newTrueRange()) })
}

// trueRange holds the close of the previous bar.
type trueRange struct {
	closed float64 `checkpoint:"closed"`
}

func newTrueRange() trueRange { return trueRange{math.NaN()} }

// next returns the state after b, and the true range of b.
func (s trueRange) next(b *event.Bar) (trueRange, float64) {
	return trueRange{b.Close}, max(b.High, s.closed) - min(b.Low, s.closed)
}

func (s *trueRange) Run(_ []event.Index, in []event.Bar, out []float64) { s.Scan(in, out) }

func (s *trueRange) Scan(in []event.Bar, out []float64) (i int) {
	out = out[:len(in)]
	i = trueRangeFours(&s.closed, in, out)
	state := *s
	for ; i < len(in) && !lacksHLC(&in[i]); i++ {
		state, out[i] = state.next(&in[i])
	}
	*s = state
	return i
}

// ATR is the average true range, by Wilder's average as in [RSI].
//
//	ATR = Wilder(TrueRange)
func ATR(period int) window.Func[event.Bar, float64] {
	return onBars(define.WithPeriod("ATR", period, 1), period, define.HLC, func() barFormula { return newATR(period) })
}

type atr struct {
	trueRange trueRange        `checkpoint:"trueRange"`
	average   formula.Smoother `checkpoint:"average"`
}

func newATR(period int) *atr { return &atr{newTrueRange(), formula.Wilder(period)} }

func (s *atr) Run(_ []event.Index, in []event.Bar, out []float64) { s.Scan(in, out) }

func (s *atr) Scan(in []event.Bar, out []float64) (i int) {
	ranges, average := s.trueRange, s.average
	out = out[:len(in)]
	for ; i < len(in) && !lacksHLC(&in[i]); i++ {
		var x float64
		ranges, x = ranges.next(&in[i])
		average, out[i] = average.Next(x)
	}
	s.trueRange, s.average = ranges, average
	return i
}

// NATR is the [ATR] as a percentage of the close. It is NaN at a close of 0.
//
//	NATR = 100 · ATR / close
func NATR(period int) window.Func[event.Bar, float64] {
	return onBars(define.WithPeriod("NATR", period, 1), period, define.HLC, func() barFormula {
		return &natr{*newATR(period)}
	})
}

type natr struct {
	atr atr `checkpoint:"atr"`
}

func (s *natr) Run(_ []event.Index, in []event.Bar, out []float64) { s.Scan(in, out) }

func (s *natr) Scan(in []event.Bar, out []float64) int {
	n := s.atr.Scan(in, out)
	for i := range n {
		out[i] = formula.Percent(out[i], in[i].Close)
	}
	return n
}
