package slide

import "math"

type sumBlock = Block[float64, float64]

// sums aggregates by adding.
type sums struct{ floats }

func (sums) Zeros(int, float64) float64 { return 0 }

func (sums) Fold(cells []float64, _ float64) {
	var tail float64
	for i := len(cells) - 1; i >= 0; i-- {
		cells[i], tail = tail, tail+cells[i]
	}
}

func pushSum(b *sumBlock, cell *float64, v float64) float64 {
	b.Total += v
	sum := b.Total + *cell
	*cell = v
	return sum
}

// scanSums gives each window's sum divided by n.
func scanSums(b *sumBlock, cells, in, out []float64, n float64) int {
	run := *b
	cells, out = cells[:len(in)], out[:len(in)]
	i := 0
	for ; i < len(in) && !isNaN(in[i]); i++ {
		out[i] = pushSum(&run, &cells[i], in[i]) / n
	}
	*b = run
	return i
}

// Sum is the kernel of Σx.
type Sum struct{ sums }

// Push implements [Kernel].
func (Sum) Push(b *sumBlock, cell *float64, v, _ float64) float64 { return pushSum(b, cell, v) }

// Scan pushes many samples.
func (Sum) Scan(b *sumBlock, cells, in, out []float64, _ float64) int {
	return scanSums(b, cells, in, out, 1)
}

// Mean is the kernel of Σx/n.
type Mean struct{ sums }

// Push implements [Kernel].
func (Mean) Push(b *sumBlock, cell *float64, v, n float64) float64 { return pushSum(b, cell, v) / n }

// Scan pushes many samples.
func (Mean) Scan(b *sumBlock, cells, in, out []float64, n float64) int {
	return scanSums(b, cells, in, out, n)
}

// Rms is the kernel of √(Σx²/n).
type Rms struct{ sums }

// Push implements [Kernel].
func (Rms) Push(b *sumBlock, cell *float64, v, n float64) float64 {
	return math.Sqrt(pushSum(b, cell, float64(v*v)) / n)
}
