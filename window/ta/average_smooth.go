package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/define"
	"github.com/braid/braid/internal/formula"
	"github.com/braid/braid/window"
)

// T3 is Tillson's moving average, which is smoother than an EMA and lags less. The
// factor v, from 0 to 1 and usually 0.7, trades overshoot for speed.
//
//	GD(x) = (1 + v)·EMA(x) − v·EMA(EMA(x))
//	T3    = GD(GD(GD(x)))
func T3(period int, factor float64) window.Func[float64, float64] {
	c := define.Named("T3", period, factor).Count("period", period, 1, longestT3).Fraction("factor", factor)
	v, u := factor, 1+factor
	weights := [4]float64{u * u * u, -3 * u * u * v, 3 * u * v * v, -v * v * v}
	return onPrices(c, 6*(period-1), func() priceFormula {
		e := formula.Exponential(period)
		return &t3{weights, [6]formula.Smoother{e, e, e, e, e, e}}
	})
}

// longestT3 keeps the warm-up within a 32-bit int.
const longestT3 = 250_000_000

type t3 struct {
	weights  [4]float64 `checkpoint:"-"` // of the last four averages
	averages [6]formula.Smoother
}

// Run takes three averages at a time, which is as many as fit in registers.
func (s *t3) Run(_ []event.Index, in, out []float64) {
	e1, e2, e3 := s.averages[0], s.averages[1], s.averages[2]
	for i, x := range in {
		e1, x = e1.Next(x)
		e2, x = e2.Next(x)
		e3, out[i] = e3.Next(x)
	}
	s.averages[0], s.averages[1], s.averages[2] = e1, e2, e3

	e4, e5, e6 := s.averages[3], s.averages[4], s.averages[5]
	for i, third := range out {
		var fourth, fifth, sixth float64
		e4, fourth = e4.Next(third)
		e5, fifth = e5.Next(fourth)
		e6, sixth = e6.Next(fifth)
		// The weights add up to 1, and differences keep a constant price exact.
		out[i] = third + (float64(s.weights[1]*(fourth-third)) + float64(s.weights[2]*(fifth-third)) + float64(s.weights[3]*(sixth-third)))
	}
	s.averages[3], s.averages[4], s.averages[5] = e4, e5, e6
}

// HullMA is Hull's moving average, which has almost no lag. The period is at
// least 2.
//
//	HullMA = WMA(2·WMA(x, ⌊n/2⌋) − WMA(x, n), ⌊√n⌋)
func HullMA(period int) window.Func[float64, float64] {
	root := int(math.Sqrt(float64(max(period, 0))))
	half, whole, last := WMA(period/2), WMA(period), WMA(root)
	return onPrices(define.WithPeriod("HullMA", period, 2), period+root-2, func() priceFormula {
		return &hull{define.Start(half), define.Start(whole), formula.NewRolling(define.Start(last), root)}
	})
}

type hull struct {
	half, whole formula.Window
	last        formula.Rolling
}

func (s *hull) Run(_ []event.Index, in, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	ahead, whole := scratch.Column(), scratch.Column()
	s.half.Run(nil, in, ahead)
	s.whole.Run(nil, in, whole)
	for i, half := range ahead {
		ahead[i] = half + (half - whole[i])
	}
	s.last.Run(ahead, out)
}
