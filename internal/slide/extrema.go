package slide

import (
	"math"
	"unsafe"
)

// key orders floats as integers, which the compiler compares without a branch.
type key int64

func keyOf(v float64) key { return key(math.Float64bits(v)).mirror() }

func (k key) float() float64 { return math.Float64frombits(uint64(k.mirror())) }

// mirror reverses the order of the negative numbers.
func (k key) mirror() key { return k ^ key(uint64(k>>63)>>1) }

// bounds holds the lowest and highest sample. As a cell it holds one in lo.
type bounds struct{ lo, hi key }

func (b bounds) join(lo, hi key) bounds { return bounds{min(b.lo, lo), max(b.hi, hi)} }

type boundsBlock = Block[float64, bounds]

// extrema aggregates both extremes.
type extrema struct{ floats }

func (extrema) Zeros(n int, _ float64) bounds {
	if n == 0 {
		return bounds{math.MaxInt64, math.MinInt64}
	}
	return bounds{}
}

func (e extrema) Fold(cells []bounds, _ float64) {
	tail := e.Zeros(0, 0)
	for i := len(cells) - 1; i >= 0; i-- {
		k := cells[i].lo
		cells[i], tail = tail, tail.join(k, k)
	}
}

func pushBounds(b *boundsBlock, cell *bounds, v float64) (lo, hi float64) {
	k := keyOf(v)
	b.Total = b.Total.join(k, k)
	all := b.Total.join(cell.lo, cell.hi)
	cell.lo = k
	return all.lo.float(), all.hi.float()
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
func (MinMax[Out]) Scan(b *boundsBlock, cells []bounds, in []float64, out []Out, _ float64) int {
	// The loop is not generic, because the compiler would not inline its helpers
	// into a copy made for another package.
	return scanBounds(b, cells, in, unsafe.Slice((*minMax)(unsafe.Pointer(&out[0])), len(out)))
}

func scanBounds(b *boundsBlock, cells []bounds, in []float64, out []minMax) int {
	total := b.Total
	cells, out = cells[:len(in)], out[:len(in)]
	i := 0
	for ; i < len(in) && !isNaN(in[i]); i++ {
		k, cell := keyOf(in[i]), &cells[i]
		total = total.join(k, k)
		all := total.join(cell.lo, cell.hi)
		cell.lo, out[i] = k, minMax{all.lo.float(), all.hi.float()}
	}
	b.Total = total
	return i
}

// Range is the kernel of max - min.
type Range struct{ extrema }

// Push implements [Kernel].
func (Range) Push(b *boundsBlock, cell *bounds, v, _ float64) float64 {
	lo, hi := pushBounds(b, cell, v)
	return hi - lo
}

// side turns a search for the lowest key into one for the highest: with all
// its bits set, it reverses the order of the keys that it is xored with.
type side struct {
	floats
	flip key
}

// Extreme is the kernel of one extreme.
type Extreme struct{ side }

// Min returns the kernel of the lowest sample.
func Min() Extreme { return Extreme{} }

// Max returns the kernel of the highest sample.
func Max() Extreme { return Extreme{side{flip: -1}} }

// Zeros implements [Kernel].
func (e Extreme) Zeros(n int, _ float64) key {
	if n == 0 {
		return math.MaxInt64
	}
	return e.flip
}

// Fold implements [Kernel].
func (Extreme) Fold(cells []key, _ float64) {
	tail := key(math.MaxInt64)
	for i := len(cells) - 1; i >= 0; i-- {
		cells[i], tail = tail, min(tail, cells[i])
	}
}

// Push implements [Kernel].
func (e Extreme) Push(b *Block[float64, key], cell *key, v, _ float64) float64 {
	k := keyOf(v) ^ e.flip
	b.Total = min(b.Total, k)
	best := min(b.Total, *cell)
	*cell = k
	return (best ^ e.flip).float()
}

// Scan pushes many samples.
func (e Extreme) Scan(b *Block[float64, key], cells []key, in, out []float64, _ float64) int {
	total := b.Total
	cells, out = cells[:len(in)], out[:len(in)]
	i := 0
	for ; i < len(in) && !isNaN(in[i]); i++ {
		k := keyOf(in[i]) ^ e.flip
		total = min(total, k)
		cells[i], out[i] = k, (min(total, cells[i]) ^ e.flip).float()
	}
	b.Total = total
	return i
}

// place holds the lowest of n keys, and its offset from the oldest of them.
type place struct {
	best  key
	at, n int
}

func (p place) join(newer place) place {
	if newer.best <= p.best {
		p.best, p.at = newer.best, p.n+newer.at
	}
	p.n += newer.n
	return p
}

// Arg is the kernel of an extreme's offset from the window's oldest sample.
// The newest wins a tie.
type Arg struct{ side }

// Argmin returns the kernel that finds the lowest sample.
func Argmin() Arg { return Arg{} }

// Argmax returns the kernel that finds the highest sample.
func Argmax() Arg { return Arg{side{flip: -1}} }

// Zeros implements [Kernel].
func (a Arg) Zeros(n int, _ float64) place { return place{Extreme(a).Zeros(n, 0), n - 1, n} }

// Fold implements [Kernel].
func (a Arg) Fold(cells []place, _ float64) {
	tail := a.Zeros(0, 0)
	for i := len(cells) - 1; i >= 0; i-- {
		cells[i], tail = tail, cells[i].join(tail)
	}
}

// Push implements [Kernel].
func (a Arg) Push(b *Block[float64, place], cell *place, v, _ float64) float64 {
	one := place{keyOf(v+0) ^ a.flip, 0, 1} // adding 0 makes -0 tie with 0
	b.Total = b.Total.join(one)
	all := cell.join(b.Total)
	*cell = one
	return float64(all.at)
}
