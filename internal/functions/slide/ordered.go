package slide

import (
	"slices"

	"github.com/braid/braid/event"
	nans "github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/functions/opaque"
)

// Statistic computes one number from a window's samples and the newest of them.
// It may depend on the order of the samples alone, not on the shape of their tree,
// which is not saved.
type Statistic func(s *Sorted, newest float64) float64

// Ordered returns a maker of windows that give an order statistic.
func Ordered(s Shape, stat Statistic) func() State[float64, float64] {
	p := &orderedPlan{Shape: s, stat: stat}
	return func() State[float64, float64] { return &ordered{orderedPlan: p} }
}

type orderedPlan struct {
	Shape
	stat   Statistic
	shaped bool // whether stat rounds by the shape of the tree after all
}

type ordered struct {
	opaque.State `checkpoint:"-"`
	*orderedPlan
	recent recent[float64]
	sorted Sorted
}

func (w *ordered) Step(at event.Index, v float64) float64 {
	if isNaN(v) {
		return nan
	}
	v += 0 // turns -0 into 0, so that equal samples are interchangeable
	if left := w.recent.push(&w.Shape, at, v); len(left) == 0 {
		w.sorted.insert(v)
	} else {
		for _, old := range left[1:] {
			w.sorted.remove(old)
		}
		w.sorted.replace(left[0], v)
	}
	w.sorted.zeros = w.padding(w.sorted.n)
	if !w.answers(w.sorted.n, w.recent.slid) {
		return nan
	}
	return w.stat(&w.sorted, v)
}

func (w *ordered) Run(at []event.Index, in, out []float64) { stepEach(w, at, in, out) }

// SaveState implements [codec.Custom].
func (w *ordered) SaveState(e *codec.Encoder) {
	w.recent.SaveState(e)
	if w.shaped {
		codec.Put(e, new(w.sorted.root.outline()))
	}
}

// LoadState implements [codec.Custom].
func (w *ordered) LoadState(d *codec.Decoder) {
	w.recent.LoadState(d)
	samples := w.recent.samples()
	if !w.fits(len(samples), len(w.recent.index)) || nans.Any(samples) {
		d.Fail(errMisfit)
		return
	}
	if !w.shaped {
		for _, v := range samples {
			w.sorted.insert(v)
		}
		return
	}
	var saved outline
	codec.Get(d, &saved)
	rest, ok := w.sorted.root.fill(saved, slices.Sorted(slices.Values(samples)))
	w.sorted.n = len(samples)
	if !ok || len(rest) > 0 {
		d.Fail(errMisfit)
	}
}

// outline is the saved shape of a tree.
type outline struct {
	samples  int       `checkpoint:"samples"` // in a leaf
	children []outline `checkpoint:"children"`
}

func (t *node) outline() (o outline) {
	if t.leaf() {
		o.samples = len(t.keys)
	}
	for _, c := range t.children {
		o.children = append(o.children, c.outline())
	}
	return o
}

// fill gives an empty node the shape o and the first of the ascending samples. It
// returns the others, or false if they do not fit.
func (t *node) fill(o outline, samples []float64) (rest []float64, ok bool) {
	if len(o.children) == 0 {
		if o.samples < 0 || o.samples > len(samples) {
			return nil, false
		}
		t.keys = slices.Clone(samples[:o.samples])
		return samples[o.samples:], true
	}
	for _, part := range o.children {
		c := new(node)
		samples, ok = c.fill(part, samples)
		if !ok || len(c.keys) == 0 {
			return nil, false
		}
		t.keys, t.children = append(t.keys, c.top()), append(t.children, child{c, c.count()})
	}
	return samples, true
}
