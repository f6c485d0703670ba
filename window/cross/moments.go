package cross

import (
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/scale"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Demean takes from each cell what the row has in common.
//
//	x − mean
func Demean(columns []string) window.Func[event.Row, event.Row] {
	return onRows(named("Demean", columns), columns, func(cells, _ []float64) { centre(cells) })
}

// centre subtracts the mean. It works from the first cell, so that a high level costs
// no digits, and equal cells give exactly 0.
func centre(cells []float64) {
	first, sum := cells[0], 0.0
	for _, x := range cells {
		sum += x - first
	}
	mean := sum / float64(len(cells))
	for i, x := range cells {
		cells[i] = scale.Finite(x - first - mean)
	}
}

// deviation centres the cells, and returns their standard deviation.
func deviation(cells []float64) float64 {
	centre(cells)
	var squares float64
	for _, x := range cells {
		squares += scale.Square(x)
	}
	return math.Sqrt(scale.Mean(squares/float64(len(cells)-1), squares))
}

// Zscore is each cell's distance from the mean of the row, in standard deviations.
// It is NaN if the cells are all equal.
//
//	(x − mean) / std
func Zscore(columns []string) window.Func[event.Row, event.Row] {
	return onRows(named("Zscore", columns), columns, func(cells, _ []float64) {
		std := deviation(cells)
		for i := range cells {
			cells[i] = formula.Ratio(cells[i], std)
		}
	})
}

// Std is the standard deviation of the n cells of a row, which may have any length.
//
//	√(Σ(x − mean)² / (n − 1))
func Std() window.Func[event.Row, float64] {
	blank := func(row event.Row) bool { return !slices.ContainsFunc(row, isNumber) }
	return define.Func(define.Named("Std"), 0, blank, func() formula.Formula[event.Row, float64] { return new(std) })
}

type std struct {
	cells []float64 `checkpoint:"-"`
}

func (s *std) Run(_ []event.Index, in []event.Row, out []float64) {
	for i, row := range in {
		out[i] = math.NaN()
		if s.cells = numbers(s.cells[:0], row); len(s.cells) > 1 {
			out[i] = deviation(s.cells)
		}
	}
}

// Weights scales a row of scores so that their sizes add up to gross. A row of zeros
// stays as it is. After [Demean], the weights also add up to 0.
//
//	gross · x / Σ|x|
func Weights(columns []string, gross float64) window.Func[event.Row, event.Row] {
	return onRows(named("Weights", columns, gross).Positive("gross", gross), columns, func(cells, _ []float64) {
		var sum float64
		for _, x := range cells {
			sum += math.Abs(x)
		}
		if sum = scale.Finite(sum); sum != 0 {
			for i, x := range cells {
				cells[i] = x / sum * gross
			}
		}
	})
}
