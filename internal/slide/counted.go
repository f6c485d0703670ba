package slide

import "github.com/braid/braid/event"

// counted is a window of the last Count samples. Its blocks are that long.
type counted[In comparable, A, Out any] struct {
	*plan[In, A, Out]
	block Block[In, A]
	cells []A // the current block's samples, then the previous block's tails
	next  int // where the tails begin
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
	for i := 0; i < len(in); {
		if len(w.cells) < max(w.Count, lanes) || missing(in[i]) {
			out[i] = w.Step(0, in[i])
			i++
			continue
		}
		if w.next == w.Count {
			w.begin(&w.block, w.cells, in[i])
			w.next = 0
		}
		n := min(len(in)-i, w.Count-w.next, scanLimit)
		n = w.scanner.Scan(&w.block, w.cells[w.next:], in[i:i+n], out[i:i+n], w.full)
		i += n
		w.next += n
	}
}
