package model

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/scale"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// DickeyFuller is the augmented Dickey-Fuller statistic over the last n steps x − x′.
// It fits each step on a constant, on x′, and on the lags steps before it, and gives
// the slope of x′ over its standard error. In a long window, a result below about
// −2.86 says that the series reverts to a mean, at the 5% level.
//
// lags is from 0 to 31, and n is at least lags + 3.
func DickeyFuller(n, lags int) window.Func[float64, float64] {
	c := define.Named("DickeyFuller", n, lags).Count("number of lags", lags, 0, maxRegressors-1).Period("window", n, lags+3)
	cov := window.RollingCov(n)
	return define.Func(c, n+lags, nil, func() formula.Formula[float64, float64] {
		s := &dickeyFuller{squares: newLeastSquares(lags+2, cov), freedom: float64(n - lags - 2), last: math.NaN()}
		for i := range lags {
			s.lags = append(s.lags, formula.NewLag(i+1))
		}
		return s
	})
}

type dickeyFuller struct {
	squares leastSquares  `checkpoint:"squares"`
	lags    []formula.Lag `checkpoint:"lags"`
	last    float64       `checkpoint:"last"`
	freedom float64       `checkpoint:"-"`
}

func (s *dickeyFuller) Run(_ []event.Index, in, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	levels, steps := scratch.Column(), scratch.Column()
	for t, x := range in {
		levels[t], steps[t], s.last = s.last, x-s.last, x
	}
	var variables [][]float64
	for i := range s.lags {
		variables = append(variables, scratch.Column())
		s.lags[i].Run(steps, variables[i])
	}
	covs, level := s.squares.run(nil, append(variables, levels, steps), scratch, nil), len(s.lags)
	for t := range out {
		out[t] = math.NaN()
		if s.squares.factor(covs, t) {
			// The level is the last regressor, so its slope needs no solving.
			slope, spread := s.squares.row(level + 1)[level], s.squares.row(level)[level]
			out[t] = slope * math.Sqrt(s.freedom*scale.Ratio(spread, s.squares.unexplained()))
		}
	}
}

// VarianceRatio is Lo and MacKinlay's ratio over the last n returns. It is near 1 for
// a random walk, above 1 if returns go on, and below 1 if they turn back. q is at least
// 2, and below n. S is each of the m = n − q + 1 sums of q returns in a row.
//
//	Σ(S − q·mean)² / (q·m·(1 − q/n)) / var
func VarianceRatio(n, q int) window.Func[float64, float64] {
	c := define.Named("VarianceRatio", n, q).Period("number of returns in a sum", q, 2).Period("window", n, q+1)
	m := n - q + 1
	sums, mean, variance := define.Rolling(window.RollingSum, q), define.Rolling(window.RollingMean, n), define.Rolling(window.RollingVar, n)
	sumMean, sumVariance := define.Rolling(window.RollingMean, m), define.Rolling(window.RollingVar, m)
	return define.Func(c, n-1, nil, func() formula.Formula[float64, float64] {
		return &varianceRatio{sums(), mean(), variance(), sumMean(), sumVariance(), float64(n), float64(q)}
	})
}

type varianceRatio struct {
	sums        formula.Rolling `checkpoint:"sums"`
	mean        formula.Rolling `checkpoint:"mean"`
	variance    formula.Rolling `checkpoint:"variance"`
	sumMean     formula.Rolling `checkpoint:"sumMean"`
	sumVariance formula.Rolling `checkpoint:"sumVariance"`
	n, q        float64         `checkpoint:"-"`
}

func (s *varianceRatio) Run(_ []event.Index, in, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	sums, mean, variance, sumMean := scratch.Column(), scratch.Column(), scratch.Column(), scratch.Column()
	s.sums.Run(in, sums)
	s.mean.Run(in, mean)
	s.variance.Run(in, variance)
	s.sumMean.Run(sums, sumMean)
	s.sumVariance.Run(sums, out)
	m := s.n - s.q + 1
	divisor := s.q * m * (1 - s.q/s.n)
	for t, sumVariance := range out {
		offset := sumMean[t] - float64(s.q*mean[t])
		out[t] = scale.Ratio(float64((m-1)*sumVariance)+float64(m*offset*offset), variance[t]) / divisor
	}
}
