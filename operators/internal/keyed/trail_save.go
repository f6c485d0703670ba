package keyed

import (
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/window"
)

// NewTrailTable is [NewTable] for trails that ts works on.
func NewTrailTable[K comparable, In, Out any](limit int, idle int64, ts *Trails[In, Out]) *Table[K, Trail[In, Out]] {
	t := NewTable[K, Trail[In, Out]](limit, idle).Windowed()
	t.form = trailForm[K, In, Out]{ts}
	return t
}

// trailForm saves a trail as its samples, then its panes from the oldest. If it
// has panes, the number of older ones follows, and the merged newer ones.
type trailForm[K comparable, In, Out any] struct{ *Trails[In, Out] }

type savedSamples[In any] struct {
	index  []event.Index
	values []In
}

type savedFold[In, Out any] struct {
	older int
	newer window.Merger[In, Out]
}

func (trailForm[K, In, Out]) save(e *codec.Encoder, _ K, t *Trail[In, Out]) {
	var held savedSamples[In]
	if s := t.samples; s != nil {
		held = savedSamples[In]{s.index[s.evicted:], s.values[s.evicted:]}
	}
	codec.Put(e, &held)
	if t.open.reducer == nil {
		e.Len(0)
		return
	}
	e.Len(t.sealed.Len() + 1)
	for i := range t.sealed.Len() {
		codec.Put(e, t.sealed.At(i))
	}
	codec.Put(e, &t.open)
	codec.Put(e, &savedFold[In, Out]{t.older, t.newer})
}

var errBadTrail = errors.New("the panes of a window do not fit together, or were saved by a function that merges them")

func (f trailForm[K, In, Out]) load(d *codec.Decoder, _ K, t *Trail[In, Out]) {
	var held savedSamples[In]
	codec.Get(d, &held)
	panes := d.Len()
	if len(held.index) != len(held.values) || panes > 0 && !f.merges {
		d.Fail(errBadTrail)
		return
	}
	// The function may have learnt to merge since the samples were saved.
	for i, at := range held.index {
		f.Add(t, at, held.index[i:i+1], held.values[i:i+1])
	}
	if panes > 0 {
		f.loadPanes(d, t, panes)
	}
}

func (f trailForm[K, In, Out]) loadPanes(d *codec.Decoder, t *Trail[In, Out], n int) {
	for i := range n {
		if i > 0 {
			t.sealed.Push(t.open)
		}
		t.open = pane[In, Out]{reducer: f.merger()}
		codec.Get(d, &t.open)
		if t.open.reducer == nil || d.Err() != nil {
			d.Fail(errBadTrail)
			return
		}
	}
	f.held += n
	fold := savedFold[In, Out]{newer: f.merger()}
	codec.Get(d, &fold)
	t.older, t.newer = fold.older, fold.newer
	if t.older < 0 || t.older > t.sealed.Len() || t.older < t.sealed.Len() && t.newer == nil {
		d.Fail(errBadTrail)
	}
}

func (f trailForm[K, In, Out]) check() error {
	if !f.merges {
		return codec.Check[In]()
	}
	fresh := f.Reducer()
	return codec.CheckFresh(&fresh)
}
