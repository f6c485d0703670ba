package ta

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// CCI is the commodity channel index. It is NaN if the typical price p has not
// moved for n bars. The period is at least 2. A bar costs O(log n).
//
//	p   = (high + low + close) / 3
//	CCI = (p − mean(p)) / (0.015 · mean(|p − mean(p)|))
func CCI(period int) window.Func[event.Bar, float64] {
	mean, deviation := rollingOf(window.RollingMean, period), rollingOf(window.RollingMad, period)
	return defineOnBars(withPeriod("CCI", period, 2), period-1, readsHLC, func() formula[*event.Bar, float64] {
		return &cci{mean(), deviation()}
	})
}

type cci struct{ mean, deviation rolling }

func (s *cci) next(b *event.Bar) float64 {
	p := typicalPrice(b)
	return ratio(p-s.mean.next(p), 0.015*s.deviation.next(p))
}

// UltimateOscillator is Williams' blend of buying pressure over three periods,
// usually UltimateOscillator(7, 14, 28), from 0 to 100. It is NaN if the short
// period has no true range.
//
//	pressure(n) = Σ(close − min(low, close′)) / ΣTrueRange
//	oscillator  = 100 · (4·pressure(short) + 2·pressure(medium) + pressure(long)) / 7
func UltimateOscillator(short, medium, long int) window.Func[event.Bar, float64] {
	c := named("UltimateOscillator", short, medium, long).
		period("short period", short, 1).period("medium period", medium, 1).period("long period", long, 1).
		require(short <= medium && medium <= long, "the periods must go from the shortest to the longest")
	a, b, d := sumRatioOf(short), sumRatioOf(medium), sumRatioOf(long)
	return defineOnBars(c, long, readsHLC, func() formula[*event.Bar, float64] {
		return &ultimate{noPrevious(), a(), b(), d()}
	})
}

type ultimate struct {
	closed              previous
	short, medium, long sumRatio
}

func (s *ultimate) next(b *event.Bar) float64 {
	closed := s.closed.swap(b.Close)
	low := min(b.Low, closed)
	bought, whole := b.Close-low, max(b.High, closed)-low
	return (float64(4*s.short.next(bought, whole)) + float64(2*s.medium.next(bought, whole)) + s.long.next(bought, whole)) / 7
}

// sumRatio is the ratio of two rolling sums, in percent.
type sumRatio struct{ part, whole rolling }

func sumRatioOf(period int) func() sumRatio {
	sum := rollingOf(window.RollingSum, period)
	return func() sumRatio { return sumRatio{sum(), sum()} }
}

func (s *sumRatio) next(part, whole float64) float64 {
	return percent(s.part.next(part), s.whole.next(whole))
}

// BOP is the balance of power, from −1 to 1. It is NaN for a bar with no range.
//
//	BOP = (close − open) / (high − low)
func BOP() window.Func[event.Bar, float64] {
	return defineOnBars(named("BOP"), 0, readsOHLC, func() formula[*event.Bar, float64] { return bop{} })
}

type bop struct{}

func (bop) next(b *event.Bar) float64 { return ratio(b.Close-b.Open, max(b.High-b.Low, 0)) }
