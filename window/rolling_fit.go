package window

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/slide"
)

// Regression is the least-squares line A = Slope·B + Intercept.
type Regression struct {
	Slope, Intercept float64
	// R2 is the share of the variance of A that the line explains, from 0 to 1.
	// It is NaN while A is constant.
	R2 float64
	// StdErr is the typical distance from the line: √(Σ residual² / (n − 2)).
	StdErr float64
}

// RollingRegression fits the line that predicts A from B. It needs three pairs,
// and is NaN while B is constant. StdErr comes from a difference of sums, so it is
// exact only to about 1e-8 of the deviation of A.
//
// It ignores a pair with a NaN in it and costs amortised O(1) a sample.
func RollingRegression[S event.Span](size S, opts ...Option) Func[event.Pair[float64, float64], Regression] {
	return defineRollingRegression(offset.Of(size), opts)
}

//go:noinline
func defineRollingRegression(size offset.Span, opts []Option) Func[event.Pair[float64, float64], Regression] {
	return rollingKernel(slide.Rules{Name: "RollingRegression", Needs: 3, Least: 3}, size, opts, slide.Regression[Regression]{})
}

// RollingSpread gives the newest A, less as much of B as hedges it.
//
//	A − beta·B
//
// beta is [RollingBeta], so that is NaN while B is constant.
// It ignores a pair with a NaN in it and costs amortised O(1) a sample.
func RollingSpread[S event.Span](size S, opts ...Option) Func[event.Pair[float64, float64], float64] {
	return defineRollingSpread(offset.Of(size), opts)
}

//go:noinline
func defineRollingSpread(size offset.Span, opts []Option) Func[event.Pair[float64, float64], float64] {
	return rollingKernel(slide.Rules{Name: "RollingSpread", Needs: 2, Least: 2}, size, opts, slide.Spread{})
}

// RollingVWAP is [VWAP] over a window. It is NaN while that holds no volume.
//
// It ignores a pair with a NaN in it and costs amortised O(1) a sample.
func RollingVWAP[S event.Span](size S, opts ...Option) Func[event.Pair[float64, float64], float64] {
	return defineRollingVWAP(offset.Of(size), opts)
}

//go:noinline
func defineRollingVWAP(size offset.Span, opts []Option) Func[event.Pair[float64, float64], float64] {
	return rollingKernel(slide.Rules{Name: "RollingVWAP"}, size, opts, slide.VWAP{})
}

// Reversion describes a series that is pulled back towards a level.
type Reversion struct {
	// Rate is the share of the distance from Mean that one step removes.
	Rate float64
	// Mean is that level. It is NaN at a Rate of 0.
	Mean float64
	// StdErr is the deviation of the noise in a step.
	StdErr float64
}

// RollingReversion fits an Ornstein-Uhlenbeck process, by the [RollingRegression]
// of each sample on the one before. A window of n samples holds n − 1 such pairs,
// and needs 4 samples. One over a span holds the pairs that end in it.
//
//	Rate = 1 − slope,  Mean = intercept / Rate
//
// It ignores NaN and costs amortised O(1) a sample.
func RollingReversion[S event.Span](size S, opts ...Option) Func[float64, Reversion] {
	return defineRollingReversion(offset.Of(size), opts)
}

//go:noinline
func defineRollingReversion(size offset.Span, opts []Option) Func[float64, Reversion] {
	rules := slide.Rules{Name: "RollingReversion", Needs: 4, Least: 4}
	return rollingDefine(rules, size, opts, func(s slide.Shape) func() slide.State[float64, Reversion] {
		first := math.NaN()
		if s.Pad {
			first = 0
		}
		s.Count, s.Min = max(s.Count-1, 0), max(s.Min-1, 1)
		fits, columns := slide.Aggregate(s, slide.Regression[Regression]{}), new(reversionColumns)
		states := formula.States(0, nil, func() formula.Formula[float64, Reversion] {
			return &reversion{columns: columns, fit: fits(), last: first}
		})
		return func() slide.State[float64, Reversion] { return states() }
	})
}

type reversionColumns struct {
	pairs formula.Pool[slide.Pair]
	fits  formula.Pool[Regression]
}

type reversion struct {
	columns *reversionColumns                   `checkpoint:"-"`
	fit     slide.State[slide.Pair, Regression] `checkpoint:"fit"`
	last    float64                             `checkpoint:"last"`
}

func (s *reversion) Run(at []event.Index, in []float64, out []Reversion) {
	pairs, fits := s.columns.pairs.Get(), s.columns.fits.Get()
	defer s.columns.pairs.Put(pairs)
	defer s.columns.fits.Put(fits)
	for i, x := range in {
		pairs[i], s.last = slide.Pair{A: x, B: s.last}, x
	}
	s.fit.Run(at, pairs[:len(in)], fits[:len(in)])
	for i, fit := range fits[:len(in)] {
		rate := 1 - fit.Slope
		out[i] = Reversion{rate, formula.Ratio(fit.Intercept, rate), fit.StdErr}
	}
}
