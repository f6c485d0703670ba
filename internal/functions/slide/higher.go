package slide

import (
	"math"

	"github.com/braid/braid/internal/functions/scale"
)

// powers4 holds Σd to Σd⁴, where d is a sample less the pivot. As a cell it
// holds a sample in d1.
type powers4 struct {
	d1 float64 `checkpoint:"d1"`
	d2 float64 `checkpoint:"d2"`
	d3 float64 `checkpoint:"d3"`
	d4 float64 `checkpoint:"d4"`
}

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

func (p powers4) join(q powers4) powers4 {
	return powers4{p.d1 + q.d1, p.d2 + q.d2, p.d3 + q.d3, p.d4 + q.d4}
}

// pushHigher returns the window's central moments Σ(x-mean)ᵏ/n.
func pushHigher(b *higherBlock, cell *powers4, v, n float64) (m2, m3, m4 float64) {
	b.Total = b.Total.add(v - b.Pivot)
	all := b.Total.join(*cell)
	cell.d1 = v
	return all.central(1 / n)
}

// central returns the central moments, given 1/n.
func (p powers4) central(per float64) (m2, m3, m4 float64) {
	mean, r2, r3, r4 := float64(p.d1*per), float64(p.d2*per), float64(p.d3*per), float64(p.d4*per)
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
	return scale.Ratio(m3*math.Sqrt(n*(n-1)), (n-2)*m2*math.Sqrt(m2))
}

// Scan pushes many samples.
func (Skew) Scan(b *higherBlock, cells []powers4, in, out, n []float64) (i int) {
	if vector {
		i = scanSkewAVX2(b, &cells[0], &in[0], &out[0], &n[0], len(in))
	}
	total, pivot, count, per, root := b.Total, b.Pivot, 0.0, 0.0, 0.0
	for ; i < len(in) && !isNaN(in[i]); i++ {
		if n[i] != count {
			count, per, root = n[i], 1/n[i], math.Sqrt(n[i]*(n[i]-1))
		}
		total = total.add(in[i] - pivot)
		m2, m3, _ := total.join(cells[i]).central(per)
		out[i] = scale.Ratio(m3*root, (count-2)*m2*math.Sqrt(m2))
		cells[i].d1 = in[i]
	}
	b.Total = total
	return i
}

// Kurt is the kernel of the excess kurtosis, corrected for bias.
type Kurt struct{ higher }

// Push implements [Kernel].
func (Kurt) Push(b *higherBlock, cell *powers4, v, n float64) float64 {
	m2, _, m4 := pushHigher(b, cell, v, n)
	excess := float64((n+1)*scale.Ratio(m4, m2*m2)) - float64(3*(n-1))
	return scale.Ratio(excess*(n-1), (n-2)*(n-3))
}

// Scan pushes many samples.
func (Kurt) Scan(b *higherBlock, cells []powers4, in, out, n []float64) (i int) {
	if vector {
		i = scanKurtAVX2(b, &cells[0], &in[0], &out[0], &n[0], len(in))
	}
	total, pivot, count, per := b.Total, b.Pivot, 0.0, 0.0
	for ; i < len(in) && !isNaN(in[i]); i++ {
		if n[i] != count {
			count, per = n[i], 1/n[i]
		}
		total = total.add(in[i] - pivot)
		m2, _, m4 := total.join(cells[i]).central(per)
		excess := float64((count+1)*scale.Ratio(m4, m2*m2)) - float64(3*(count-1))
		out[i] = scale.Ratio(excess*(count-1), (count-2)*(count-3))
		cells[i].d1 = in[i]
	}
	b.Total = total
	return i
}
