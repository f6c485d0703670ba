package operators

import (
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
)

// A sliding bar is merged from panes, and the order of the merges decides its last bits. That order is a
// [keyed.Trail]'s, which splits the panes into older and newer ones at a place that depends on all the panes before.
// To give the bits of ResampleByKey, each bar notes its split: the highest time of its older panes.
// A late event that fills an empty pane can move the splits of the bars after it.

const noSplit event.Index = math.MinInt64

// paneOf returns the highest time in the pane that holds a time.
func (p *revisePlan) paneOf(at event.Index) event.Index { return p.bucketOf(p.panes, at).last }

// coverSliding makes the bars that hold a time stale, and reports whether there are any.
func (p *revisePlan) coverSliding(o *ownBars, at event.Index) bool {
	step, lasts := event.Index(p.step), p.bucketOf(p.grid, at).last
	firstOf := func(last event.Index) event.Index { return offset.Clamp(last, 1-p.buckets.overlap) }
	if firstOf(lasts) > at { // the step is longer than the width
		return false
	}
	o.quickUntil = min(lasts, p.paneOf(at))
	i, next := o.from(at), lasts
	// In order, the key has all these bars but the last, and none of them has been emitted.
	if n := len(o.bars) - i; n > 0 && at > o.splitUntil && o.bars[len(o.bars)-1].last == lasts+event.Index(n-1)*step {
		if o.bars[i].last == lasts && o.bars[len(o.bars)-1].first <= at {
			i, next = i+n, lasts+event.Index(n)*step
		}
	}
	var missing []ownBar
	for ; firstOf(next) <= at; next += step {
		if i < len(o.bars) && o.bars[i].last == next {
			o.bars, i, missing = slices.Insert(o.bars, i, missing...), i+len(missing), missing[:0]
			o.bars[i].stale = true
			i++
		} else if i == len(o.bars) {
			o.bars, i = append(o.bars, newOwnBar(firstOf(next), next)), i+1
		} else {
			missing = append(missing, newOwnBar(firstOf(next), next))
		}
	}
	o.bars = slices.Insert(o.bars, i, missing...)
	return true
}

// splitThrough finds the splits of the bars up to one.
func (p *revisePlan) splitThrough(o *ownBars, last int) {
	if o.bars[last].last <= o.splitUntil {
		return
	}
	for i := max(o.from(o.splitUntil+1), 1); i <= last; i++ {
		o.bars[i].split = p.splitOf(o, i)
	}
	o.splitUntil = o.bars[last].last
}

// resplit mends the splits after an event has been added. It calls moved for each bar that does not hold the
// event and has been emitted, with the split that it had then.
func (p *revisePlan) resplit(o *ownBars, at event.Index, moved func(i int, old event.Index)) {
	for i := o.from(at) + 1; i < len(o.bars) && o.bars[i].last <= o.splitUntil; i++ {
		b := &o.bars[i]
		old := b.split
		b.split = p.splitOf(o, i)
		switch {
		case b.first <= at:
		case b.split == old:
			return
		case !b.stale:
			moved(i, old)
		}
	}
}

// splitOf returns a bar's split, from the bar before it. It follows what Trails.Evict does with the first pane of that.
func (p *revisePlan) splitOf(o *ownBars, i int) event.Index {
	before, b := &o.bars[i-1], &o.bars[i]
	if offset.Between(before.last, b.last) != uint64(p.step) {
		return noSplit
	}
	split, oldest := before.split, o.times[o.below(before.first)]
	if oldest < b.first && oldest > split { // a newer pane leaves, so all but the open one become older
		open := p.paneOf(o.times[o.through(before.last)-1])
		if open < b.first {
			return noSplit
		}
		split = p.paneOf(o.times[o.through(open-event.Index(p.step))-1])
	}
	if split < b.first {
		return noSplit
	}
	return split
}
