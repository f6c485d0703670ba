package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// RSI is the relative strength index, from 0 to 100. It is NaN until the price
// has moved. The period is at least 2.
//
//	RSI = 100 · Wilder(max(x − x′, 0)) / Wilder(|x − x′|)
//
// Wilder's average is an [EMA] with the factor 1/n in place of 2/(n+1).
func RSI(period int) window.Func[float64, float64] {
	return onPrices(define.WithPeriod("RSI", period, 2), period, func() priceFormula { return newRSI(period) })
}

type rsi struct {
	last  float64       `checkpoint:"last"`
	gains formula.Share `checkpoint:"gains"`
}

func newRSI(period int) *rsi { return &rsi{math.NaN(), formula.NewShare(period, true)} }

func (s *rsi) Run(_ []event.Index, in, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	moves, last := scratch.Column(), s.last
	for i, x := range in {
		out[i], moves[i] = formula.Gain(x-last), math.Abs(x-last)
		last = x
	}
	s.last = last
	s.gains.Run(out, moves, out)
}

// TRIX is the percentage change of a triply smoothed price. A change from 0 is
// NaN.
//
//	s    = EMA(EMA(EMA(x)))
//	TRIX = 100 · (s − s′) / s′
func TRIX(period int) window.Func[float64, float64] {
	return onPrices(define.WithPeriod("TRIX", period, 1), 3*(period-1)+1, func() priceFormula {
		return &trix{formula.Exponential(period), formula.Exponential(period), formula.Exponential(period), math.NaN()}
	})
}

type trix struct {
	once   formula.Smoother `checkpoint:"once"`
	twice  formula.Smoother `checkpoint:"twice"`
	thrice formula.Smoother `checkpoint:"thrice"`
	last   float64          `checkpoint:"last"`
}

func (s *trix) Run(_ []event.Index, in, out []float64) {
	once, twice, thrice, last := s.once, s.twice, s.thrice, s.last
	for i, x := range in {
		once, x = once.Next(x)
		twice, x = twice.Next(x)
		thrice, x = thrice.Next(x)
		out[i], last = formula.Percent(x-last, last), x
	}
	s.once, s.twice, s.thrice, s.last = once, twice, thrice, last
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
	c := define.Named("MACD", fast, slow, signal).FastAndSlow(fast, slow).Period("signal period", signal, 1)
	return onPrices(c, slow+signal-2, func() formula.Formula[float64, MACDLines] {
		return &macd{formula.Exponential(fast), formula.Exponential(slow), formula.Exponential(signal), slow - fast}
	})
}

type macd struct {
	fast   formula.Smoother `checkpoint:"fast"`
	slow   formula.Smoother `checkpoint:"slow"`
	signal formula.Smoother `checkpoint:"signal"`
	skip   int              `checkpoint:"skip"`
}

func (s *macd) Run(_ []event.Index, in []float64, out []MACDLines) {
	for ; s.skip > 0 && len(in) > 0; in, out = in[1:], out[1:] {
		s.slow, _ = s.slow.Next(in[0])
		s.skip--
	}
	fast, slow, signal := s.fast, s.slow, s.signal
	for i, x := range in {
		var a, b, smoothed float64
		fast, a = fast.Next(x)
		slow, b = slow.Next(x)
		line := a - b
		signal, smoothed = signal.Next(line)
		out[i] = MACDLines{line, smoothed, line - smoothed}
	}
	s.fast, s.slow, s.signal = fast, slow, signal
}
