package slide

import (
	"math"
	"unsafe"

	nans "github.com/braid/braid/internal/base/nan"
)

// bounds holds the lowest sample and the negative of the highest, so that one
// operation serves both.
type bounds struct {
	lo    float64 `checkpoint:"lo"`
	negHi float64 `checkpoint:"negHi"`
}

func boundsOf(v float64) bounds {
	v += 0 // turns -0 into 0, so that equal samples are interchangeable
	return bounds{v, -v}
}

func (b bounds) join(c bounds) bounds { return bounds{min(b.lo, c.lo), min(b.negHi, c.negHi)} }

type boundsBlock = Block[float64, bounds]

// extrema aggregates both extremes.
type extrema struct{}

func (extrema) Zeros(n int, _ float64) bounds {
	if n == 0 {
		return bounds{math.Inf(1), math.Inf(1)}
	}
	return boundsOf(0)
}

func (e extrema) Fold(cells []bounds, _ float64) {
	if vector {
		foldBoundsAVX2(cells)
		return
	}
	tail := e.Zeros(0, 0)
	for i := len(cells) - 1; i >= 0; i-- {
		cells[i], tail = tail, tail.join(cells[i])
	}
}

func pushBounds(b *boundsBlock, cell *bounds, v float64) (lo, hi float64) {
	one := boundsOf(v)
	b.Total = b.Total.join(one)
	all := b.Total.join(*cell)
	*cell = one
	return all.lo, -all.negHi
}

// Extreme is the kernel of one number made from the extremes.
type Extreme struct {
	extrema
	part part
}

// part says what to give of a window's extremes. The assembly relies
// on the order of its values.
type part int

const (
	lowest part = iota
	highest
	distance
	both // two numbers a sample
)

// Min returns the kernel of the lowest sample.
func Min() Extreme { return Extreme{part: lowest} }

// Max returns the kernel of the highest sample.
func Max() Extreme { return Extreme{part: highest} }

// Range returns the kernel of max - min.
func Range() Extreme { return Extreme{part: distance} }

// Push implements [Kernel].
func (e Extreme) Push(b *boundsBlock, cell *bounds, v, _ float64) float64 {
	switch lo, hi := pushBounds(b, cell, v); e.part {
	case lowest:
		return lo
	case highest:
		return hi
	default:
		return hi - lo
	}
}

// Scan pushes many samples.
func (e Extreme) Scan(b *boundsBlock, cells []bounds, in, out, _ []float64) (i int) {
	if vector {
		return scanBoundsAVX2(&b.Total, &cells[0], &in[0], &out[0], len(in), e.part)
	}
	for ; i < len(in) && !isNaN(in[i]); i++ {
		out[i] = e.Push(b, &cells[i], in[i], 0)
	}
	return i
}

// Sweep takes whole blocks.
func (e Extreme) Sweep(cells []bounds, in, out []float64, tails *tailSpace) bool {
	if e.part == distance || nans.Any(in) {
		return false
	}
	sweepExtremeAVX2(&in[0], &out[0], tails, len(cells), len(out), e.part == highest)
	for i, v := range in[len(out):] {
		cells[i] = boundsOf(v)
	}
	return true
}

type minMax = struct{ Min, Max float64 }

// MinMax is the kernel of both extremes.
type MinMax[Out ~minMax] struct{ extrema }

// Push implements [Kernel].
func (MinMax[Out]) Push(b *boundsBlock, cell *bounds, v, _ float64) Out {
	lo, hi := pushBounds(b, cell, v)
	return Out{lo, hi}
}

// Scan pushes many samples.
func (MinMax[Out]) Scan(b *boundsBlock, cells []bounds, in []float64, out []Out, _ []float64) (i int) {
	if vector {
		return scanBoundsAVX2(&b.Total, &cells[0], &in[0], (*float64)(unsafe.Pointer(&out[0])), len(in), both)
	}
	for ; i < len(in) && !isNaN(in[i]); i++ {
		lo, hi := pushBounds(b, &cells[i], in[i])
		out[i] = Out{lo, hi}
	}
	return i
}
