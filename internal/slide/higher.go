package slide

import "math"

// powers4 holds Σd to Σd⁴, where d is a sample less the pivot. As a cell it
// holds a sample in d1.
type powers4 struct{ d1, d2, d3, d4 float64 }

func (p powers4) add(d float64) powers4 {
	dd := float64(d * d)
	return powers4{p.d1 + d, p.d2 + dd, p.d3 + float64(dd*d), p.d4 + float64(dd*dd)}
}

type higherBlock = Block[float64, powers4]

// higher aggregates the first four powers.
type higher struct{}

func (higher) Zeros(n int, pivot float64) powers4 {
	if n == 0 {
		return powers4{}
	}
	k, p := float64(n), powers4{}.add(-pivot)
	return powers4{k * p.d1, k * p.d2, k * p.d3, k * p.d4}
}

func (higher) Fold(cells []powers4, pivot float64) {
	var tail powers4
	for i := len(cells) - 1; i >= 0; i-- {
		cells[i], tail = tail, tail.add(cells[i].d1-pivot)
	}
}

// pushHigher returns the window's central moments Σ(x-mean)ᵏ/n.
func pushHigher(b *higherBlock, cell *powers4, v, n float64) (m2, m3, m4 float64) {
	t := b.Total.add(v - b.Pivot)
	per := 1 / n
	mean, r2 := float64((t.d1+cell.d1)*per), float64((t.d2+cell.d2)*per)
	r3, r4 := float64((t.d3+cell.d3)*per), float64((t.d4+cell.d4)*per)
	b.Total, cell.d1 = t, v

	mm := float64(mean * mean)
	m2 = r2 - mm
	m3 = r3 - float64(mean*(float64(3*m2)+mm))
	m4 = r4 - float64(4*mean*m3) - float64(mm*(float64(6*m2)+mm))
	return m2, m3, m4
}

// Skew is the kernel of the skewness, corrected for bias.
type Skew struct{ higher }

// Push implements [Kernel].
func (Skew) Push(b *higherBlock, cell *powers4, v, n float64) float64 {
	m2, m3, _ := pushHigher(b, cell, v, n)
	return ratio(m3*math.Sqrt(n*(n-1)), (n-2)*m2*math.Sqrt(m2))
}

// Kurt is the kernel of the excess kurtosis, corrected for bias.
type Kurt struct{ higher }

// Push implements [Kernel].
func (Kurt) Push(b *higherBlock, cell *powers4, v, n float64) float64 {
	m2, _, m4 := pushHigher(b, cell, v, n)
	excess := float64((n+1)*ratio(m4, m2*m2)) - float64(3*(n-1))
	return ratio(excess*(n-1), (n-2)*(n-3))
}
