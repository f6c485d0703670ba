package stage

import (
	"cmp"
	"time"
)

// size is how much an edge holds. The link's lock guards it.
type size struct {
	capacity int // the writer waits once this many events are queued
	batch    int // small parcels are joined up to this many

	// These decide the two above. Zero stands for none.
	fixed             int // the user's capacity
	paced, pacedBatch int // what suits the reader's speed
	needed            int // by Parks' rule, or to await its turn
	lent              int // while the reader waits for another input

	load float64 // as last measured; see pace

	// These bound them, and are settled before the run.
	minCapacity, maxCapacity int
	minBatch, maxBatch       int
}

// resize brings the capacity and batch up to date. The caller holds l.mu.
func (l *link) resize() {
	s := &l.size
	forced := max(s.needed, s.lent)
	s.capacity = max(cmp.Or(s.fixed, s.paced), forced)
	s.batch = min(max(s.pacedBatch, forced/batchesPerEdge, s.minBatch), s.maxBatch)

	// The stages upstream must fill a forced capacity, however slow the reader is.
	load := s.load
	if forced > 0 {
		load = min(load, 1/float64(forced))
	}
	if !l.left {
		l.pace.load.set(load)
	}
}

// need sets the capacity that the edge must have, whatever its reader's speed.
func (l *link) need(capacity int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.size.needed = capacity
	l.resize()
	l.room.Broadcast()
}

// firstPatience is how long a writer waits for a join before it borrows room.
func (l *link) firstPatience() time.Duration {
	if l.to.aside {
		return time.Millisecond
	}
	return 100 * time.Millisecond
}

// loan returns the capacity that the edge may have while its reader waits for
// another input. Such a reader is not slow, so it gets the room of a fast one. A
// join that leads to no sink must hold nobody back, so it gets what it takes.
// The caller holds l.mu.
func (l *link) loan() int {
	switch {
	case len(l.to.inputs) < 2:
		return 0
	case l.to.aside:
		return min(max(2*l.events, l.size.maxCapacity), l.to.p.settings.limit)
	case l.size.fixed > 0:
		return 0
	}
	return l.size.maxCapacity
}

// waitOrLend waits once for room. If the reader takes nothing for a while because
// it waits for another input, the edge gets its loan. The caller holds l.mu.
func (l *link) waitOrLend(patience time.Duration) {
	if l.loan() <= l.events {
		l.room.Wait()
		return
	}
	taken := l.taken
	timer := time.AfterFunc(patience, l.wakeWriter)
	l.room.Wait()
	expired := !timer.Stop()
	other := l.to.waitsOn.Load()
	if expired && l.taken == taken && other != nil && other.to == l.to {
		l.size.lent = l.loan()
		l.resize()
	}
}
