package window

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
)

// MoneyDrawdown is the fall of a profit from its highest so far, in the profit's
// own units. It suits an equity curve that starts at 0, so the highest is never
// below 0. For the deepest fall, chain it with [ExpandingMin].
//
//	drawdown = x − max(0, highest x)
func MoneyDrawdown() Func[float64, float64] {
	return fromFormula(Definition[float64, float64]{Name: "MoneyDrawdown()"}, func() formula.Formula[float64, float64] {
		return new(moneyDrawdown)
	})
}

type moneyDrawdown struct {
	peak float64 `checkpoint:"peak"`
}

func (s *moneyDrawdown) Run(_ []event.Index, in, out []float64) {
	peak := s.peak
	for i, x := range in {
		if x > peak {
			peak = x
		}
		out[i] = x - peak
	}
	s.peak = peak
}

// fromFormula completes the definition of a function that ignores NaN.
func fromFormula[In, Out any](d Definition[In, Out], fresh func() formula.Formula[In, Out]) Func[In, Out] {
	states := formula.States(d.Warmup, d.Missing, fresh)
	d.New = func() Stepper[In, Out] { return states() }
	return Define(d)
}
