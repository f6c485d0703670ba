package keyed

import (
	"errors"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/window"
)

// Trails are the [Form] of their trails. One is saved as its samples, then its panes from
// the oldest. If it has panes, the number of older ones follows, and the merged newer ones.

type savedSamples[In any] struct {
	index  []event.Index `checkpoint:"index"`
	values []In          `checkpoint:"values"`
}

type savedFold[In, Out any] struct {
	older int                    `checkpoint:"older"`
	newer window.Merger[In, Out] `checkpoint:"newer"`
}

// PutAt implements [Form].
func (ts *Trails[In, Out]) PutAt(e *codec.Encoder, _, state unsafe.Pointer) {
	t := (*Trail[In, Out])(state)
	held, fold := &ts.saving.held, &ts.saving.fold
	defer func() { *held, *fold = savedSamples[In]{}, savedFold[In, Out]{} }()
	if s := t.samples; s != nil {
		*held = savedSamples[In]{s.index[s.evicted:], s.values[s.evicted:]}
	}
	codec.Put(e, held)
	if t.open.reducer == nil {
		e.Len(0)
		return
	}
	e.Len(t.sealed.Len() + 1)
	for i := range t.sealed.Len() {
		codec.Put(e, t.sealed.At(i))
	}
	codec.Put(e, &t.open)
	*fold = savedFold[In, Out]{t.older, t.newer}
	codec.Put(e, fold)
}

var errBadTrail = errors.New("the panes of a window do not fit together, or were saved by a function that merges them")

// GetAt implements [Form].
func (ts *Trails[In, Out]) GetAt(d *codec.Decoder, _, state unsafe.Pointer) {
	t := (*Trail[In, Out])(state)
	var held savedSamples[In]
	codec.Get(d, &held)
	panes := d.Len()
	if len(held.index) != len(held.values) || panes > 0 && !ts.merges {
		d.Fail(errBadTrail)
		return
	}
	// The function may have learnt to merge since the samples were saved.
	for i, at := range held.index {
		ts.Add(t, at, held.index[i:i+1], held.values[i:i+1])
	}
	if panes > 0 {
		ts.loadPanes(d, t, panes)
	}
}

func (ts *Trails[In, Out]) loadPanes(d *codec.Decoder, t *Trail[In, Out], n int) {
	for i := range n {
		if i > 0 {
			t.sealed.Push(t.open)
		}
		t.open = pane[In, Out]{reducer: ts.merger()}
		codec.Get(d, &t.open)
		if t.open.reducer == nil || d.Err() != nil {
			d.Fail(errBadTrail)
			return
		}
	}
	ts.Held += n
	fold := savedFold[In, Out]{newer: ts.merger()}
	codec.Get(d, &fold)
	t.older, t.newer = fold.older, fold.newer
	if t.older < 0 || t.older > t.sealed.Len() || t.older < t.sealed.Len() && t.newer == nil {
		d.Fail(errBadTrail)
	}
}

// Check implements [Form].
func (ts *Trails[In, Out]) Check() error {
	if !ts.merges {
		return codec.Check[In]()
	}
	fresh := ts.reducer()
	return codec.CheckFresh(&fresh)
}
