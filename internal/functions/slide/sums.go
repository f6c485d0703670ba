package slide

import (
	"math"

	nans "github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/functions/scale"
)

type sumBlock = Block[float64, float64]

// sums aggregates by adding.
type sums struct{}

func (sums) Zeros(int, float64) float64 { return 0 }

// Fold adds in fours, so that few additions wait for one another.
func (sums) Fold(cells []float64, _ float64) {
	var tail float64
	n := len(cells)
	if vector {
		tail, n = foldSumsAVX2(cells), n%4
	}
	for ; n >= 4; n -= 4 {
		c := (*[4]float64)(cells[n-4:])
		ab, cd := c[0]+c[1], c[2]+c[3]
		c[0], c[1], c[2], c[3] = tail+(c[1]+cd), tail+cd, tail+c[3], tail
		tail += ab + cd
	}
	for i := n - 1; i >= 0; i-- {
		cells[i], tail = tail, tail+cells[i]
	}
}

func pushSum(b *sumBlock, cell *float64, v float64) float64 {
	b.Total += v
	sum := b.Total + *cell
	*cell = v
	return sum
}

// scanSums gives each window's sum, or its mean.
func scanSums(b *sumBlock, cells, in, out, n []float64, mean bool) (i int) {
	if vector {
		i = scanSumsAVX2(&b.Total, &cells[0], &in[0], &out[0], &n[0], len(in), mean)
	}
	total := b.Total
	for ; i < len(in) && !isNaN(in[i]); i++ {
		total += in[i]
		v := total + cells[i]
		if mean {
			v /= n[i]
		}
		cells[i], out[i] = in[i], v
	}
	b.Total = total
	return i
}

// sweepSums is Sweep for a sum, divided by the window's length if mean.
func sweepSums(cells, in, out []float64, tails *tailSpace, mean bool) bool {
	const longest = 128 // beyond it, a scan is as fast and reads the samples once
	if len(cells) > longest || nans.Any(in) {
		return false
	}
	sweepSumsAVX2(&in[0], &out[0], tails, len(cells), len(out), mean)
	copy(cells, in[len(out):])
	return true
}

// Sum is the kernel of Σx.
type Sum struct{ sums }

// Push implements [Kernel].
func (Sum) Push(b *sumBlock, cell *float64, v, _ float64) float64 { return pushSum(b, cell, v) }

// Scan pushes many samples.
func (Sum) Scan(b *sumBlock, cells, in, out, n []float64) int {
	return scanSums(b, cells, in, out, n, false)
}

// Sweep takes whole blocks.
func (Sum) Sweep(cells, in, out []float64, tails *tailSpace) bool {
	return sweepSums(cells, in, out, tails, false)
}

// Mean is the kernel of Σx/n.
type Mean struct{ sums }

// Push implements [Kernel].
func (Mean) Push(b *sumBlock, cell *float64, v, n float64) float64 { return pushSum(b, cell, v) / n }

// Scan pushes many samples.
func (Mean) Scan(b *sumBlock, cells, in, out, n []float64) int {
	return scanSums(b, cells, in, out, n, true)
}

// Sweep takes whole blocks.
func (Mean) Sweep(cells, in, out []float64, tails *tailSpace) bool {
	return sweepSums(cells, in, out, tails, true)
}

// Rms is the kernel of √(Σx²/n).
type Rms struct{ sums }

// Push implements [Kernel].
func (Rms) Push(b *sumBlock, cell *float64, v, n float64) float64 {
	return rootOfMean(pushSum(b, cell, boundedSquare(v)), n)
}

// Scan pushes many samples.
func (Rms) Scan(b *sumBlock, cells, in, out, n []float64) (i int) {
	total := b.Total
	for ; i < len(in) && !isNaN(in[i]); i++ {
		square := boundedSquare(in[i])
		total += square
		cells[i], out[i] = square, rootOfMean(total+cells[i], n[i])
	}
	b.Total = total
	return i
}

func boundedSquare(v float64) float64 {
	square := scale.Square(v)
	if square > 1/scale.Least && math.Abs(v) <= math.MaxFloat64 {
		return nan // or else the sum could overflow, and pass for an infinite sample
	}
	return square
}

func rootOfMean(sum, n float64) float64 {
	mean := sum / n
	if mean < scale.Least && sum > 0 {
		return nan
	}
	return math.Sqrt(mean)
}
