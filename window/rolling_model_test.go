package window_test

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// This file holds each Rolling function's textbook formula, in arithmetic wide
// enough to be exact for the tests' samples.

type rollingPair = event.Pair[float64, float64]

// rollingSize picks a function's size type at run time.
type rollingSize struct {
	count int
	span  event.Index
}

// rollingCase is a function and its model, both over pairs. A function of one
// number reads A.
type rollingCase struct {
	name    string
	partial bool // by default
	pairs   bool
	// start returns fresh state and the function's stated warm-up.
	start func(rollingSize, ...window.Option) (window.State[rollingPair, float64], int, error)
	// model returns the exact answer, and the size of a rounding error's unit.
	model func(x, y []float64) (want, scale float64)
}

type rollingOnA struct {
	window.State[float64, float64]
}

func (s rollingOnA) Step(at event.Index, v rollingPair) float64 { return s.State.Step(at, v.A) }

func (s rollingOnA) Run(at []event.Index, in []rollingPair, out []float64) {
	a := make([]float64, len(in))
	for i, v := range in {
		a[i] = v.A
	}
	s.State.Run(at, a, out)
}

func rollingCaseOf[In any](
	byCount func(int, ...window.Option) window.Func[In, float64],
	bySpan func(event.Index, ...window.Option) window.Func[In, float64],
	model func(x, y []float64) (want, scale float64),
) rollingCase {
	_, pairs := any(*new(In)).(rollingPair)
	name, _, _ := strings.Cut(byCount(1).String(), "(")
	c := rollingCase{name: name, pairs: pairs, model: model}
	c.start = func(size rollingSize, opts ...window.Option) (window.State[rollingPair, float64], int, error) {
		f := byCount(size.count, opts...)
		if size.span != 0 {
			f = bySpan(size.span, opts...)
		}
		s, err := f.New()
		switch s := any(s).(type) {
		case window.State[float64, float64]:
			return rollingOnA{s}, f.Warmup(), nil
		case window.State[rollingPair, float64]:
			return s, f.Warmup(), nil
		}
		return nil, 0, err
	}
	return c
}

func (c rollingCase) extremum() rollingCase { c.partial = true; return c }

// wideFloat is a number with far more digits than any test needs.
type wideFloat struct{ *big.Float }

func wideOf[T int | float64](v T) wideFloat {
	return wideFloat{new(big.Float).SetPrec(512).SetFloat64(float64(v))}
}
func (a wideFloat) plus(b wideFloat) wideFloat {
	return wideFloat{new(big.Float).Add(a.Float, b.Float)}
}
func (a wideFloat) minus(b wideFloat) wideFloat {
	return wideFloat{new(big.Float).Sub(a.Float, b.Float)}
}
func (a wideFloat) times(b wideFloat) wideFloat {
	return wideFloat{new(big.Float).Mul(a.Float, b.Float)}
}
func (a wideFloat) over(b wideFloat) wideFloat {
	return wideFloat{new(big.Float).Quo(a.Float, b.Float)}
}
func (a wideFloat) float() float64 { v, _ := a.Float64(); return v }

func wideMean(x []float64) wideFloat {
	sum := wideOf(0)
	for _, v := range x {
		sum = sum.plus(wideOf(v))
	}
	return sum.over(wideOf(len(x)))
}

// wideMoment returns the mean product of the columns' deviations.
func wideMoment(columns ...[]float64) float64 {
	terms := slices.Repeat([]wideFloat{wideOf(1)}, len(columns[0]))
	for _, x := range columns {
		mean := wideMean(x)
		for i, v := range x {
			terms[i] = terms[i].times(wideOf(v).minus(mean))
		}
	}
	sum := wideOf(0)
	for _, term := range terms {
		sum = sum.plus(term)
	}
	return sum.over(wideOf(len(terms))).float()
}

func wideQuantile(x []wideFloat, q float64) wideFloat {
	slices.SortFunc(x, func(a, b wideFloat) int { return a.Cmp(b.Float) })
	whole, fraction := math.Modf(q * float64(len(x)-1))
	lo, hi := x[int(whole)], x[min(int(whole)+1, len(x)-1)]
	return lo.plus(hi.minus(lo).times(wideOf(fraction)))
}

// wideDistances returns |x - from|.
func wideDistances(x []float64, from wideFloat) []wideFloat {
	all := wideAll(x)
	for i, v := range all {
		all[i].Abs(v.minus(from).Float)
	}
	return all
}

func wideAll(x []float64) (all []wideFloat) {
	for _, v := range x {
		all = append(all, wideOf(v))
	}
	return all
}

func rollingLevel(x []float64) float64 { return max(slices.Max(x), -slices.Min(x)) }

