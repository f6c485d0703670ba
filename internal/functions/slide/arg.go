package slide

import (
	"math"

	nans "github.com/braid/braid/internal/base/nan"
)

// key orders floats as integers, which the compiler compares without a branch.
type key int64

func keyOf(v float64) key {
	k := key(math.Float64bits(v + 0)) // adding 0 makes -0 tie with 0
	return k ^ key(uint64(k>>63)>>1)  // reverses the order of the negative numbers
}

// value is the reverse of keyOf.
func (k key) value() float64 { return math.Float64frombits(uint64(k ^ key(uint64(k>>63)>>1))) }

// place holds the lowest of n keys, and its offset from the oldest of them.
type place struct {
	best key `checkpoint:"best"`
	at   int `checkpoint:"at"`
	n    int `checkpoint:"n"`
}

func (p place) join(newer place) place {
	at := p.n + newer.at
	if p.best < newer.best {
		at = p.at
	}
	return place{min(p.best, newer.best), at, p.n + newer.n}
}

// Arg is the kernel of an extreme's offset from the window's oldest sample.
// The newest wins a tie.
type Arg struct {
	flip key // xored with each key: all ones reverse their order
}

// Argmin returns the kernel that finds the lowest sample.
func Argmin() Arg { return Arg{} }

// Argmax returns the kernel that finds the highest sample.
func Argmax() Arg { return Arg{flip: -1} }

// Zeros implements [Kernel].
func (a Arg) Zeros(n int, _ float64) place {
	if n == 0 {
		return place{best: math.MaxInt64}
	}
	return place{a.flip, n - 1, n}
}

// Fold implements [Kernel].
func (a Arg) Fold(cells []place, _ float64) {
	tail := a.Zeros(0, 0)
	for i := len(cells) - 1; i >= 0; i-- {
		cells[i], tail = tail, cells[i].join(tail)
	}
}

// Push implements [Kernel].
func (a Arg) Push(b *Block[float64, place], cell *place, v, _ float64) float64 {
	one := place{keyOf(v) ^ a.flip, 0, 1}
	b.Total = b.Total.join(one)
	all := cell.join(b.Total)
	*cell = one
	return float64(all.at)
}

// Scan pushes many samples.
func (a Arg) Scan(b *Block[float64, place], cells []place, in, out, _ []float64) (i int) {
	total := b.Total
	for ; i < len(in) && !isNaN(in[i]); i++ {
		one := place{keyOf(in[i]) ^ a.flip, 0, 1}
		total = total.join(one)
		cells[i], out[i] = one, float64(cells[i].join(total).at)
	}
	b.Total = total
	return i
}

// Sweep takes whole blocks.
func (a Arg) Sweep(cells []place, in, out []float64, tails *tailSpace) bool {
	if nans.Any(in) {
		return false
	}
	sweepArgAVX2(&in[0], &out[0], tails, len(cells), len(out), a.flip != 0)
	for i, v := range in[len(out):] {
		cells[i] = place{keyOf(v) ^ a.flip, 0, 1}
	}
	return true
}
