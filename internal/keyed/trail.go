package keyed

import (
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/base/queue"
	"github.com/braid/braid/window"
)

// Trail is one key's recent samples. They are added at one end and evicted at the
// other, and [Trails] reduces those in between. The zero value is empty.
//
// If the function's reducers merge, it holds panes: samples that will be evicted
// together, already reduced. Nothing is ever subtracted. Each of the older panes
// has been merged with those after it, and the newer ones are merged into one, so
// a result takes three merges however many panes there are:
//
//	older  abc bc c      newer  d e      open  f
//	       ---           (de)                  -
//
// When the older panes run out, one backward pass makes the newer ones older.
//
// For any other function it holds the samples, and reduces them all each time.
type Trail[In, Out any] struct {
	open   pane[In, Out]             `checkpoint:"open"` // takes the samples
	sealed queue.FIFO[pane[In, Out]] `checkpoint:"sealed"`
	older  int                       `checkpoint:"older"` // how many of the sealed panes are older
	newer  window.Merger[In, Out]    `checkpoint:"newer"` // the rest of them, or nil

	samples *samples[In] `checkpoint:"samples"`
}

type pane[In, Out any] struct {
	last    event.Index            `checkpoint:"last"` // the highest index that belongs in it
	reducer window.Merger[In, Out] `checkpoint:"reducer"`
}

type samples[In any] struct {
	index   []event.Index `checkpoint:"index"`
	values  []In          `checkpoint:"values"`
	evicted int           `checkpoint:"evicted"` // how many of the first are gone
}

// Empty reports whether the trail has no samples.
func (t *Trail[In, Out]) Empty() bool { return t.open.reducer == nil && t.samples == nil }

// AddToOpen adds samples that belong in the pane that ends at last, if that is the open one, and reports whether it is.
func (t *Trail[In, Out]) AddToOpen(last event.Index, at []event.Index, in []In) bool {
	if t.open.last != last || t.open.reducer == nil {
		return false
	}
	t.open.reducer.Add(at, in)
	return true
}

// Trails works on the trails of one function.
type Trails[In, Out any] struct {
	f      window.Func[In, Out]
	merges bool
	// Held is the number of panes or samples in all its trails.
	Held    int
	scratch window.Reducer[In, Out]
	merged  window.Merger[In, Out] // scratch, if it merges. Generic code converts an interface slowly
	spare   []window.Merger[In, Out]
	saving  struct { // spares each key of a checkpoint two allocations
		held savedSamples[In]
		fold savedFold[In, Out]
	}
}

// NewTrails returns the Trails of a function. If that is not valid, they must not
// be used.
func NewTrails[In, Out any](f window.Func[In, Out]) *Trails[In, Out] {
	ts := &Trails[In, Out]{f: f}
	ts.scratch = ts.reducer()
	if merger, ok := ts.scratch.(window.Merger[In, Out]); ok {
		ts.merged, ts.merges = merger, merger.Merge(ts.merger())
	}
	return ts
}

// Merges reports whether its trails hold panes.
func (ts *Trails[In, Out]) Merges() bool { return ts.merges }

func (ts *Trails[In, Out]) reducer() window.Reducer[In, Out] {
	r, _ := ts.f.NewReducer() // the wiring reports the error
	return r
}

func (ts *Trails[In, Out]) merger() window.Merger[In, Out] {
	n := len(ts.spare)
	if n == 0 {
		return ts.reducer().(window.Merger[In, Out])
	}
	r := ts.spare[n-1]
	ts.spare = ts.spare[:n-1]
	return r
}

func (ts *Trails[In, Out]) recycle(r window.Merger[In, Out]) {
	r.Reset()
	ts.spare = append(ts.spare, r)
}

// Add adds samples that belong in the pane that ends at last.
func (ts *Trails[In, Out]) Add(t *Trail[In, Out], last event.Index, at []event.Index, in []In) {
	if !ts.merges {
		if t.samples == nil {
			t.samples = new(samples[In])
		}
		t.samples.index = append(t.samples.index, at...)
		t.samples.values = append(t.samples.values, in...)
		ts.Held += len(in)
		return
	}
	if t.open.reducer == nil || t.open.last != last {
		ts.seal(t)
		t.open = pane[In, Out]{last, ts.merger()}
		ts.Held++
	}
	t.open.reducer.Add(at, in)
}

func (ts *Trails[In, Out]) seal(t *Trail[In, Out]) {
	if t.open.reducer == nil {
		return
	}
	if t.newer == nil {
		t.newer = ts.merger()
	}
	t.newer.Merge(t.open.reducer)
	t.sealed.Push(t.open)
}

// Evict drops the samples before an index, which must not lie inside a pane.
func (ts *Trails[In, Out]) Evict(t *Trail[In, Out], before event.Index) {
	if t.samples != nil {
		ts.evictSamples(t, before)
		return
	}
	for t.sealed.Len() > 0 && t.sealed.At(0).last < before {
		ts.recycle(t.sealed.Pop().reducer)
		ts.Held--
		t.older--
	}
	if t.older < 0 {
		ts.Fold(t)
	}
	if t.open.reducer != nil && t.open.last < before {
		ts.recycle(t.open.reducer)
		ts.Held--
		t.open.reducer = nil
	}
}

// Fold makes the newer panes older, as the eviction of one of them does. There must be some.
func (ts *Trails[In, Out]) Fold(t *Trail[In, Out]) {
	ts.recycle(t.newer)
	t.newer, t.older = nil, t.sealed.Len()
	for i := t.older - 2; i >= 0; i-- {
		t.sealed.At(i).reducer.Merge(t.sealed.At(i + 1).reducer)
	}
}

func (ts *Trails[In, Out]) evictSamples(t *Trail[In, Out], before event.Index) {
	s := t.samples
	n := offset.Below(s.index[s.evicted:], before)
	s.evicted += n
	ts.Held -= n
	if s.evicted == len(s.index) {
		t.samples = nil
	} else if s.evicted > len(s.index)/2 {
		s.index = slices.Delete(s.index, 0, s.evicted)
		s.values = slices.Delete(s.values, 0, s.evicted)
		s.evicted = 0
	}
}

// Result reduces the samples of a trail.
func (ts *Trails[In, Out]) Result(t *Trail[In, Out]) Out {
	scratch := ts.scratch
	scratch.Reset()
	if s := t.samples; s != nil {
		scratch.Add(s.index[s.evicted:], s.values[s.evicted:])
	}
	if t.open.reducer == nil {
		return scratch.Result()
	}
	all := ts.merged
	if t.older > 0 {
		all.Merge(t.sealed.At(0).reducer)
	}
	if t.newer != nil {
		all.Merge(t.newer)
	}
	all.Merge(t.open.reducer)
	return all.Result()
}
