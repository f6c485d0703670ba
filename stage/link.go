package stage

import (
	"sync"
	"time"

	"github.com/braid/braid/event"
)

// ending says whether and how a stream has ended.
type ending uint8

const (
	flowing ending = iota
	ended
	cutShort // more data exists, but will not come
)

// link is the part of an edge that does not depend on its type.
type link struct {
	queue interface {
		refill()
		discard()
		nudge()
	}
	cargo  cargo // the reader's Input
	from   *port
	to     *node
	input  int  // its place among the inputs of to
	looped bool // it lies on a loop of the undirected graph
	pace   pace // how fast the reader is

	mu      sync.Mutex
	room    sync.Cond
	size    size
	events  int // queued
	parcels int // queued
	deepest int
	taken   int64
	mark    event.Index
	ending  ending
	left    bool // the reader has finished
}

func (l *link) nudge() { l.queue.nudge() }

// full reports whether the writer must wait. The caller holds l.mu.
func (l *link) full() bool { return l.events >= l.size.capacity && !l.left }

// holdsBack reports whether the edge is full and its writer is to wait for that.
// The caller holds l.mu.
func (l *link) holdsBack() bool {
	writer := l.from.node
	return l.full() && !writer.unblocked.Load() && !writer.hurried()
}

// awaitRoom blocks the writer while the edge holds it back.
func (l *link) awaitRoom() {
	writer, patience := l.from.node, l.firstPatience()
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.holdsBack() {
		taken, capacity := l.taken, l.size.capacity
		l.mu.Unlock()
		began := writer.touch()
		writer.beginWait(l)
		l.mu.Lock()
		// The lock was open just now. If the reader took events meanwhile and another
		// goroutine of the writer filled the edge again, a search for a loop may have
		// seen it with room, and missed this wait. Then the wait must begin anew.
		if l.holdsBack() && l.taken == taken && l.size.capacity == capacity {
			l.waitOrLend(patience)
			patience = min(2*patience, time.Hour)
		}
		writer.waitsOn.Store(nil)
		writer.endWait(began)
	}
}

func (l *link) wakeWriter() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.room.Broadcast()
}

// end tells the reader that the writer will send no more.
func (l *link) end(how ending) {
	l.mu.Lock()
	l.ending = how
	l.queue.refill()
	l.mu.Unlock()
	// A stage that ends with its first input may be waiting for another one.
	if l.to.spec.Order == WithFirst && l.input == 0 {
		for _, other := range l.to.inputs[1:] {
			other.nudge()
		}
	}
}

func (l *link) hasEnded() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ending != flowing
}

// leave tells the writer that the reader will take no more. What is queued, and
// whatever is sent later, is thrown away.
func (l *link) leave() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.left, l.events = true, 0
	l.pace.publish(strain{})
	l.queue.discard()
	l.queue.refill()
	l.room.Broadcast()
}
