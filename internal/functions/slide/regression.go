package slide

import (
	"math"
	"unsafe"

	"github.com/braid/braid/internal/functions/scale"
)

// fitted has the fields of window.Regression.
type fitted = struct{ Slope, Intercept, R2, StdErr float64 }

// Regression is the kernel of the least-squares line of x on y.
type Regression[Out ~fitted] struct{ comoments }

// Push implements [Kernel].
func (Regression[Out]) Push(b *pairBlock, cell *products, v Pair, n float64) Out {
	cells, out := [1]products{*cell}, [1]fitted{}
	scanRegression(b, cells[:], []Pair{v}, out[:], []float64{n})
	cell.x, cell.y = v.A, v.B
	return Out(out[0])
}

// Scan pushes many samples.
func (Regression[Out]) Scan(b *pairBlock, cells []products, in []Pair, out []Out, n []float64) int {
	return scanRegression(b, cells, in, underlying[fitted](out), n)
}

// underlying returns the memory of values as their underlying type, which T must be.
// It lets a loop be no generic function: those are compiled in the package that
// instantiates them, where this package's helpers are not inlined.
func underlying[T, Named any](values []Named) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

// scanRegression is pushPair with the sums in registers.
func scanRegression(b *pairBlock, cells []products, in []Pair, out []fitted, counts []float64) (i int) {
	t := &b.Total
	sumX, sumY, sumXX, sumYY, sumXY := t.x, t.y, t.xx, t.yy, t.xy
	cells, out, counts = cells[:len(in)], out[:len(in)], counts[:len(in)]
	for ; i < len(in) && !isNaN(in[i].A) && !isNaN(in[i].B); i++ {
		c, n := &cells[i], counts[i]
		dx, dy := in[i].A-b.Pivot.A, in[i].B-b.Pivot.B
		sumX, sumY = sumX+dx, sumY+dy
		sumXX, sumYY, sumXY = sumXX+float64(dx*dx), sumYY+float64(dy*dy), sumXY+float64(dx*dy)
		x, y := sumX+c.x, sumY+c.y
		xx, yy := float64(n*(sumXX+c.xx))-float64(x*x), float64(n*(sumYY+c.yy))-float64(y*y)
		xy := float64(n*(sumXY+c.xy)) - float64(x*y)
		c.x, c.y = in[i].A, in[i].B

		// A constant x has xx = 0, and so has one whose squares have all underflowed.
		if n < 3 || !scale.Sound(yy) || !scale.Sound(xx) && (xx != 0 || x != 0) {
			out[i] = fitted{nan, nan, nan, nan}
			continue
		}
		slope, per := xy/yy, 1/(n*(n-2))
		explained := float64(slope * xy)
		if explained > xx { // by rounding
			explained = xx
		}
		out[i] = fitted{
			Slope:     slope,
			Intercept: b.Pivot.A - float64(slope*b.Pivot.B) + float64((x-float64(slope*y))*(per*(n-2))),
			R2:        explained / xx,
			StdErr:    math.Sqrt((xx - explained) * per),
		}
	}
	t.x, t.y, t.xx, t.yy, t.xy = sumX, sumY, sumXX, sumYY, sumXY
	return i
}

// Spread is the kernel of x − beta·y for the newest sample.
type Spread struct{ comoments }

// Push implements [Kernel].
func (Spread) Push(b *pairBlock, cell *products, v Pair, n float64) float64 {
	_, _, _, yy, xy := pushPair(b, cell, v, n)
	return v.A - float64(ratio(xy, yy)*v.B)
}

// Scan pushes many samples.
func (Spread) Scan(b *pairBlock, cells []products, in []Pair, out, n []float64) (i int) {
	for ; i < len(in) && !missing(in[i]); i++ {
		_, _, _, yy, xy := pushPair(b, &cells[i], in[i], n[i])
		out[i] = in[i].A - float64(ratio(xy, yy)*in[i].B)
	}
	return i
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
	one := traded(v)
	b.Total.A += one.A
	b.Total.B += one.B
	turnover, volume := b.Total.A+cell.A, b.Total.B+cell.B
	*cell = one
	return averagePrice(turnover, volume)
}

// Scan pushes many samples.
func (VWAP) Scan(b *Block[Pair, Pair], cells, in []Pair, out, _ []float64) (i int) {
	total := b.Total
	for ; i < len(in) && !isNaN(in[i].A) && !isNaN(in[i].B); i++ {
		one := traded(in[i])
		total = Pair{A: total.A + one.A, B: total.B + one.B}
		cells[i], out[i] = one, averagePrice(total.A+cells[i].A, total.B+cells[i].B)
	}
	b.Total = total
	return i
}

// traded returns the turnover and the volume of one sample.
func traded(v Pair) Pair {
	one := Pair{A: float64(v.A * math.Abs(v.B)), B: math.Abs(v.B)}
	if one.A == 0 && v.A != 0 && v.B != 0 {
		one.A = math.SmallestNonzeroFloat64 // tells an underflow from a true 0
	}
	return one
}

func averagePrice(turnover, volume float64) float64 {
	if turnover != 0 && !scale.Sound(math.Abs(turnover)) {
		return nan
	}
	return scale.Ratio(turnover, volume)
}
