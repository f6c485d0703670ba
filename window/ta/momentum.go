package ta

import (
	"math"

	"github.com/braid/braid/window"
)

// RSI is the relative strength index, from 0 to 100. It is NaN until the price
// has moved. The period is at least 2.
//
//	RSI = 100 · Wilder(max(x − x′, 0)) / Wilder(|x − x′|)
//
// Wilder's average is an [EMA] with the factor 1/n in place of 2/(n+1).
func RSI(period int) window.Func[float64, float64] {
	return defineOnPrices(withPeriod("RSI", period, 2), period, func() formula[float64, float64] {
		return &rsi{noPrevious(), newShare(period)}
	})
}

type rsi struct {
	last  previous
	gains share
}

func (s *rsi) next(x float64) float64 {
	change := x - s.last.swap(x)
	return min(s.gains.next(max(change, 0), math.Abs(change)), 100)
}

// TRIX is the percentage change of a triply smoothed price. A change from 0 is
// NaN.
//
//	s    = EMA(EMA(EMA(x)))
//	TRIX = 100 · (s − s′) / s′
func TRIX(period int) window.Func[float64, float64] {
	return defineOnPrices(withPeriod("TRIX", period, 1), 3*(period-1)+1, func() formula[float64, float64] {
		return &trix{exponential(period), exponential(period), exponential(period), noPrevious()}
	})
}

type trix struct {
	once, twice, thrice smoother
	last                previous
}

func (s *trix) next(x float64) float64 {
	now := s.thrice.next(s.twice.next(s.once.next(x)))
	before := s.last.swap(now)
	return percent(now-before, before)
}

// MACDLines is the output of [MACD].
type MACDLines struct {
	Line, Signal, Histogram float64
}

// MACD is the moving average convergence divergence, usually MACD(12, 26, 9).
// The fast average skips the first slow − fast samples, so that both averages
// begin together.
//
//	Line      = EMA(x, fast) − EMA(x, slow)
//	Signal    = EMA(Line, signal)
//	Histogram = Line − Signal
func MACD(fast, slow, signal int) window.Func[float64, MACDLines] {
	c := named("MACD", fast, slow, signal).fastAndSlow(fast, slow).period("signal period", signal, 1)
	return defineOnPrices(c, slow+signal-2, func() formula[float64, MACDLines] {
		return &macd{exponential(fast), exponential(slow), exponential(signal), slow - fast}
	})
}

func (c call) fastAndSlow(fast, slow int) call {
	return c.period("fast period", fast, 1).period("slow period", slow, 1).
		require(fast <= slow, "the fast period must not be longer than the slow one")
}

type macd struct {
	fast, slow, signal smoother
	skip               int
}

func (s *macd) next(x float64) MACDLines {
	slow := s.slow.next(x)
	if s.skip > 0 {
		s.skip--
		return MACDLines{}
	}
	line := s.fast.next(x) - slow
	signal := s.signal.next(line)
	return MACDLines{line, signal, line - signal}
}
