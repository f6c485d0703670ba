package ta

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// StochasticLines is the output of [Stochastic] and [StochRSI]: %K, and its
// mean %D. Both lie from 0 to 100.
type StochasticLines struct {
	K, D float64
}

// Stochastic is the slow stochastic oscillator: where the close lies in the
// range of the last n bars. A smoothK of 1 gives the fast one. A line is NaN
// while its mean takes in a range of 0.
//
//	K = mean(100 · (close − lowest low) / (highest high − lowest low), smoothK)
//	D = mean(K, smoothD)
func Stochastic(period, smoothK, smoothD int) window.Func[event.Bar, StochasticLines] {
	c := named("Stochastic", period, smoothK, smoothD).
		period("period", period, 1).period("period of K", smoothK, 1).period("period of D", smoothD, 1)
	span, k, d := channelOf(period), rollingOf(window.RollingMean, smoothK), rollingOf(window.RollingMean, smoothD)
	return defineOnBars(c, period+smoothK+smoothD-3, readsHLC, func() formula[*event.Bar, StochasticLines] {
		return &stochastic{span(), k(), d()}
	})
}

type stochastic struct {
	channel channel
	k, d    rolling
}

func (s *stochastic) next(b *event.Bar) StochasticLines {
	high, low := s.channel.next(b.High, b.Low)
	k := s.k.next(percent(b.Close-low, high-low))
	return StochasticLines{k, s.d.next(k)}
}

// StochRSI is the fast stochastic oscillator of the [RSI]. The first two periods
// are at least 2. K is NaN if the last period values of the RSI are all equal.
//
//	K = 100 · (RSI − lowest RSI) / (highest RSI − lowest RSI)
//	D = mean(K, smoothD)
func StochRSI(rsiPeriod, period, smoothD int) window.Func[float64, StochasticLines] {
	c := named("StochRSI", rsiPeriod, period, smoothD).
		period("period of the RSI", rsiPeriod, 2).period("period", period, 2).period("period of D", smoothD, 1)
	span, d := channelOf(period), rollingOf(window.RollingMean, smoothD)
	return defineOnPrices(c, rsiPeriod+period+smoothD-2, func() formula[float64, StochasticLines] {
		return &stochRSI{rsi{noPrevious(), newShare(rsiPeriod)}, span(), d()}
	})
}

type stochRSI struct {
	rsi     rsi
	channel channel
	d       rolling
}

func (s *stochRSI) next(x float64) StochasticLines {
	strength := s.rsi.next(x)
	high, low := s.channel.next(strength, strength)
	k := percent(strength-low, high-low)
	return StochasticLines{k, s.d.next(k)}
}

// WilliamsR is Williams' %R, from −100 to 0. It is NaN if the last n bars have
// no range.
//
//	%R = 100 · (close − highest high) / (highest high − lowest low)
func WilliamsR(period int) window.Func[event.Bar, float64] {
	span := channelOf(period)
	return defineOnBars(withPeriod("WilliamsR", period, 1), period-1, readsHLC, func() formula[*event.Bar, float64] {
		return &williamsR{span()}
	})
}

type williamsR struct{ channel channel }

func (s *williamsR) next(b *event.Bar) float64 {
	high, low := s.channel.next(b.High, b.Low)
	return percent(b.Close-high, high-low)
}

// channel is the highest high and the lowest low of a window.
type channel struct{ high, low rolling }

func channelOf(period int) func() channel {
	high, low := rollingOf(window.RollingMax, period), rollingOf(window.RollingMin, period)
	return func() channel { return channel{high(), low()} }
}

func (c *channel) next(high, low float64) (highest, lowest float64) {
	return c.high.next(high), c.low.next(low)
}
