package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/opaque"
	"github.com/braid/braid/internal/functions/scale"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// RollingRegression fits the first cell of the last n rows on their other cells, by
// least squares. regressors names those, up to 32, and n is at least two more than
// their number. The output has these columns, and then a slope under each name:
//
//	forecast   the first cell as the fit before this row predicts it
//	r2         the share of its variance that the fit explains
//	intercept
//
// The fit is NaN if a regressor is constant, or follows from the others. A row of
// another length is ignored. With k regressors, a sample costs O(k³).
func RollingRegression(n int, regressors []string) window.Func[event.Row, event.Row] {
	c := define.Named("RollingRegression", n, counted(regressors)).Period("window", n, len(regressors)+2)
	return defineRegression(c, regressors, n-1, event.Unknown, window.RollingCov(n), window.RollingMean(n))
}

// EwRegression is [RollingRegression] over all the rows, with weights that decay.
func EwRegression(decay window.Decay, regressors []string) window.Func[event.Row, event.Row] {
	cov := window.EwCov(decay)
	c := define.Named("EwRegression", strings.TrimSuffix(strings.TrimPrefix(cov.String(), "EwCov("), ")"), counted(regressors))
	c.Err = errors.Unwrap(cov.Check(event.Unknown))
	index := event.Unknown
	if cov.Check(event.Ticks) != nil {
		index = event.Times
	} else if cov.Check(event.Positional) != nil {
		index = event.Ticks
	}
	return defineRegression(c, regressors, len(regressors)+1, index, cov, window.EwMean(decay))
}

func counted(regressors []string) string { return fmt.Sprint(len(regressors), " regressors") }

// The columns before the slopes.
const (
	forecastColumn = iota
	r2Column
	interceptColumn
	slopeColumns
)

func defineRegression(c define.Call, regressors []string, warmup int, index event.Kind,
	cov window.Func[pair, float64], mean window.Func[float64, float64],
) window.Func[event.Row, event.Row] {
	k, columns := len(regressors), append([]string{"forecast", "r2", "intercept"}, regressors...)
	c = c.Count("number of regressors", k, 1, maxRegressors)
	for i := 0; i < len(columns) && c.Err == nil; i++ {
		c = c.Require(slices.Index(columns, columns[i]) == i, fmt.Sprintf("two columns are named %q", columns[i]))
	}
	return window.Define(window.Definition[event.Row, event.Row]{
		Name: c.Name, Err: c.Err, Warmup: max(warmup, 0), Index: index, Columns: columns,
		Missing: func(row event.Row) bool { return unfit(row, k+1) },
		New: func() window.Stepper[event.Row, event.Row] {
			s := &regression{squares: newLeastSquares(k+1, cov), wait: warmup, fit: slices.Repeat([]float64{math.NaN()}, k+1)}
			for range k + 1 {
				s.means = append(s.means, define.Start(mean))
			}
			return s
		},
	})
}

func unfit(row event.Row, width int) bool {
	return len(row) != width || slices.ContainsFunc(row, math.IsNaN)
}

type regression struct {
	opaque.State `checkpoint:"-"`
	squares      leastSquares                     `checkpoint:"squares"`
	means        []window.State[float64, float64] `checkpoint:"means"`
	wait         int                              `checkpoint:"wait"` // the rows left of the warm-up
	fit          []float64                        `checkpoint:"fit"`  // the latest intercept and slopes
}

func (s *regression) Step(at event.Index, row event.Row) event.Row {
	var out [1]event.Row
	s.piece([]event.Index{at}, []event.Row{row}, out[:])
	return out[0]
}

func (s *regression) Run(at []event.Index, in, out []event.Row) {
	for from := 0; from < len(in); from += formula.Longest {
		to := min(from+formula.Longest, len(in))
		s.piece(formula.Indexes(at, from, to), in[from:to], out[from:to])
	}
}

func (s *regression) piece(at []event.Index, in, out []event.Row) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	size := s.squares.size
	variables, means := make([][]float64, size), make([][]float64, size)
	for i := range size {
		variables[i], means[i] = scratch.Column(), scratch.Column()
	}
	for t, row := range in {
		ignored := unfit(row, size)
		for i, column := range variables {
			switch {
			case ignored:
				column[t] = math.NaN()
			case i < size-1:
				column[t] = row[i+1]
			default:
				column[t] = row[0]
			}
		}
	}
	for i, mean := range s.means {
		mean.Run(at, variables[i], means[i])
	}
	covs := s.squares.run(at, variables, scratch, nil)
	width := slopeColumns + size - 1
	block := slices.Repeat(event.Row{math.NaN()}, width*len(in))
	for t, row := range in {
		out[t] = block[t*width:][:width:width]
		if !math.IsNaN(variables[0][t]) {
			s.solve(out[t], row[1:], covs, means, t)
		}
	}
}

// solve fills out, which holds NaN, for sample t.
func (s *regression) solve(out, regressors []float64, covs, means [][]float64, t int) {
	forecast := s.fit[0]
	for i, x := range regressors {
		forecast += float64(s.fit[i+1] * x)
	}
	out[forecastColumn] = scale.Finite(forecast)
	if s.wait > 0 {
		s.wait--
	} else if s.squares.factor(covs, t) {
		slopes := out[slopeColumns:]
		s.squares.slopes(slopes)
		intercept := means[len(slopes)][t]
		for i, slope := range slopes {
			intercept -= float64(slope * means[i][t])
		}
		out[r2Column], out[interceptColumn] = 1-scale.Ratio(s.squares.unexplained(), covs[len(covs)-1][t]), intercept
	}
	copy(s.fit, out[interceptColumn:])
}
