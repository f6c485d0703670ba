package ta

import (
	"math"

	"github.com/braid/braid/window"
)

// EMA is the exponential moving average. It starts from the mean of the first n
// samples, where [window.EwMean] answers from the first.
//
//	EMA = EMA′ + 2/(n+1) · (x − EMA′)
func EMA(period int) window.Func[float64, float64] {
	return defineOnPrices(withPeriod("EMA", period, 1), period-1, func() formula[float64, float64] {
		s := exponential(period)
		return &s
	})
}

// DEMA is the double exponential moving average.
//
//	DEMA = 2·EMA(x) − EMA(EMA(x))
func DEMA(period int) window.Func[float64, float64] {
	return defineOnPrices(withPeriod("DEMA", period, 1), 2*(period-1), func() formula[float64, float64] {
		return &dema{exponential(period), exponential(period)}
	})
}

type dema struct{ once, twice smoother }

func (s *dema) next(x float64) float64 {
	once := s.once.next(x)
	return once + (once - s.twice.next(once))
}

// TEMA is the triple exponential moving average.
//
//	TEMA = 3·EMA(x) − 3·EMA(EMA(x)) + EMA(EMA(EMA(x)))
func TEMA(period int) window.Func[float64, float64] {
	return defineOnPrices(withPeriod("TEMA", period, 1), 3*(period-1), func() formula[float64, float64] {
		return &tema{exponential(period), exponential(period), exponential(period)}
	})
}

type tema struct{ once, twice, thrice smoother }

func (s *tema) next(x float64) float64 {
	once := s.once.next(x)
	twice := s.twice.next(once)
	return float64(3*(once-twice)) + s.thrice.next(twice)
}

// WMA is the weighted moving average. The window's oldest sample has weight 1
// and its newest weight n.
//
//	WMA = Σ i·x[i] / Σ i
func WMA(period int) window.Func[float64, float64] {
	sums := window.RollingAggregate(period, func(x float64) ramp { return ramp{1, x, x} }, ramp.then)
	return defineOnPrices(withPeriod("WMA", period, 1), period-1, func() formula[float64, float64] {
		return wma{start(sums)}
	})
}

// ramp sums a run of samples, plainly and with the weights 1 to n.
type ramp struct{ n, plain, weighted float64 }

func (r ramp) then(next ramp) ramp {
	return ramp{r.n + next.n, r.plain + next.plain, r.weighted + next.weighted + float64(r.n*next.plain)}
}

type wma struct{ sums window.State[float64, ramp] }

func (s wma) next(x float64) float64 {
	r := s.sums.Step(0, x)
	return r.weighted / (r.n * (r.n + 1) / 2)
}

// TRIMA is the triangular moving average: a mean of means, whose weights rise
// to the middle of the window and fall again.
//
//	TRIMA = mean(mean(x, ⌈n/2⌉), ⌊n/2⌋ + 1)
func TRIMA(period int) window.Func[float64, float64] {
	inner := rollingOf(window.RollingMean, (period+1)/2)
	outer := rollingOf(window.RollingMean, period/2+1)
	return defineOnPrices(withPeriod("TRIMA", period, 1), period-1, func() formula[float64, float64] {
		return &trima{inner(), outer()}
	})
}

type trima struct{ inner, outer rolling }

func (s *trima) next(x float64) float64 { return s.outer.next(s.inner.next(x)) }

// KAMA is Kaufman's adaptive moving average, which follows a trending price
// closely and a wandering one slowly. It starts from the n-th sample. A price
// that has not moved for n samples has the efficiency 1.
//
//	efficiency = |x − x[t−n]| / Σ|x − x′|
//	KAMA       = KAMA′ + (2/31 + efficiency·(2/3 − 2/31))² · (x − KAMA′)
func KAMA(period int) window.Func[float64, float64] {
	net, path := window.Diff(period), rollingOf(window.RollingSum, period)
	return defineOnPrices(withPeriod("KAMA", period, 1), period, func() formula[float64, float64] {
		return &kama{net: start(net), path: path(), last: noPrevious(), wait: period}
	})
}

type kama struct {
	net   window.State[float64, float64]
	path  rolling
	last  previous
	wait  int
	value float64
}

func (s *kama) next(x float64) float64 {
	net, path := math.Abs(s.net.Step(0, x)), s.path.next(math.Abs(x-s.last.swap(x)))
	if s.wait > 0 {
		s.wait, s.value = s.wait-1, x
		return x
	}
	efficiency := 1.0
	if net < path {
		efficiency = net / path
	}
	const fast, slow = 2.0 / 3, 2.0 / 31
	speed := slow + float64(efficiency*(fast-slow))
	s.value += float64(speed * speed * (x - s.value))
	return s.value
}
