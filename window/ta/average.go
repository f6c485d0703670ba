package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/column"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/slide"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// EMA is the exponential moving average. It starts from the mean of the first n
// samples, where [window.EwMean] answers from the first.
//
//	EMA = EMA′ + 2/(n+1) · (x − EMA′)
func EMA(period int) window.Func[float64, float64] {
	return onPrices(define.WithPeriod("EMA", period, 1), period-1, func() priceFormula {
		return &ema{formula.Exponential(period)}
	})
}

type ema struct {
	average formula.Smoother `checkpoint:"average"`
}

func (s *ema) Run(_ []event.Index, in, out []float64) { s.average.Run(in, out) }

// DEMA is the double exponential moving average.
//
//	DEMA = 2·EMA(x) − EMA(EMA(x))
func DEMA(period int) window.Func[float64, float64] {
	return onPrices(define.WithPeriod("DEMA", period, 1), 2*(period-1), func() priceFormula {
		return &dema{formula.Exponential(period), formula.Exponential(period)}
	})
}

type dema struct {
	once  formula.Smoother `checkpoint:"once"`
	twice formula.Smoother `checkpoint:"twice"`
}

func (s *dema) Run(_ []event.Index, in, out []float64) {
	once, twice := s.once, s.twice
	for i, x := range in {
		var a, b float64
		once, a = once.Next(x)
		twice, b = twice.Next(a)
		out[i] = a + (a - b)
	}
	s.once, s.twice = once, twice
}

// TEMA is the triple exponential moving average.
//
//	TEMA = 3·EMA(x) − 3·EMA(EMA(x)) + EMA(EMA(EMA(x)))
func TEMA(period int) window.Func[float64, float64] {
	return onPrices(define.WithPeriod("TEMA", period, 1), 3*(period-1), func() priceFormula {
		return &tema{formula.Exponential(period), formula.Exponential(period), formula.Exponential(period)}
	})
}

type tema struct {
	once   formula.Smoother `checkpoint:"once"`
	twice  formula.Smoother `checkpoint:"twice"`
	thrice formula.Smoother `checkpoint:"thrice"`
}

func (s *tema) Run(_ []event.Index, in, out []float64) {
	once, twice, thrice := s.once, s.twice, s.thrice
	for i, x := range in {
		var a, b, c float64
		once, a = once.Next(x)
		twice, b = twice.Next(a)
		thrice, c = thrice.Next(b)
		out[i] = float64(3*(a-b)) + c
	}
	s.once, s.twice, s.thrice = once, twice, thrice
}

// WMA is the weighted moving average. The window's oldest sample has weight 1
// and its newest weight n.
//
//	WMA = Σ i·x[i] / Σ i
func WMA(period int) window.Func[float64, float64] {
	means := slide.Aggregate(slide.Shape{Count: max(period, 1), Min: period}, slide.Weighted{})
	c := define.WithPeriod("WMA", period, 1)
	d := window.Definition[float64, float64]{Name: c.Name, Err: c.Err}
	if c.Err == nil {
		d.Warmup = period - 1
		d.New = func() window.Stepper[float64, float64] { return means() }
	}
	return window.Define(d)
}

// TRIMA is the triangular moving average: a mean of means, whose weights rise
// to the middle of the window and fall again.
//
//	TRIMA = mean(mean(x, ⌈n/2⌉), ⌊n/2⌋ + 1)
func TRIMA(period int) window.Func[float64, float64] {
	inner := define.Rolling(window.RollingMean, (period+1)/2)
	outer := define.Rolling(window.RollingMean, period/2+1)
	return onPrices(define.WithPeriod("TRIMA", period, 1), period-1, func() priceFormula {
		return &trima{inner(), outer()}
	})
}

type trima struct {
	inner formula.Rolling `checkpoint:"inner"`
	outer formula.Rolling `checkpoint:"outer"`
}

func (s *trima) Run(_ []event.Index, in, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	means := scratch.Column()
	s.inner.Run(in, means)
	s.outer.Run(means, out)
}

// KAMA is Kaufman's adaptive moving average, which follows a trending price
// closely and a wandering one slowly. It starts from the n-th sample. A price
// that has not moved for n samples has the efficiency 1.
//
//	efficiency = |x − x[t−n]| / Σ|x − x′|
//	KAMA       = KAMA′ + (2/31 + efficiency·(2/3 − 2/31))² · (x − KAMA′)
func KAMA(period int) window.Func[float64, float64] {
	path := define.Rolling(window.RollingSum, period)
	return onPrices(define.WithPeriod("KAMA", period, 1), period, func() priceFormula {
		return &kama{past: formula.NewLag(period), path: path(), last: math.NaN(), wait: period}
	})
}

type kama struct {
	past  formula.Lag     `checkpoint:"past"`
	path  formula.Rolling `checkpoint:"path"`
	last  float64         `checkpoint:"last"`
	value float64         `checkpoint:"value"`
	wait  int             `checkpoint:"wait"`
}

func (s *kama) Run(_ []event.Index, in, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	steps, path, past := scratch.Column(), scratch.Column(), scratch.Column()
	steps[0], s.last = math.Abs(in[0]-s.last), in[len(in)-1]
	column.Distances(in[1:], in, steps[1:])
	s.path.Run(steps, path)
	s.past.Run(in, past)

	value, i := s.value, 0
	for ; s.wait > 0 && i < len(in); i++ {
		s.wait, value = s.wait-1, in[i]
	}
	past, path, out = past[:len(in)], path[:len(in)], out[:len(in)]
	for ; i < len(in); i++ {
		x := in[i]
		efficiency := 1.0
		if net := math.Abs(x - past[i]); net < path[i] {
			efficiency = net / path[i]
		}
		const fast, slow = 2.0 / 3, 2.0 / 31
		speed := slow + float64(efficiency*(fast-slow))
		value += float64(speed * speed * (x - value))
		out[i] = value
	}
	s.value = value
}
