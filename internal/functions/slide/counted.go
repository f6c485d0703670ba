package slide

import (
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/functions/opaque"
)

// counted is a window of the last Count samples. Its blocks are that long.
type counted[In comparable, A, Out any] struct {
	opaque.State `checkpoint:"-"`
	*plan[In, A, Out]
	blocks[In, A]
}

// blocks is the saved part of a counted window.
type blocks[In, A any] struct {
	block Block[In, A] `checkpoint:"block"`
	cells []A          `checkpoint:"cells"` // the current block's samples, then the previous block's tails
	next  int          `checkpoint:"next"`  // where the tails begin
}

func (w *counted[In, A, Out]) Step(_ event.Index, v In) Out {
	if missing(v) {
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
	sweepFrom := w.Count // a sweep needs the block before it in the input
	for i := 0; i < len(in); {
		if len(w.cells) < w.Count || missing(in[i]) {
			out[i] = w.Step(0, in[i])
			i++
			continue
		}
		if w.next == w.Count {
			if end := w.sweepEnd(i, len(in)); i >= sweepFrom && end > i {
				if w.sweep(in[i-w.Count:end], out[i:end]) {
					i = end
					continue
				}
				sweepFrom = end
			}
			w.begin(&w.block, w.cells, in[i])
			w.next = 0
		}
		n := min(len(in)-i, w.Count-w.next, scanLimit)
		n = w.scanner.Scan(&w.block, w.cells[w.next:], in[i:i+n], out[i:i+n], w.full)
		i += n
		w.next += n
	}
}

func (w *counted[In, A, Out]) sweep(in []In, out []Out) bool {
	tails := tailSpaces.Get().(*tailSpace)
	defer tailSpaces.Put(tails)
	return w.sweeper.Sweep(w.cells, in, out, tails)
}

// sweepEnd returns where a sweep from sample i of n would end: at i if there can
// be none. A sweep is short enough for its samples to stay in the cache.
func (w *counted[In, A, Out]) sweepEnd(i, n int) int {
	group := lanes * min(w.Count, sweepLimit)
	longest := max(scanLimit/group, 1) * group
	switch {
	case w.sweeper == nil || n-i < group:
		return i
	case n-i < longest+group:
		return n - (n-i)%w.Count
	}
	return i + longest
}

// SaveState implements [codec.Custom].
func (w *counted[In, A, Out]) SaveState(e *codec.Encoder) {
	if w.next == w.Count {
		w.block = Block[In, A]{} // it is over, and a sweep does not keep it up
	}
	if w.tidier != nil {
		w.tidier.Tidy(w.cells[:w.next])
	}
	codec.Put(e, &w.blocks)
}

// LoadState implements [codec.Custom].
func (w *counted[In, A, Out]) LoadState(d *codec.Decoder) {
	codec.Get(d, &w.blocks)
	warming := len(w.cells) < w.Count && w.next == len(w.cells)
	if !warming && (len(w.cells) != w.Count || w.next < 0 || w.next > w.Count) {
		d.Fail(errMisfit)
	}
}

// CheckState implements [codec.Checker].
func (w *counted[In, A, Out]) CheckState() error { return codec.CheckFresh(&w.blocks) }

var errMisfit = errors.New("the saved samples do not fit the window")
