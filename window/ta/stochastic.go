package ta

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/column"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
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
	c := define.Named("Stochastic", period, smoothK, smoothD).
		Period("period", period, 1).Period("period of K", smoothK, 1).Period("period of D", smoothD, 1)
	span, k, d := channelOf(period), define.Rolling(window.RollingMean, smoothK), define.Rolling(window.RollingMean, smoothD)
	return onBars(c, period+smoothK+smoothD-3, define.HLC, func() formula.Formula[event.Bar, StochasticLines] {
		return &stochastic{span(), k(), d()}
	})
}

type stochastic struct {
	channel channel         `checkpoint:"channel"`
	k       formula.Rolling `checkpoint:"k"`
	d       formula.Rolling `checkpoint:"d"`
}

func (s *stochastic) Run(_ []event.Index, in []event.Bar, out []StochasticLines) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	highest, lowest := s.channel.ofBars(in, scratch)
	raw, k, d := scratch.Column(), scratch.Column(), scratch.Column()
	for i := range raw {
		raw[i] = in[i].Close
	}
	placeInRange(raw, lowest, highest, lowest, raw)
	s.k.Run(raw, k)
	s.d.Run(k, d)
	for i := range out {
		out[i] = StochasticLines{k[i], d[i]}
	}
}

// StochRSI is the fast stochastic oscillator of the [RSI]. The first two periods
// are at least 2. K is NaN if the last period values of the RSI are all equal.
//
//	K = 100 · (RSI − lowest RSI) / (highest RSI − lowest RSI)
//	D = mean(K, smoothD)
func StochRSI(rsiPeriod, period, smoothD int) window.Func[float64, StochasticLines] {
	c := define.Named("StochRSI", rsiPeriod, period, smoothD).
		Period("period of the RSI", rsiPeriod, 2).Period("period", period, 2).Period("period of D", smoothD, 1)
	span, d := channelOf(period), define.Rolling(window.RollingMean, smoothD)
	return onPrices(c, rsiPeriod+period+smoothD-2, func() formula.Formula[float64, StochasticLines] {
		return &stochRSI{*newRSI(rsiPeriod), span(), d()}
	})
}

type stochRSI struct {
	rsi     rsi             `checkpoint:"rsi"`
	channel channel         `checkpoint:"channel"`
	d       formula.Rolling `checkpoint:"d"`
}

func (s *stochRSI) Run(_ []event.Index, in []float64, out []StochasticLines) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	strengths, k, d := scratch.Column(), scratch.Column(), scratch.Column()
	s.rsi.Run(nil, in, strengths)
	highest, lowest := s.channel.run(strengths, strengths, scratch)
	placeInRange(strengths, lowest, highest, lowest, k)
	s.d.Run(k, d)
	for i := range out {
		out[i] = StochasticLines{k[i], d[i]}
	}
}

// WilliamsR is Williams' %R, from −100 to 0. It is NaN if the last n bars have
// no range.
//
//	%R = 100 · (close − highest high) / (highest high − lowest low)
func WilliamsR(period int) window.Func[event.Bar, float64] {
	span := channelOf(period)
	return onBars(define.WithPeriod("WilliamsR", period, 1), period-1, define.HLC, func() barFormula {
		return &williamsR{span()}
	})
}

type williamsR struct {
	channel channel `checkpoint:"channel"`
}

func (s *williamsR) Run(_ []event.Index, in []event.Bar, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	highest, lowest := s.channel.ofBars(in, scratch)
	for i := range in {
		out[i] = in[i].Close
	}
	placeInRange(out, highest, highest, lowest, out)
}

// placeInRange gives x - origin in percent of highest - lowest. It changes highest.
func placeInRange(x, origin, highest, lowest, out []float64) {
	column.Subtract(x, origin, out)
	column.Subtract(highest, lowest, highest)
	column.Percents(out, highest, out)
}

// channel is the highest high and the lowest low of a window.
type channel struct {
	high formula.Rolling `checkpoint:"high"`
	low  formula.Rolling `checkpoint:"low"`
}

func channelOf(period int) func() channel {
	high, low := define.Rolling(window.RollingMax, period), define.Rolling(window.RollingMin, period)
	return func() channel { return channel{high(), low()} }
}

func (c *channel) run(highs, lows []float64, scratch *formula.Scratch) (highest, lowest []float64) {
	highest, lowest = scratch.Column(), scratch.Column()
	c.high.Run(highs, highest)
	c.low.Run(lows, lowest)
	return highest, lowest
}

func (c *channel) ofBars(in []event.Bar, scratch *formula.Scratch) (highest, lowest []float64) {
	highs, lows := highsAndLows(in, scratch)
	return c.run(highs, lows, scratch)
}
