package stage

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/braid/braid/stage/internal/sizing"
	"github.com/braid/braid/stage/internal/weight"
)

// This file times the readers of edges, and applies what package sizing makes of that.

// size is how much an edge holds. The edge's lock guards it.
type size struct {
	sizing.Size // the largest of the three below

	measured sizing.Size // what suits the reader's speed
	needed   int         // to end a deadlock, or to await its turn
	lent     int         // while the reader waits for something else

	slow   bool          // see sizing.Backlog
	weight weight.Weight // of the events that were last sent
}

// stopwatch times the reader of an edge. Only that reader uses it.
type stopwatch struct {
	meter sizing.Meter
	next  sizing.Size // what the last measurement gave

	// The batch in hand.
	events, bytes int
	busyAt        time.Duration // the reader's busy time when it took them
	sentAt        int64         // what the reader had sent by then
}

type atomicFloat struct{ bits atomic.Uint64 }

func (f *atomicFloat) get() float64  { return math.Float64frombits(f.bits.Load()) }
func (f *atomicFloat) set(x float64) { f.bits.Store(math.Float64bits(x)) }

// measure works out the edge's next size, now that the reader is through with its batch.
func (e *edge) measure(now time.Duration) {
	w, reader := &e.watch, e.to
	if w.events == 0 || reader.p.settings.sizedByHand {
		return
	}
	sent, room := reader.downstream()
	m := w.meter.Add(w.events, reader.busy(now)-w.busyAt, sent-w.sentAt)
	m.Bytes, m.RoomBelow = w.bytes, room
	if reader.crew != nil { // its own goroutine only hands out the work
		m.Nanoseconds, m.WorthABatch = reader.crew.callTime.get(), 0
	}
	w.events, w.sentAt, w.next = 0, sent, e.policy.Next(w.next, m)
}

// startWatch notes a batch that the reader has taken. The edge gets the size that was last
// measured, and gives its loan back. The caller holds e.mu.
func (e *edge) startWatch(events int, now time.Duration) {
	w, s := &e.watch, &e.size
	if s.measured != w.next || s.lent > 0 {
		s.measured, s.lent = w.next, 0
		e.resize()
	}
	if events > 0 {
		w.events, w.bytes, w.busyAt = events, s.weight.Own, e.to.busy(now)
	}
	s.slow = w.meter.Slow(w.events)
}

// downstream returns how many events the stage has sent, and the least room that it has
// for more. With several outputs, each counts by its share of the recent events.
func (n *node) downstream() (sent int64, room float64) {
	if len(n.outputs) == 1 {
		return n.outputs[0].sent.Load(), n.outputs[0].room()
	}
	var recent float64
	for _, o := range n.outputs {
		total := o.sent.Load()
		o.recent = o.recent/2 + float64(total-o.counted)
		o.counted = total
		sent += total
		recent += o.recent
	}
	room = sizing.Unbounded
	for _, o := range n.outputs {
		if o.recent > 0 {
			room = min(room, o.room()*(recent/o.recent))
		}
	}
	return sent, room
}

func (p *port) room() float64 {
	room := sizing.Unbounded
	for _, e := range p.edges {
		room = min(room, e.published.get())
	}
	return room
}

// resize brings the size up to date. The caller holds e.mu.
func (e *edge) resize() {
	s := &e.size
	s.Size = e.policy.AtLeast(s.measured, max(s.needed, s.lent))
	if !e.left {
		e.published.set(s.Room)
	}
}

// need sets the capacity that the edge must have, whatever its reader's speed.
func (e *edge) need(capacity int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.size.needed = capacity
	e.resize()
	e.room.Broadcast()
}

// loan returns the capacity that the edge may be lent. The caller holds e.mu.
func (e *edge) loan() int {
	s := &e.size
	return e.policy.Loan(sizing.Backlog{Events: e.events, Bytes: s.weight.Reached, Closed: s.weight.Closed, Slow: s.slow})
}

// reweigh notes the weight of the latest events. A loan that was for lighter ones
// shrinks. The caller holds e.mu.
func (e *edge) reweigh(w weight.Weight) {
	s := &e.size
	changed := w != s.weight
	s.weight = w
	if changed && s.lent > 0 {
		s.lent = min(s.lent, e.loan())
		e.resize()
	}
}

// waitOrLend waits once for room. If the reader takes nothing for a while because
// it waits for something else, the edge gets its loan. The caller holds e.mu.
func (e *edge) waitOrLend(patience time.Duration) {
	if e.loan() <= e.events {
		e.room.Wait()
		return
	}
	taken := e.taken
	timer := time.AfterFunc(patience, e.wakeWriter)
	e.room.Wait()
	expired := !timer.Stop()
	other := e.to.waitsOn.Load()
	waiting := len(e.to.inputs) == 1 || other != nil && other.to == e.to
	if expired && e.taken == taken && waiting {
		e.size.lent = e.loan()
		e.resize()
	}
}