func rollingCases() []rollingCase {
	type floats = []float64
	n := func(x floats) float64 { return float64(len(x)) }
	cov := func(x, y floats) float64 { return wideMoment(x, y) * n(x) / (n(x) - 1) }
	std := func(x floats) float64 { return math.Sqrt(cov(x, x)) }
	lastAt := func(x floats, v float64) (at float64) {
		for i := range x {
			if x[i] == v {
				at = float64(i)
			}
		}
		return at
	}
	own := func(v float64) (float64, float64) { return v, v }
	return []rollingCase{
		rollingCaseOf(window.RollingSum, window.RollingSum, func(x, _ floats) (float64, float64) {
			return wideMean(x).float() * n(x), rollingLevel(x) * n(x)
		}),
		rollingCaseOf(window.RollingMean, window.RollingMean, func(x, _ floats) (float64, float64) {
			return wideMean(x).float(), rollingLevel(x)
		}),
		rollingCaseOf(window.RollingRms, window.RollingRms, func(x, _ floats) (float64, float64) {
			return own(math.Hypot(wideMean(x).float(), math.Sqrt(wideMoment(x, x))))
		}),
		rollingCaseOf(window.RollingVar, window.RollingVar, func(x, _ floats) (float64, float64) { return own(cov(x, x)) }),
		rollingCaseOf(window.RollingStd, window.RollingStd, func(x, _ floats) (float64, float64) { return own(std(x)) }),
		rollingCaseOf(window.RollingZscore, window.RollingZscore, func(x, _ floats) (float64, float64) {
			return wideOf(x[len(x)-1]).minus(wideMean(x)).float() / std(x), 10
		}),
		rollingCaseOf(window.RollingSkew, window.RollingSkew, func(x, _ floats) (float64, float64) {
			if len(x) < 3 {
				return math.NaN(), 0
			}
			return math.Sqrt(n(x)*(n(x)-1)) / (n(x) - 2) * wideMoment(x, x, x) / math.Pow(wideMoment(x, x), 1.5), 100
		}),
		rollingCaseOf(window.RollingKurt, window.RollingKurt, func(x, _ floats) (float64, float64) {
			if len(x) < 4 {
				return math.NaN(), 0
			}
			k := wideMoment(x, x, x, x) / math.Pow(wideMoment(x, x), 2)
			return (n(x) - 1) / ((n(x) - 2) * (n(x) - 3)) * ((n(x)+1)*k - 3*(n(x)-1)), 1000
		}),
		rollingCaseOf(window.RollingCov, window.RollingCov, func(x, y floats) (float64, float64) { return cov(x, y), std(x) * std(y) }),
		rollingCaseOf(window.RollingCorr, window.RollingCorr, func(x, y floats) (float64, float64) { return cov(x, y) / std(x) / std(y), 1 }),
		rollingCaseOf(window.RollingBeta, window.RollingBeta, func(x, y floats) (float64, float64) {
			return cov(x, y) / cov(y, y), std(x) / std(y)
		}),
		rollingCaseOf(window.RollingAlpha, window.RollingAlpha, func(x, y floats) (float64, float64) {
			return wideMean(x).float() - cov(x, y)/cov(y, y)*wideMean(y).float(), rollingLevel(x) + std(x)/std(y)*rollingLevel(y)
		}),
		rollingCaseOf(window.RollingMin, window.RollingMin, func(x, _ floats) (float64, float64) { return slices.Min(x), 0 }).extremum(),
		rollingCaseOf(window.RollingMax, window.RollingMax, func(x, _ floats) (float64, float64) { return slices.Max(x), 0 }).extremum(),
		rollingCaseOf(window.RollingRange, window.RollingRange, func(x, _ floats) (float64, float64) {
			return slices.Max(x) - slices.Min(x), 0
		}).extremum(),
		rollingCaseOf(window.RollingArgmin, window.RollingArgmin, func(x, _ floats) (float64, float64) {
			return lastAt(x, slices.Min(x)), 0
		}).extremum(),
		rollingCaseOf(window.RollingArgmax, window.RollingArgmax, func(x, _ floats) (float64, float64) {
			return lastAt(x, slices.Max(x)), 0
		}).extremum(),
		rollingCaseOf(window.RollingMedian, window.RollingMedian, func(x, _ floats) (float64, float64) {
			return wideQuantile(wideAll(x), 0.5).float(), 0
		}),
		rollingCaseOf(
			func(n int, o ...window.Option) window.Func[float64, float64] {
				return window.RollingQuantile(n, 0.3, o...)
			},
			func(n event.Index, o ...window.Option) window.Func[float64, float64] {
				return window.RollingQuantile(n, 0.3, o...)
			},
			func(x, _ floats) (float64, float64) { return wideQuantile(wideAll(x), 0.3).float(), rollingLevel(x) }),
		rollingCaseOf(window.RollingIqr, window.RollingIqr, func(x, _ floats) (float64, float64) {
			return own(wideQuantile(wideAll(x), 0.75).minus(wideQuantile(wideAll(x), 0.25)).float())
		}),
		rollingCaseOf(window.RollingMad, window.RollingMad, func(x, _ floats) (float64, float64) {
			sum := wideOf(0)
			for _, d := range wideDistances(x, wideMean(x)) {
				sum = sum.plus(d)
			}
			return sum.float() / n(x), slices.Max(x) - slices.Min(x)
		}),
		rollingCaseOf(window.RollingMedianAD, window.RollingMedianAD, func(x, _ floats) (float64, float64) {
			return own(wideQuantile(wideDistances(x, wideQuantile(wideAll(x), 0.5)), 0.5).float())
		}),
		rollingCaseOf(window.RollingRank, window.RollingRank, func(x, _ floats) (float64, float64) {
			sorted := slices.Sorted(slices.Values(x))
			return 1 + (float64(slices.Index(sorted, x[len(x)-1]))+lastAt(sorted, x[len(x)-1]))/2, 0
		}),
	}
}
