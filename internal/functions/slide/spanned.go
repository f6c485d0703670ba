package slide

import (
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/opaque"
)

// spanned is a window over a span of the index.
type spanned[In comparable, A, Out any] struct {
	opaque.State      `checkpoint:"-"`
	*plan[In, A, Out] `checkpoint:"-"`
	block             Block[In, A]  `checkpoint:"block"`
	cells             []A           `checkpoint:"cells"`  // the previous block's tails, then the current block's samples
	index             []event.Index `checkpoint:"index"`  // of each cell
	oldest            int           `checkpoint:"oldest"` // the first cell in the window; 0 until a sample has left
	start             int           `checkpoint:"start"`  // the first cell of the current block
}

func (w *spanned[In, A, Out]) Step(at event.Index, v In) Out {
	if missing(v) {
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
	w.cells, w.index = slices.Grow(w.cells, 1)[:len(w.cells)+1], append(w.index, at)
	cell, tail := &w.cells[len(w.cells)-1], &w.empty
	if w.oldest > 0 {
		tail = &w.cells[w.oldest-1]
	}
	*cell = *tail
	n := len(w.cells) - w.oldest
	out := w.kernel.Push(&w.block, cell, v, float64(n))
	if !w.answers(n, w.oldest > 0) {
		return w.none
	}
	return out
}

func (w *spanned[In, A, Out]) Run(at []event.Index, in []In, out []Out) {
	for i := 0; i < len(in); {
		n := w.fitting(at[i:], in[i:])
		if n >= lanes {
			w.scan(at[i:i+n], in[i:i+n], out[i:i+n])
			i += n
			continue
		}
		for end := min(i+n+1, len(in)); i < end; i++ {
			out[i] = w.Step(at[i], in[i])
		}
	}
}

// fitting returns how many of the samples one Scan can add to the current block.
func (w *spanned[In, A, Out]) fitting(at []event.Index, in []In) int {
	if w.oldest == 0 {
		return 0
	}
	in = in[:min(len(in), scanLimit)]
	pivot, span := w.index[w.start], w.Span
	for i, v := range in {
		if missing(v) || offset.Between(pivot, at[i]) >= span {
			return i
		}
	}
	return len(in)
}

// scan is Run for samples that fit the current block.
func (w *spanned[In, A, Out]) scan(at []event.Index, in []In, out []Out) {
	first := len(w.cells)
	w.index = append(w.index, at...)
	w.cells = slices.Grow(w.cells, len(in))[:len(w.index)]
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	cells, index, sizes, oldest := w.cells, w.index, scratch.Column(), w.oldest
	for i, now := range at {
		oldest = w.expire(index[:first+i], oldest, now)
		cells[first+i], sizes[i] = cells[oldest-1], float64(first+i+1-oldest)
	}
	w.oldest = oldest
	w.scanner.Scan(&w.block, cells[first:], in, out, sizes)
	if w.Min > 1 {
		for i, n := range sizes {
			if int(n) < w.Min {
				out[i] = w.none
			}
		}
	}
}
