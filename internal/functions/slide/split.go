package slide

import (
	"math"

	"github.com/braid/braid/event"
	nans "github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/functions/opaque"
)

// splitFrom is the shortest window for which two heaps beat one sorted array.
const splitFrom = 96

// Quantiles returns a maker of windows that give the quantile q, from 0 to 1.
func Quantiles(s Shape, q float64) func() State[float64, float64] {
	if s.Count < splitFrom || s.Count > math.MaxInt32/2 || s.Pad {
		if q == 0.5 {
			return Ordered(s, Median)
		}
		return Ordered(s, Quantile(q))
	}
	return func() State[float64, float64] {
		return &split{Shape: &s, q: q, heaps: [2]heap{{side: 0}, {side: 1}}}
	}
}

// split is a count window that is cut in two at a quantile. Neither part is sorted.
// The lower part's keys have their bits flipped, which puts its highest on top.
type split struct {
	opaque.State `checkpoint:"-"`
	*Shape
	q      float64
	heaps  [2]heap // the lower part, which is never empty after a sample, and the upper
	where  places
	oldest int32 // its slot
	slid   bool
}

func (w *split) Step(_ event.Index, v float64) float64 {
	if isNaN(v) {
		return nan
	}
	if len(w.where) < w.Count {
		w.insert(keyOf(v))
	} else {
		w.replace(keyOf(v))
	}
	if len(w.where) < w.Min {
		return nan
	}
	lower, upper := &w.heaps[0], &w.heaps[1]
	fraction := shareOf(w.q, len(w.where)-1) - float64(len(lower.slots)-1)
	if fraction == 0 {
		return (^lower.keys[0]).value()
	}
	return between((^lower.keys[0]).value(), upper.keys[0].value(), fraction)
}

func (w *split) Run(_ []event.Index, in, out []float64) {
	for i, v := range in {
		out[i] = w.Step(0, v)
	}
}

// insert lengthens the window. The lower part ends at the quantile's rank.
func (w *split) insert(k key) {
	lower, upper, slot := &w.heaps[0], &w.heaps[1], int32(len(w.where))
	w.where = extend(w.where, w.Count)
	if slot == 0 || k < ^lower.keys[0] {
		lower.push(w.where, ^k, slot)
	} else {
		upper.push(w.where, k, slot)
	}
	switch wanted := int(shareOf(w.q, int(slot))) + 1; {
	case len(lower.slots) > wanted:
		k, slot = lower.pop(w.where)
		upper.push(w.where, ^k, slot)
	case len(lower.slots) < wanted:
		k, slot = upper.pop(w.where)
		lower.push(w.where, ^k, slot)
	}
}

// replace puts a key in the place of the oldest. Neither part changes its size.
func (w *split) replace(k key) {
	slot := w.oldest
	w.oldest, w.slid = w.oldest+1, true
	if int(w.oldest) == len(w.where) {
		w.oldest = 0
	}
	side, i := w.where[slot]&1, int(w.where[slot]>>1)
	own, other := &w.heaps[side], &w.heaps[side^1]
	k ^= key(side - 1) // as its own heap orders it
	switch {
	case len(other.slots) > 0 && ^k > other.keys[0]:
		// It belongs to the other part, whose top comes over instead.
		own.up(w.where, i, ^other.keys[0], other.slots[0])
		other.down(w.where, 0, ^k, slot)
	case k < own.keys[i]:
		own.up(w.where, i, k, slot)
	default:
		own.down(w.where, i, k, slot)
	}
}

// SaveState implements [codec.Custom], in the form of an [ordered] window.
func (w *split) SaveState(e *codec.Encoder) {
	r := recent[float64]{values: make([]float64, len(w.where)), slid: w.slid}
	for i := range r.values {
		place := w.where[(int(w.oldest)+i)%len(w.where)]
		side := place & 1
		r.values[i] = (w.heaps[side].keys[place>>1] ^ key(side-1)).value()
	}
	r.SaveState(e)
}

// LoadState implements [codec.Custom].
func (w *split) LoadState(d *codec.Decoder) {
	var r recent[float64]
	r.LoadState(d)
	if !w.fits(len(r.values), len(r.index)) || nans.Any(r.values) {
		d.Fail(errMisfit)
		return
	}
	for _, v := range r.values {
		w.insert(keyOf(v))
	}
	w.slid = r.slid
}
