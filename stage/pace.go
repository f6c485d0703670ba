package stage

import (
	"math"
	"sync/atomic"
	"time"
)

// All edges along the longest path together hold about this much work, and this
// many bytes. Each gets an equal share as its budget.
const (
	pathTime    = 200 * time.Millisecond
	pathBytes   = 64 << 20
	minEdgeTime = 2 * time.Millisecond
)

// growth bounds an edge's capacity by a multiple of the last batch, so that a few
// quick events do not pass for a quick reader.
const growth = 2 * batchesPerEdge

// pace sizes an edge to its reader. It measures the load of one event: the share
// of the edge's budget that the event takes up, in time or in bytes, in the reader
// or in whatever the reader feeds. The edge then holds 1/load events.
//
// Only the reader's goroutine uses it, except for load.
type pace struct {
	load atomicFloat // for the stages upstream; 1 until it is known

	// The last parcel that had events.
	inHand int
	weight int           // bytes for each of them
	busyAt time.Duration // the reader's busy time when it took them
	sentAt int64         // what the reader had sent before it took them

	// Totals in which each parcel counts twice as much as the one before.
	events, busy, sent float64

	overhead  time.Duration // what a batch costs however small it is
	amortised int           // the batch that is worth that overhead

	news            bool // the fields below have yet to reach the edge
	slow            bool
	measured        float64
	capacity, batch int
}

type atomicFloat struct{ bits atomic.Uint64 }

func (f *atomicFloat) get() float64  { return math.Float64frombits(f.bits.Load()) }
func (f *atomicFloat) set(x float64) { f.bits.Store(math.Float64bits(x)) }

// took notes a parcel that the reader is about to work on.
func (p *pace) took(events, weight int, busy time.Duration) {
	if events > 0 {
		p.inHand, p.weight, p.busyAt = events, weight, busy
	}
}

// measure works out the edge's size, now that the reader is through with the
// parcel that it took.
func (l *link) measure(now time.Duration) {
	p, reader := &l.pace, l.to
	settings := &reader.p.settings
	n := p.inHand
	if n == 0 || settings.sizedByHand {
		return
	}
	spent := reader.busy(now) - p.busyAt
	sent, loadOfSent := reader.downstream()
	p.events = p.events/2 + float64(n)
	p.busy = p.busy/2 + float64(spent)
	p.sent = p.sent/2 + float64(sent-p.sentAt)
	p.inHand, p.sentAt = 0, sent

	perEvent := p.busy / p.events
	if reader.callTime != nil {
		perEvent = reader.callTime.get()
	} else {
		p.amortise(n, spent)
	}
	byTime := perEvent / float64(settings.edgeTime)
	byRest := max(float64(p.weight)/float64(settings.edgeBytes), loadOfSent*p.sent/p.events)
	p.measured = min(max(byTime, byRest), 1)

	most := l.size.maxCapacity
	capacity := min(fitting(p.measured, most), max(p.capacity, growth*n))
	p.batch = max(capacity/batchesPerEdge, min(p.amortised, fitting(2*byRest, most/2)))
	p.capacity = max(capacity, 2*p.batch)
	if capacity < most && l.size.fixed == 0 && settings.cautious {
		// The edges upstream must not grow ahead of this one.
		p.measured = max(p.measured, 1/float64(capacity))
	}
	p.news, p.slow = true, spent > time.Second
}

// fitting returns how many events of a load fit in the budget: at least 1, and at
// most limit.
func fitting(load float64, limit int) int { return max(int(min(1/load, float64(limit))), 1) }

// amortise looks after a reader that is slow for each batch, not for each event,
// as one that makes a round trip to a database is. Small batches would only make
// it slower, so they grow for as long as a larger one takes no longer.
func (p *pace) amortise(n int, spent time.Duration) {
	if n == 1 || spent < p.overhead {
		p.overhead = spent
	}
	switch {
	case spent == 0: // the clock is too coarse to tell
	case n == 1:
		p.amortised = max(p.amortised, 2)
	case spent < p.overhead+p.overhead/2:
		p.amortised = max(p.amortised, min(n, maxBatch)*4)
	default:
		p.amortised = max(2, int(2*float64(n)*float64(p.overhead)/float64(spent)))
	}
}

// follow gives the edge the size that was last measured. The caller holds l.mu.
func (l *link) follow() {
	p, s := &l.pace, &l.size
	if !p.news && s.lent == 0 {
		return
	}
	if p.news {
		s.paced = min(max(p.capacity, s.minCapacity), s.maxCapacity)
		s.pacedBatch, s.load, s.slow = p.batch, p.measured, p.slow
	}
	p.news, s.lent = false, 0
	l.resize()
}

// downstream returns how many events the stage has sent, and the load of one of
// them on its slowest reader. With several outputs, each counts by its share of
// the recent events.
func (n *node) downstream() (sent int64, load float64) {
	if len(n.outputs) == 1 {
		return n.outputs[0].sent.Load(), n.outputs[0].load()
	}
	var recent, worst float64
	for _, o := range n.outputs {
		total := o.sent.Load()
		o.recent = o.recent/2 + float64(total-o.counted)
		o.counted = total
		sent += total
		recent += o.recent
		worst = max(worst, o.recent*o.load())
	}
	if recent == 0 {
		return sent, 0
	}
	return sent, worst / recent
}

func (p *port) load() (load float64) {
	for _, l := range p.links {
		load = max(load, l.pace.load.get())
	}
	return load
}

// busy returns the time up to now in which the stage was not waiting for others.
func (n *node) busy(now time.Duration) time.Duration { return now - time.Duration(n.waited.Load()) }

// endWait accounts for a wait, and returns the time.
func (n *node) endWait(began time.Duration) time.Duration {
	now := n.touch()
	n.waited.Add(int64(now - began))
	return now
}
