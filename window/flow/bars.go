package flow

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// AbdiRanaldo estimates the spread, as a fraction of the price, from the last n pairs of
// bars. A close lies half a spread from the true price, for which the middles of its own
// bar and of the next stand in. It reads the high, the low and the close. With c the
// logarithm of the close, and m the mean of those of the high and the low:
//
//	√max(0, mean of 4·(c′ − m′)·(c′ − m))
//
// A price that is not positive and finite makes it NaN while that is in the window.
func AbdiRanaldo(n int) window.Func[event.Bar, float64] {
	mean := define.Rolling(window.RollingMean, n)
	return define.Func(define.WithPeriod("AbdiRanaldo", n, 1), n, define.HLC.Missing, func() formula.Formula[event.Bar, float64] {
		return &abdiRanaldo{mean(), math.NaN(), math.NaN()}
	})
}

type abdiRanaldo struct {
	mean   formula.Rolling `checkpoint:"mean"`
	closed float64         `checkpoint:"closed"`
	offset float64         `checkpoint:"offset"` // 2·(c′ − m′)
}

func (s *abdiRanaldo) Run(_ []event.Index, in []event.Bar, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	products := scratch.Column()
	for i := range in {
		high, low, closed := prices(&in[i])
		products[i] = s.offset * math.Log(s.closed/high*(s.closed/low))
		s.closed, s.offset = closed, math.Log(closed/high*(closed/low))
	}
	s.mean.Run(products, out)
	for i, mean := range out {
		out[i] = math.Sqrt(max(mean, 0))
	}
}

// prices returns a bar's high, low and close, or NaNs unless all are positive and finite.
func prices(b *event.Bar) (high, low, closed float64) {
	if b.High > 0 && b.Low > 0 && b.Close > 0 && b.High+b.Low+b.Close <= math.MaxFloat64 {
		return b.High, b.Low, b.Close
	}
	return math.NaN(), math.NaN(), math.NaN()
}

// CorwinSchultz is like [AbdiRanaldo], but sets the range of two bars together against
// their own: variance grows with time, and the spread does not. A bar that lies wholly
// beyond the previous close is first moved back to it.
//
//	β = ln²(H′/L′) + ln²(H/L)
//	α = (√2 + 1)·(√β − ln(highest H / lowest L))
//	mean of max(0, 2·tanh(α/2))
func CorwinSchultz(n int) window.Func[event.Bar, float64] {
	mean := define.Rolling(window.RollingMean, n)
	return define.Func(define.WithPeriod("CorwinSchultz", n, 1), n, define.HLC.Missing, func() formula.Formula[event.Bar, float64] {
		return &corwinSchultz{mean(), math.NaN(), math.NaN(), math.NaN(), math.NaN()}
	})
}

type corwinSchultz struct {
	mean   formula.Rolling `checkpoint:"mean"`
	high   float64         `checkpoint:"high"`
	low    float64         `checkpoint:"low"`
	closed float64         `checkpoint:"closed"`
	width  float64         `checkpoint:"width"` // ln(H′/L′)
}

func (s *corwinSchultz) Run(_ []event.Index, in []event.Bar, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	spreads := scratch.Column()
	for i := range in {
		high, low, closed := prices(&in[i])
		width := math.Log(high / low)
		moved, gap := width, max(low-s.closed, 0)+min(high-s.closed, 0)
		if gap != 0 {
			moved = math.Log((high - gap) / (low - gap))
		}
		both := math.Log(max(s.high, high-gap) / min(s.low, low-gap))
		alpha := (math.Sqrt2 + 1) * (math.Sqrt(float64(s.width*s.width)+float64(moved*moved)) - both)
		spreads[i] = 2 * math.Tanh(max(alpha, 0)/2)
		s.high, s.low, s.closed, s.width = high, low, closed, width
	}
	s.mean.Run(spreads, out)
}
