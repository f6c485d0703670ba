package slide

import (
	"slices"
	"sync"

	nans "github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/functions/formula"
)

// Block is the running part of a window.
type Block[In, A any] struct {
	Pivot In `checkpoint:"pivot"` // the first sample
	Total A  `checkpoint:"total"` // the aggregate of all its samples
}

// Kernel is the arithmetic of one statistic whose aggregate has type A. A cell
// of that type holds in turn an aggregate and a sample, so that a window needs
// one buffer.
type Kernel[In, A, Out any] interface {
	// Zeros returns the aggregate of n zeros, which is empty if n is 0.
	Zeros(n int, pivot In) A
	// Push adds v to b. cell holds the aggregate of the window's samples before
	// b; Push replaces that with v, and returns the statistic of all n samples.
	Push(b *Block[In, A], cell *A, v In, n float64) Out
	// Fold replaces each sample with the aggregate of the samples after it.
	Fold(cells []A, pivot In)
}

// scanner is a [Kernel] with a faster way to push many samples.
type scanner[In, A, Out any] interface {
	// Scan pushes in[i] into cells[i], for a window of n[i] samples, and gives
	// out[i]. It stops at the first missing sample, and returns how many it took.
	// in is not empty, and the other slices are at least as long.
	Scan(b *Block[In, A], cells []A, in []In, out []Out, n []float64) int
}

// sweeper is a [Kernel] with a faster way to take many whole blocks of a count
// window. The results of a block depend only on its samples and on those of the
// block before it, so four blocks go side by side in the lanes of a vector.
type sweeper[In, A, Out any] interface {
	// Sweep gives out for the samples in[n:], which are at least four blocks of n.
	// in[:n] is the block before them. It leaves the last block's samples in cells,
	// of which there are n. It returns false, with the cells unchanged, if in holds
	// a sample that is missing or needs care, or if a scan would be faster.
	Sweep(cells []A, in []In, out []Out, tails *tailSpace) bool
}

// tidier is a [Kernel] that leaves part of an old aggregate in a cell that holds a
// sample. Which one depends on whether it swept, so it must not be saved.
type tidier[A any] interface {
	// Tidy clears all but the sample from each cell.
	Tidy(samples []A)
}

// sweepLimit is the longest window that is swept. Its tails still fit in the
// second cache.
const sweepLimit = 1024

// tailSpace holds a sweep's tails: five sums at most, in four lanes, with room to
// align them.
type tailSpace [(5*sweepLimit + 1) * lanes]float64

var tailSpaces = sync.Pool{New: func() any { return new(tailSpace) }}

// scanLimit is the most samples in one Scan.
const scanLimit = formula.Longest

// missing reports whether v has a NaN in it.
func missing[In comparable](v In) bool { return v != v }

// pushEach is the scanner of a kernel that is not one.
type pushEach[In comparable, A, Out any] struct{ Kernel[In, A, Out] }

func (k pushEach[In, A, Out]) Scan(b *Block[In, A], cells []A, in []In, out []Out, n []float64) int {
	for i, v := range in {
		if missing(v) {
			return i
		}
		out[i] = k.Push(b, &cells[i], v, n[i])
	}
	return len(in)
}

// plan is what all the states of one function share.
type plan[In comparable, A, Out any] struct {
	Shape
	kernel  Kernel[In, A, Out]
	scanner scanner[In, A, Out]
	sweeper sweeper[In, A, Out] // nil if there is none for this window
	tidier  tidier[A]           // or nil
	full    []float64           // Count, once for each sample of a Scan
	empty   A
	none    Out
}

// Aggregate returns a maker of windows that give k's statistic.
func Aggregate[In comparable, A, Out any](s Shape, k Kernel[In, A, Out]) func() State[In, Out] {
	p := newPlan(s, k)
	if s.Count == 0 {
		return func() State[In, Out] { return &spanned[In, A, Out]{plan: p} }
	}
	return func() State[In, Out] { return &counted[In, A, Out]{plan: p} }
}

func newPlan[In comparable, A, Out any](s Shape, k Kernel[In, A, Out]) *plan[In, A, Out] {
	p := &plan[In, A, Out]{Shape: s, kernel: k, scanner: pushEach[In, A, Out]{k}, empty: k.Zeros(0, *new(In))}
	if own, ok := k.(scanner[In, A, Out]); ok {
		p.scanner = own
	}
	if vector && s.Count <= sweepLimit {
		p.sweeper, _ = k.(sweeper[In, A, Out])
	}
	p.tidier, _ = k.(tidier[A])
	p.none, _ = nans.Value[Out]()
	p.full = slices.Repeat([]float64{float64(s.Count)}, min(s.Count, scanLimit))
	return p
}

// begin starts a block at the sample v, after the samples in previous.
func (p *plan[In, A, Out]) begin(b *Block[In, A], previous []A, v In) {
	b.Pivot, b.Total = v, p.empty
	p.kernel.Fold(previous, v)
}
