package slide

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/functions/opaque"
)

// compactLimit is the longest window that a [compact] holds.
const compactLimit = 32

// Sums returns a maker of windows that give the sum, or the mean.
func Sums(s Shape, mean bool) func() State[float64, float64] {
	var k Kernel[float64, float64, float64] = Sum{}
	if mean {
		k = Mean{}
	}
	if s.Count == 0 || s.Count > compactLimit {
		return Aggregate(s, k)
	}
	p := &compactPlan{plan: newPlan(s, k), mean: mean, positions: make([]position, 2*s.Count)}
	for i := range p.positions {
		after := i + 1
		if after == len(p.positions) {
			after = s.Count
		}
		p.positions[i] = position{compactPlan: p, next: i % s.Count, full: i >= s.Count, after: &p.positions[after]}
	}
	withCells := reflect.StructOf([]reflect.StructField{
		{Name: "Head", Type: reflect.TypeFor[compact]()},
		{Name: "Cells", Type: reflect.ArrayOf(s.Count, reflect.TypeFor[float64]())},
	})
	return func() State[float64, float64] {
		w := (*compact)(reflect.New(withCells).UnsafePointer())
		w.at = &p.positions[0]
		return w
	}
}

type compactPlan struct {
	*plan[float64, float64, float64]
	mean      bool
	positions []position // those of the first block, then those of any later one
}

// position is where in its block a window stands.
type position struct {
	*compactPlan
	next  int  // the cell of the next sample
	full  bool // whether the first block is over
	after *position
}

// compact is a [counted] window of sums, in as little memory as it can be, since a
// short moving average is what is most often kept for each of very many keys. Its
// cells follow it in the same allocation, and one pointer stands for both its plan
// and its counts. A window of 20 takes 176 bytes, where a counted one takes 224.
type compact struct {
	opaque.State `checkpoint:"-"`
	at           *position
	total        float64 // of the current block
}

func (w *compact) cells() []float64 {
	return unsafe.Slice((*float64)(unsafe.Add(unsafe.Pointer(w), unsafe.Sizeof(*w))), w.at.Count)
}

func (w *compact) Step(_ event.Index, v float64) float64 {
	if isNaN(v) {
		return nan
	}
	at, cells := w.at, w.cells()
	if at.next == 0 {
		w.total = 0
		sums{}.Fold(cells, v)
	}
	w.total += v
	sum, n := w.total+cells[at.next], at.Count
	cells[at.next], w.at = v, at.after
	if !at.full {
		if at.next+1 < at.Min {
			return nan
		}
		n = at.next + 1 + at.padding(at.next+1)
	}
	if at.mean {
		return sum / float64(n)
	}
	return sum
}

func (w *compact) Run(_ []event.Index, in, out []float64) {
	const worthExpanding = 32 // samples
	if len(in) < worthExpanding {
		for i, v := range in {
			out[i] = w.Step(0, v)
		}
		return
	}
	wide := w.expand()
	defer release(wide)
	wide.Run(nil, in, out)
	w.contract(&wide.blocks)
}

type wideSums = counted[float64, float64, float64]

// expansions spares each run, and each key of a checkpoint, an allocation.
var expansions = sync.Pool{New: func() any { return new(wideSums) }}

func release(wide *wideSums) {
	*wide = wideSums{}
	expansions.Put(wide)
}

// expand lends a counted window in the same state. They share the cells.
func (w *compact) expand() *wideSums {
	b := blocks[float64, float64]{block: sumBlock{Total: w.total}, cells: w.cells(), next: w.at.next}
	switch {
	case !w.at.full:
		b.cells = b.cells[:b.next]
	case b.next == 0:
		b.block, b.next = sumBlock{}, len(b.cells)
	}
	wide := expansions.Get().(*wideSums)
	wide.plan, wide.blocks = w.at.plan, b
	return wide
}

// contract is the reverse of expand.
func (w *compact) contract(b *blocks[float64, float64]) {
	n, place := w.at.Count, b.next
	if len(b.cells) == n {
		place = n + b.next%n
	}
	copy(w.cells(), b.cells)
	w.at, w.total = &w.at.positions[place], b.block.Total
}

// SaveState implements [codec.Custom], in the form of a counted window.
func (w *compact) SaveState(e *codec.Encoder) {
	wide := w.expand()
	defer release(wide)
	wide.SaveState(e)
}

// LoadState implements [codec.Custom].
func (w *compact) LoadState(d *codec.Decoder) {
	wide := w.expand()
	defer release(wide)
	wide.LoadState(d)
	if d.Err() == nil {
		w.contract(&wide.blocks)
	}
}
