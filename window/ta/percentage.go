package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// PPO is the percentage price oscillator, usually PPO(12, 26). It is TA-Lib's with
// exponential averages, and NaN where the slow one is 0.
//
//	PPO = 100 · (EMA(x, fast) − EMA(x, slow)) / EMA(x, slow)
func PPO(fast, slow int) window.Func[float64, float64] {
	return onPrices(define.Named("PPO", fast, slow).FastAndSlow(fast, slow), slow-1, func() priceFormula {
		return &ppo{formula.Exponential(fast), formula.Exponential(slow)}
	})
}

type ppo struct {
	fast formula.Smoother `checkpoint:"fast"`
	slow formula.Smoother `checkpoint:"slow"`
}

func (s *ppo) Run(_ []event.Index, in, out []float64) {
	fast, slow := s.fast, s.slow
	for i, x := range in {
		var a, b float64
		fast, a = fast.Next(x)
		slow, b = slow.Next(x)
		out[i] = formula.Percent(a-b, b)
	}
	s.fast, s.slow = fast, slow
}

// CMO is Chande's momentum oscillator, from −100 to 100, with Wilder's average as in
// TA-Lib. It is NaN until the price has moved. The period is at least 2.
//
//	CMO = 100 · Wilder(x − x′) / Wilder(|x − x′|)
func CMO(period int) window.Func[float64, float64] {
	return onPrices(define.WithPeriod("CMO", period, 2), period, func() priceFormula {
		return &cmo{math.NaN(), formula.NewShare(period, true)}
	})
}

type cmo struct {
	last float64       `checkpoint:"last"`
	net  formula.Share `checkpoint:"net"`
}

func (s *cmo) Run(_ []event.Index, in, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	moves, last := scratch.Column(), s.last
	for i, x := range in {
		out[i], moves[i] = x-last, math.Abs(x-last)
		last = x
	}
	s.last = last
	s.net.Run(out, moves, out)
}
