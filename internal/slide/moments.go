package slide

import "math"

// powers2 holds Σd and Σd², where d is a sample less the pivot. As a cell it
// holds a sample in d1.
type powers2 struct{ d1, d2 float64 }

func (p powers2) add(d float64) powers2 { return powers2{p.d1 + d, p.d2 + float64(d*d)} }

func (p powers2) join(q powers2) powers2 { return powers2{p.d1 + q.d1, p.d2 + q.d2} }

// scatter returns nΣ(x-mean)², given Σd and Σd².
func scatter(d1, d2, n float64) float64 {
	s := float64(n*d2) - float64(d1*d1)
	if s < 0 { // only when the squares underflow
		return 0
	}
	return s
}

func (p powers2) variance(n float64) float64 { return scatter(p.d1, p.d2, n) / (n * (n - 1)) }

type momentBlock = Block[float64, powers2]

// moments aggregates the first two powers.
type moments struct{}

func (moments) Zeros(n int, pivot float64) powers2 {
	if n == 0 {
		return powers2{}
	}
	d1 := float64(n) * -pivot
	return powers2{d1, d1 * -pivot}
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
	cell.d1 = v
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
		cells[i].d1, out[i] = in[i], v
	}
	b.Total = total
	return i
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

// Zscore is the kernel of (x - mean)/std for the newest sample.
type Zscore struct{ moments }

// Push implements [Kernel].
func (Zscore) Push(b *momentBlock, cell *powers2, v, n float64) float64 {
	p := pushMoments(b, cell, v)
	return ratio(v-b.Pivot-p.d1/n, math.Sqrt(p.variance(n)))
}

// ratio returns x/spread, or NaN if the spread is 0 or has overflowed.
func ratio(x, spread float64) float64 {
	if spread > 0 && spread <= math.MaxFloat64 {
		return x / spread
	}
	return nan
}
