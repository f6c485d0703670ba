package slide

import (
	"math"

	nans "github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/functions/scale"
)

// powers2 holds Σd and Σd², where d is a sample less the pivot. As a cell it
// holds a sample in both.
type powers2 struct {
	d1 float64 `checkpoint:"d1"`
	d2 float64 `checkpoint:"d2"`
}

func (p powers2) add(d float64) powers2 { return powers2{p.d1 + d, p.d2 + scale.Square(d)} }

func (p powers2) join(q powers2) powers2 { return powers2{p.d1 + q.d1, p.d2 + q.d2} }

// scatter returns nΣ(x-mean)², given Σd and Σd².
func scatter(d1, d2, n float64) float64 {
	s := float64(n*d2) - float64(d1*d1)
	if s < 0 { // only when the squares underflow
		return 0
	}
	return s
}

func (p powers2) variance(n float64) float64 {
	return scale.Mean((float64(n*p.d2)-float64(p.d1*p.d1))/(n*(n-1)), p.d2)
}

type momentBlock = Block[float64, powers2]

// moments aggregates the first two powers.
type moments struct{}

func (moments) Zeros(n int, pivot float64) powers2 {
	if n == 0 {
		return powers2{}
	}
	d1 := float64(n) * -pivot
	return powers2{d1, max(d1*-pivot, scale.Square(pivot))}
}

func (moments) Fold(cells []powers2, pivot float64) {
	if vector {
		foldMomentsAVX2(cells, pivot)
		return
	}
	var tail powers2
	for i := len(cells) - 1; i >= 0; i-- {
		cells[i], tail = tail, tail.add(cells[i].d1-pivot)
	}
}

func pushMoments(b *momentBlock, cell *powers2, v float64) powers2 {
	b.Total = b.Total.add(v - b.Pivot)
	all := b.Total.join(*cell)
	*cell = powers2{v, v}
	return all
}

// scanVariance gives each window's variance, or its root.
func scanVariance(b *momentBlock, cells []powers2, in, out, n []float64, root bool) (i int) {
	if vector {
		i = scanVarianceAVX2(b, &cells[0], &in[0], &out[0], &n[0], len(in), root)
	}
	total, pivot := b.Total, b.Pivot
	for ; i < len(in) && !isNaN(in[i]); i++ {
		total = total.add(in[i] - pivot)
		v := total.join(cells[i]).variance(n[i])
		if root {
			v = math.Sqrt(v)
		}
		cells[i], out[i] = powers2{in[i], in[i]}, v
	}
	b.Total = total
	return i
}

// spread says what to give of a window's moments. The assembly relies
// on the order of its values.
type spread int

const (
	variance spread = iota
	deviation
	score
)

func sweepMoments(cells []powers2, in, out []float64, tails *tailSpace, give spread) bool {
	if nans.Any(in) {
		return false
	}
	sweepMomentsAVX2(&in[0], &out[0], tails, len(cells), len(out), give)
	for i, v := range in[len(out):] {
		cells[i] = powers2{v, v}
	}
	return true
}

// Var is the kernel of the sample variance.
type Var struct{ moments }

// Push implements [Kernel].
func (Var) Push(b *momentBlock, cell *powers2, v, n float64) float64 {
	return pushMoments(b, cell, v).variance(n)
}

// Scan pushes many samples.
func (Var) Scan(b *momentBlock, cells []powers2, in, out, n []float64) int {
	return scanVariance(b, cells, in, out, n, false)
}

// Sweep takes whole blocks.
func (Var) Sweep(cells []powers2, in, out []float64, tails *tailSpace) bool {
	return sweepMoments(cells, in, out, tails, variance)
}

// Std is the kernel of the sample standard deviation.
type Std struct{ moments }

// Push implements [Kernel].
func (Std) Push(b *momentBlock, cell *powers2, v, n float64) float64 {
	return math.Sqrt(pushMoments(b, cell, v).variance(n))
}

// Scan pushes many samples.
func (Std) Scan(b *momentBlock, cells []powers2, in, out, n []float64) int {
	return scanVariance(b, cells, in, out, n, true)
}

// Sweep takes whole blocks.
func (Std) Sweep(cells []powers2, in, out []float64, tails *tailSpace) bool {
	return sweepMoments(cells, in, out, tails, deviation)
}

// Zscore is the kernel of (x - mean)/std for the newest sample.
type Zscore struct{ moments }

// Push implements [Kernel].
func (Zscore) Push(b *momentBlock, cell *powers2, v, n float64) float64 {
	return pushMoments(b, cell, v).score(v-b.Pivot, n)
}

// score returns the z-score of a sample that lies d from the pivot.
func (p powers2) score(d, n float64) float64 {
	if variance := p.variance(n); variance > 0 {
		return (d - p.d1/n) / math.Sqrt(variance)
	}
	return nan
}

// Scan pushes many samples.
func (Zscore) Scan(b *momentBlock, cells []powers2, in, out, n []float64) (i int) {
	total, pivot := b.Total, b.Pivot
	for ; i < len(in) && !isNaN(in[i]); i++ {
		total = total.add(in[i] - pivot)
		out[i] = total.join(cells[i]).score(in[i]-pivot, n[i])
		cells[i] = powers2{in[i], in[i]}
	}
	b.Total = total
	return i
}

// Sweep takes whole blocks.
func (Zscore) Sweep(cells []powers2, in, out []float64, tails *tailSpace) bool {
	return sweepMoments(cells, in, out, tails, score)
}

// ratio returns x/spread, or NaN if the spread is 0 or out of range.
func ratio(x, spread float64) float64 { return scale.Ratio(x, spread) }
