package slide

import (
	"math"

	"github.com/braid/braid/internal/scale"
)

// fitted has the fields of window.Regression.
type fitted = struct{ Slope, Intercept, R2, StdErr float64 }

// Regression is the kernel of the least-squares line of x on y.
type Regression[Out ~fitted] struct{ comoments }

// Push implements [Kernel].
func (Regression[Out]) Push(b *pairBlock, cell *products, v Pair, n float64) Out {
	return Out(pushRegression(b, cell, v, n))
}

// Scan pushes many samples.
func (Regression[Out]) Scan(b *pairBlock, cells []products, in []Pair, out []Out, n []float64) (i int) {
	for ; i < len(in) && !isNaN(in[i].A) && !isNaN(in[i].B); i++ {
		out[i] = Out(pushRegression(b, &cells[i], in[i], n[i]))
	}
	return i
}

func pushRegression(b *pairBlock, cell *products, v Pair, n float64) fitted {
	x, y, xx, yy, xy := pushPair(b, cell, v, n)
	slope := ratio(xy, yy)
	outOfRange := !scale.Sound(xx) && (xx != 0 || x != 0) // x varies, but its squares do not show it
	if n < 3 || isNaN(slope) || outOfRange {
		return fitted{nan, nan, nan, nan}
	}
	explained := float64(slope * xy)
	if explained > xx { // by rounding
		explained = xx
	}
	return fitted{
		Slope:     slope,
		Intercept: b.Pivot.A - float64(slope*b.Pivot.B) + (x-float64(slope*y))/n,
		R2:        ratio(explained, xx),
		StdErr:    math.Sqrt((xx - explained) / (n * (n - 2))),
	}
}

// Spread is the kernel of x − beta·y for the newest sample.
type Spread struct{ comoments }

// Push implements [Kernel].
func (Spread) Push(b *pairBlock, cell *products, v Pair, n float64) float64 {
	_, _, _, yy, xy := pushPair(b, cell, v, n)
	return v.A - float64(ratio(xy, yy)*v.B)
}

// VWAP is the kernel of Σx·|y| / Σ|y|. Its aggregate holds those two sums.
type VWAP struct{}

// Zeros implements [Kernel].
func (VWAP) Zeros(int, Pair) Pair { return Pair{} }

// Fold implements [Kernel].
func (VWAP) Fold(cells []Pair, _ Pair) {
	var tail Pair
	for i := len(cells) - 1; i >= 0; i-- {
		cells[i], tail = tail, Pair{A: tail.A + cells[i].A, B: tail.B + cells[i].B}
	}
}

// Push implements [Kernel].
func (VWAP) Push(b *Block[Pair, Pair], cell *Pair, v Pair, _ float64) float64 {
	one := Pair{A: float64(v.A * math.Abs(v.B)), B: math.Abs(v.B)}
	if one.A == 0 && v.A != 0 && v.B != 0 {
		one.A = math.SmallestNonzeroFloat64 // tells an underflow from a true 0
	}
	b.Total.A += one.A
	b.Total.B += one.B
	turnover, volume := b.Total.A+cell.A, b.Total.B+cell.B
	*cell = one
	if turnover != 0 && !scale.Sound(math.Abs(turnover)) {
		return nan
	}
	return scale.Ratio(turnover, volume)
}
