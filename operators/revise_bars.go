package operators

import (
	"math"
	"slices"
	"sort"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
)

// ownBars is all that ReviseByKey keeps of a key, but its values.
type ownBars struct {
	clock ownClock      `checkpoint:"clock"`
	times []event.Index `checkpoint:"times"` // of its events, sorted
	bars  []ownBar      `checkpoint:"bars"`  // each that has an event, sorted. None that the clock has passed is stale
	// The splits of the bars up to this time are known; see revise_sliding.go.
	splitUntil event.Index `checkpoint:"splitUntil"`

	// While isQuick, an event from the clock up to quickUntil changes nothing but the clock, and the end of a session.
	quickUntil event.Index `checkpoint:"-,scratch"`
	isQuick    bool        `checkpoint:"-,scratch"`
}

// ownBar is a bar of own times.
type ownBar struct {
	first   event.Index `checkpoint:"first"` // the lowest time in it
	last    event.Index `checkpoint:"last"`  // the highest
	split   event.Index `checkpoint:"split"`
	emitted int         `checkpoint:"emitted"`
	stale   bool        `checkpoint:"stale"` // it has changed since it was last emitted, if ever
}

func newOwnBar(first, last event.Index) ownBar {
	return ownBar{first: first, last: last, split: noSplit, stale: true}
}

// from returns the place of the first bar that ends at or after a time.
func (o *ownBars) from(at event.Index) int {
	const near = 4 // the answer is mostly among the last few, and the others are not in the cache
	n := len(o.bars)
	for range min(n, near) {
		if o.bars[n-1].last < at {
			return n
		}
		n--
	}
	return sort.Search(n, func(i int) bool { return o.bars[i].last >= at })
}

// past returns the place of the first bar that begins after a time.
func (o *ownBars) past(at event.Index) int {
	if n := len(o.bars); n == 0 || o.bars[n-1].first <= at {
		return n
	}
	return sort.Search(len(o.bars), func(i int) bool { return o.bars[i].first > at })
}

// below returns how many events lie before a time. It strides back from the end, as the answer is mostly near that.
func (o *ownBars) below(at event.Index) int {
	high, stride := len(o.times), 4
	for ; high > stride && o.times[high-stride] >= at; stride *= 2 {
		high -= stride
	}
	low := max(high-stride, 0)
	for low < high {
		if middle := int(uint(low+high) / 2); o.times[middle] < at {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// through returns how many events lie at or before a time.
func (o *ownBars) through(at event.Index) int {
	if n := len(o.times); n == 0 || o.times[n-1] <= at {
		return n
	}
	return o.below(at + 1)
}

// size is what counts against MaxHeld.
func (o *ownBars) size() int { return len(o.times) + len(o.bars) }

// bucketOf returns the bucket of a grid that holds a time.
func (p *revisePlan) bucketOf(g grid, at event.Index) bucket {
	b := bucket{shift: p.shift}
	b.moveTo(g, at)
	return b
}

// overflows reports whether a time lies in a bar that ends past the highest index.
func (p *revisePlan) overflows(at event.Index) bool {
	if p.grid == nil {
		return at > math.MaxInt64-event.Index(p.buckets.gap)
	}
	if p.panes != nil {
		return at > offset.Clamp(math.MaxInt64-event.Index(p.step), -p.buckets.overlap)
	}
	return at > math.MaxInt64/2 && !p.bucketOf(p.grid, at).fits
}

// bounds returns a bar's Start and End.
func (p *revisePlan) bounds(b *ownBar) (start, end event.Index) {
	return offset.Clamp(b.first, -p.shift), b.last + 1 - event.Index(p.shift)
}

// coverFixed makes the bar that holds a time stale, and reports whether there is one.
func (p *revisePlan) coverFixed(o *ownBars, at event.Index) bool {
	i := o.from(at)
	if i == len(o.bars) || o.bars[i].first > at {
		b, open := p.fixedBar(at)
		if !open {
			return false
		}
		o.bars = insert(o.bars, i, b)
	}
	o.bars[i].stale, o.quickUntil = true, o.bars[i].last
	return true
}

// fixedBar returns the bar that holds a time, and whether that gives one.
func (p *revisePlan) fixedBar(at event.Index) (_ ownBar, open bool) {
	within := offset.Clamp(at, -p.shift)
	start, end := p.grid.around(within)
	return newOwnBar(min(offset.Clamp(start.at, p.shift), at), end.at+event.Index(p.shift-1)), !p.grid.closed(within)
}

// insert is [slices.Insert], but quicker at the end.
func insert[T any](s []T, i int, v T) []T {
	s = append(s, v)
	if i < len(s)-1 {
		copy(s[i+1:], s[i:])
		s[i] = v
	}
	return s
}

// coverSession puts a time in a session. It calls withdraw for each that was emitted, and now has other bounds.
func (p *revisePlan) coverSession(o *ownBars, at event.Index, withdraw func(*ownBar)) {
	session := newOwnBar(at, at+event.Index(p.buckets.gap-1))
	from, to := o.from(session.first), o.past(session.last)
	if from < to {
		session.first, session.last = min(session.first, o.bars[from].first), max(session.last, o.bars[to-1].last)
	}
	for i := from; i < to; i++ {
		switch old := &o.bars[i]; {
		case old.first == session.first && old.last == session.last:
			session.emitted = old.emitted
		case old.emitted > 0:
			withdraw(old)
		}
	}
	o.bars, o.quickUntil = slices.Replace(o.bars, from, to, session), session.last
	if session.emitted > 0 { // the next event would withdraw it
		o.quickUntil = math.MinInt64
	}
}

// spent returns how many bars can no longer change, and how many events lie in those alone. It returns
// zeros until they are worth moving the rest for.
func (p *revisePlan) spent(o *ownBars, force bool) (bars, events int) {
	bars, events = o.from(o.clock.cutoff(p.keep.N)), len(o.times)
	if bars == 0 {
		return 0, 0
	}
	if bars < len(o.bars) {
		events = o.below(o.bars[bars].first)
	}
	if !force && 4*(bars+events) < o.size() {
		return 0, 0
	}
	return bars, events
}
