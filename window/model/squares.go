package model

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/scale"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

type pair = event.Pair[float64, float64]

// maxRegressors bounds the memory of a fit, which grows with the square.
const maxRegressors = 32

// leastSquares fits the last of its variables on the others, from their covariances.
type leastSquares struct {
	// covs is the lower triangle, row by row.
	covs  []window.State[pair, float64] `checkpoint:"covs"`
	size  int                           `checkpoint:"-"` // the number of variables
	cells []float64                     `checkpoint:"-"` // the triangle of one sample
}

var pairs formula.Pool[pair]

func newLeastSquares(size int, cov window.Func[pair, float64]) leastSquares {
	s := leastSquares{size: size, cells: make([]float64, size*(size+1)/2)}
	for range s.cells {
		s.covs = append(s.covs, define.Start(cov))
	}
	return s
}

// run takes a column for each variable, and returns one for each covariance.
func (s *leastSquares) run(at []event.Index, variables [][]float64, scratch *formula.Scratch, covs [][]float64) [][]float64 {
	both := pairs.Get()
	defer pairs.Put(both)
	for i, a := range variables {
		for _, b := range variables[:i+1] {
			for t := range a {
				both[t] = pair{A: a[t], B: b[t]}
			}
			out := scratch.Column()
			s.covs[len(covs)].Run(at, both[:len(a)], out)
			covs = append(covs, out)
		}
	}
	return covs
}

// row returns row i of the triangle.
func (s *leastSquares) row(i int) []float64 { return s.cells[i*(i+1)/2:][:i+1] }

// factor makes the triangle that of L·D·Lᵀ for sample t, with D on its diagonal: the
// variance of each variable that those before it do not explain. It reports whether
// every regressor has some.
func (s *leastSquares) factor(covs [][]float64, t int) bool {
	// Below this share of a regressor's variance, what is left is rounding.
	const collinear = 1e-12
	for i, column := range covs {
		s.cells[i] = column[t]
	}
	for i := range s.size {
		row := s.row(i)
		for j := 1; j < i; j++ {
			for m, l := range s.row(j)[:j] {
				row[j] -= float64(l * row[m])
			}
		}
		variance := row[i]
		for j, c := range row[:i] {
			row[j] = c / s.row(j)[j]
			row[i] -= float64(row[j] * c)
		}
		if i < s.size-1 && !(scale.Sound(row[i]) && row[i] > collinear*variance) {
			return false
		}
	}
	return !math.IsNaN(s.unexplained())
}

// unexplained is the variance of the residuals, after factor.
func (s *leastSquares) unexplained() float64 { return max(s.cells[len(s.cells)-1], 0) }

// slopes solves for the regressors' slopes, after factor.
func (s *leastSquares) slopes(out []float64) {
	copy(out, s.row(s.size-1))
	for i := len(out) - 1; i > 0; i-- {
		for j, l := range s.row(i)[:i] {
			out[j] -= float64(l * out[i])
		}
	}
}
