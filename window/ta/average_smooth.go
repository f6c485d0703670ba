package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// T3 is Tillson's moving average, which is smoother than an EMA and lags less. The
// factor v, from 0 to 1 and usually 0.7, trades overshoot for speed.
//
//	GD(x) = (1 + v)·EMA(x) − v·EMA(EMA(x))
//	T3    = GD(GD(GD(x)))
func T3(period int, factor float64) window.Func[float64, float64] {
	c := define.Named("T3", period, factor).Count("period", period, 1, longestT3).Fraction("factor", factor)
	v, u := factor, 1+factor
	plan := &t3Plan{period, 2 / float64(period+1), -3 * u * u * v, 3 * u * v * v, -v * v * v}
	return onPrices(c, 6*(period-1), func() priceFormula { return &t3{plan: plan} })
}

// longestT3 keeps the warm-up within a 32-bit int.
const longestT3 = 250_000_000

// t3Plan has the weights of the last three of six averages in a row. The third has
// the rest.
type t3Plan struct {
	period                      int
	alpha, fourth, fifth, sixth float64
}

// t3 keeps plain numbers, since six of formula.Smoother do not fit in registers.
type t3 struct {
	plan     *t3Plan    `checkpoint:"-"`
	averages [6]float64 `checkpoint:"averages"`
	started  int        `checkpoint:"started"` // how many of them have the samples that they start from
	seen     int        `checkpoint:"seen"`    // by the next
}

func (s *t3) Run(_ []event.Index, in, out []float64) {
	p, e := s.plan, &s.averages
	for ; len(in) > 0 && (s.started < len(e) || p.period == 1); in, out = in[1:], out[1:] {
		s.seed(in[0])
		out[0] = p.blend(e[2], e[3], e[4], e[5])
	}
	alpha, e1, e2, e3, e4, e5, e6 := p.alpha, e[0], e[1], e[2], e[3], e[4], e[5]
	out = out[:len(in)]
	for i, x := range in {
		e1 += float64(alpha * (x - e1))
		e2 += float64(alpha * (e1 - e2))
		e3 += float64(alpha * (e2 - e3))
		e4 += float64(alpha * (e3 - e4))
		e5 += float64(alpha * (e4 - e5))
		e6 += float64(alpha * (e5 - e6))
		out[i] = p.blend(e3, e4, e5, e6)
	}
	*e = [6]float64{e1, e2, e3, e4, e5, e6}
}

// blend works on differences, which keeps a constant price exact.
func (p *t3Plan) blend(e3, e4, e5, e6 float64) float64 {
	return e3 + (float64(p.fourth*(e4-e3)) + float64(p.fifth*(e5-e3)) + float64(p.sixth*(e6-e3)))
}

// seed takes a sample while an average still lacks the mean that it starts from.
func (s *t3) seed(x float64) {
	if s.plan.period == 1 { // each average is its newest sample
		s.averages, s.started = [6]float64{}, 0
	}
	for k := range s.averages {
		e := &s.averages[k]
		if k < s.started {
			*e += float64(s.plan.alpha * (x - *e))
		} else {
			s.seen++
			*e += (x - *e) / float64(s.seen)
			if s.seen < s.plan.period {
				return
			}
			s.started, s.seen = k+1, 0
		}
		x = *e
	}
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
	half  formula.Window  `checkpoint:"half"`
	whole formula.Window  `checkpoint:"whole"`
	last  formula.Rolling `checkpoint:"last"`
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
