package slide

import (
	"github.com/braid/braid/event"
	nans "github.com/braid/braid/internal/nan"
)

// Block is the running part of a window.
type Block[In, A any] struct {
	Pivot In // the first sample
	Total A  // the aggregate of all its samples
}

// Kernel is the arithmetic of one statistic whose aggregate has type A. A cell
// of that type holds in turn an aggregate and a sample, so that a window needs
// one buffer.
type Kernel[In, A, Out any] interface {
	// Missing reports whether v is to be skipped.
	Missing(v In) bool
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
	// Scan pushes in[i] into cells[i] and gives out[i]. It may stop early, and
	// must at a missing sample, but in[0] is not one. It returns how many it took.
	Scan(b *Block[In, A], cells []A, in []In, out []Out, n float64) int
}

// plan is what all the states of one function share.
type plan[In, A, Out any] struct {
	Shape
	kernel  Kernel[In, A, Out]
	scanner scanner[In, A, Out] // or nil
	none    Out
}

// Aggregate returns a maker of windows that give k's statistic.
func Aggregate[In, A, Out any](s Shape, k Kernel[In, A, Out]) func() State[In, Out] {
	p := &plan[In, A, Out]{Shape: s, kernel: k}
	p.scanner, _ = k.(scanner[In, A, Out])
	p.none, _ = nans.Value[Out]()
	if s.Count == 0 {
		return func() State[In, Out] { return &spanned[In, A, Out]{plan: p} }
	}
	return func() State[In, Out] { return &counted[In, A, Out]{plan: p} }
}

// begin starts a block at the sample v, after the samples in previous.
func (p *plan[In, A, Out]) begin(b *Block[In, A], previous []A, v In) {
	p.kernel.Fold(previous, v)
	b.Pivot, b.Total = v, p.kernel.Zeros(0, v)
}

// counted is a window of the last Count samples. Its blocks are that long.
type counted[In, A, Out any] struct {
	*plan[In, A, Out]
	block Block[In, A]
	cells []A // the current block's samples, then the previous block's tails
	next  int // where the tails begin
}

func (w *counted[In, A, Out]) Step(_ event.Index, v In) Out {
	if w.kernel.Missing(v) {
		return w.none
	}
	if w.next == len(w.cells) {
		if w.next < w.Count {
			return w.warm(v)
		}
		w.begin(&w.block, w.cells, v)
		w.next = 0
	}
	w.next++
	return w.kernel.Push(&w.block, &w.cells[w.next-1], v, float64(w.Count))
}

// warm takes a sample of the first block, which only padding can precede.
func (w *counted[In, A, Out]) warm(v In) Out {
	if w.next == 0 {
		w.begin(&w.block, nil, v)
	}
	w.cells = extend(w.cells, w.Count)
	cell := &w.cells[w.next]
	w.next++
	zeros := w.padding(w.next)
	*cell = w.kernel.Zeros(zeros, w.block.Pivot)
	out := w.kernel.Push(&w.block, cell, v, float64(w.next+zeros))
	if w.next < w.Min {
		return w.none
	}
	return out
}

func (w *counted[In, A, Out]) Run(_ []event.Index, in []In, out []Out) {
	const worthScanning = 4
	for i := 0; i < len(in); {
		if w.scanner == nil || len(w.cells) < max(w.Count, worthScanning) || w.kernel.Missing(in[i]) {
			out[i] = w.Step(0, in[i])
			i++
			continue
		}
		if w.next == w.Count {
			w.begin(&w.block, w.cells, in[i])
			w.next = 0
		}
		n := min(len(in)-i, w.Count-w.next)
		n = w.scanner.Scan(&w.block, w.cells[w.next:][:n], in[i:][:n], out[i:][:n], float64(w.Count))
		i += n
		w.next += n
	}
}

// spanned is a window over a span of the index.
type spanned[In, A, Out any] struct {
	*plan[In, A, Out]
	block  Block[In, A]
	cells  []A           // the previous block's tails, then the current block's samples
	index  []event.Index // of each cell
	oldest int           // the first cell in the window; 0 until a sample has left
	start  int           // the first cell of the current block
}

func (w *spanned[In, A, Out]) Step(at event.Index, v In) Out {
	if w.kernel.Missing(v) {
		return w.none
	}
	w.oldest = w.expire(w.index, w.oldest, at)
	switch {
	case len(w.cells) == 0:
		w.begin(&w.block, nil, v)
	case w.oldest > w.start:
		// The last sample to leave keeps its cell, for the tail that follows it.
		w.cells, w.index = drop(w.cells, w.oldest-1), drop(w.index, w.oldest-1)
		w.oldest, w.start = 1, len(w.cells)
		w.begin(&w.block, w.cells, v)
	}
	if w.oldest > 0 {
		w.cells = append(w.cells, w.cells[w.oldest-1])
	} else {
		w.cells = append(w.cells, w.kernel.Zeros(0, v))
	}
	w.index = append(w.index, at)
	n := len(w.cells) - w.oldest
	out := w.kernel.Push(&w.block, &w.cells[len(w.cells)-1], v, float64(n))
	if !w.answers(n, w.oldest > 0) {
		return w.none
	}
	return out
}

func (w *spanned[In, A, Out]) Run(at []event.Index, in []In, out []Out) {
	for i, v := range in {
		out[i] = w.Step(at[i], v)
	}
}
