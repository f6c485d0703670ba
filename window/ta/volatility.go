package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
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
	c := named("Bollinger", period, above, below).period("period", period, 2).
		require(min(above, below) >= 0 && !math.IsInf(max(above, below), 0), "the widths must be finite and not negative")
	mean, std := rollingOf(window.RollingMean, period), rollingOf(window.RollingStd, period)
	population := math.Sqrt(float64(period-1) / float64(period))
	return defineOnPrices(c, period-1, func() formula[float64, BollingerLines] {
		return &bollinger{mean(), std(), above * population, below * population}
	})
}

type bollinger struct {
	mean, std    rolling
	above, below float64 // in sample standard deviations
}

func (s *bollinger) next(x float64) BollingerLines {
	mean, std := s.mean.next(x), s.std.next(x)
	return BollingerLines{mean + float64(s.above*std), mean, mean - float64(s.below*std)}
}

// TrueRange is a bar's range, stretched to take in the previous close.
//
//	TrueRange = max(high, close′) − min(low, close′)
func TrueRange() window.Func[event.Bar, float64] {
	return defineOnBars(named("TrueRange"), 1, readsHLC, func() formula[*event.Bar, float64] { return &trueRange{noPrevious()} })
}

type trueRange struct{ closed previous }

func (s *trueRange) next(b *event.Bar) float64 {
	closed := s.closed.swap(b.Close)
	return max(b.High, closed) - min(b.Low, closed)
}

// ATR is the average true range, by Wilder's average as in [RSI].
//
//	ATR = Wilder(TrueRange)
func ATR(period int) window.Func[event.Bar, float64] {
	return defineOnBars(withPeriod("ATR", period, 1), period, readsHLC, func() formula[*event.Bar, float64] {
		return &atr{trueRange{noPrevious()}, wilder(period)}
	})
}

type atr struct {
	trueRange trueRange
	average   smoother
}

func (s *atr) next(b *event.Bar) float64 { return s.average.next(s.trueRange.next(b)) }

// NATR is the [ATR] as a percentage of the close. It is NaN at a close of 0.
//
//	NATR = 100 · ATR / close
func NATR(period int) window.Func[event.Bar, float64] {
	return defineOnBars(withPeriod("NATR", period, 1), period, readsHLC, func() formula[*event.Bar, float64] {
		return &natr{atr{trueRange{noPrevious()}, wilder(period)}}
	})
}

type natr struct{ atr atr }

func (s *natr) next(b *event.Bar) float64 { return percent(s.atr.next(b), b.Close) }
