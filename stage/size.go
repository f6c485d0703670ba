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
	lent              int // while the reader waits for something else

	strain strain // as last measured
	slow   bool   // the reader is expected to take over a second on what it has in hand
	weight weight // of the events that were last sent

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
	published := s.strain
	if forced > 0 {
		share := 1 / float64(forced)
		published = strain{min(published.load, share), min(published.doubt, share)}
	}
	if !l.left {
		l.pace.publish(published)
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

// firstPatience is how long a writer waits before it borrows room.
func (l *link) firstPatience() time.Duration {
	switch {
	case l.to.aside:
		return time.Millisecond
	case len(l.to.inputs) > 1:
		return 100 * time.Millisecond
	}
	return 5 * time.Second
}

// loan returns the capacity that the edge may have while its reader waits for
// something else. Such a reader is not slow, so it gets the room of a fast one. A
// join that leads to no sink must hold nobody back, so it gets what it takes.
//
// What a join waits for can be seen. A sink that stands still may be waiting too,
// for a goroutine of the user's that first feeds or reads another channel. The
// caller holds l.mu.
func (l *link) loan() int {
	s, reader := &l.size, l.to
	mayWait := len(reader.inputs) > 1 || len(reader.outputs) == 0 && reader.callTime == nil && !s.slow
	switch {
	case reader.aside:
		return min(max(2*l.events, s.maxCapacity), reader.p.settings.limit)
	case s.fixed > 0 || !mayWait:
		return 0
	}
	bytes := max(s.weight.reached, 1)
	if s.weight.closed && len(reader.inputs) > 1 {
		bytes = max(bytes, closedWeight)
	}
	return min(s.maxCapacity, reader.p.settings.edgeBytes/bytes)
}

// reweigh notes the weight of the latest events. A loan that was for lighter ones
// shrinks. The caller holds l.mu.
func (l *link) reweigh(w weight) {
	heavier := w.reached > l.size.weight.reached || w.closed && !l.size.weight.closed
	l.size.weight = w
	if heavier && l.size.lent > 0 && !l.to.aside {
		l.size.lent = min(l.size.lent, l.loan())
		l.resize()
	}
}

// waitOrLend waits once for room. If the reader takes nothing for a while because
// it waits for something else, the edge gets its loan. The caller holds l.mu.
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
	waiting := len(l.to.inputs) == 1 || other != nil && other.to == l.to
	if expired && l.taken == taken && waiting {
		l.size.lent = l.loan()
		l.resize()
	}
}
