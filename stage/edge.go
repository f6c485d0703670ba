package stage

import (
	"sync"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/queue"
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
	from   *port
	to     *node
	input  int  // its place among the inputs of to
	looped bool // it lies on a loop of the undirected graph

	mu       sync.Mutex
	room     sync.Cond
	capacity int
	events   int // queued
	parcels  int // queued
	deepest  int
	taken    int64
	mark     event.Index
	ending   ending
	left     bool // the reader has finished
}

// edge carries batches from one stage to one reader.
//
// A Go channel cannot grow and counts batches, not events. So the channel holds
// only the next batch, and the others wait in a backlog, where small ones are
// joined. Sending therefore never blocks: a writer first sends to all its
// readers, and then waits for room.
type edge[T any] struct {
	link
	out     *outlet[T]
	next    chan parcel[T]
	closed  bool
	backlog queue.FIFO[parcel[T]]
}

func newEdge[T any](from Stream[T], to *node) *edge[T] {
	if from.out == nil {
		from.out = newOutlet[T](new(node))
	}
	if from.reader != "" {
		to.name.Store(&from.reader)
	}
	e := &edge[T]{out: from.out, next: make(chan parcel[T], 1)}
	e.queue, e.from, e.to, e.input, e.mark = e, &from.out.port, to, len(to.inputs), nothing
	e.room.L = &e.mu
	to.inputs = append(to.inputs, &e.link)
	return e
}

// send queues p and reports whether the edge is now full.
func (e *edge[T]) send(p *parcel[T]) (full bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.left || e.ending != flowing {
		return false
	}
	var last *parcel[T]
	if n := e.backlog.Len(); n > 0 {
		last = e.backlog.At(n - 1)
	}
	n := p.Len()
	switch small := n <= e.out.batch/4 && e.parcels > 0; {
	case n == 0 && last != nil:
		last.Watermark = p.Watermark
	case n == 0:
		e.push(parcel[T]{Batch: event.Batch[T]{Watermark: p.Watermark}})
	case !p.private && !small:
		p.hold()
		e.push(*p)
	case last != nil && last.private && last.Len()+n <= e.out.batch:
		last.extend(p.Batch)
	default:
		own := e.out.fresh(n)
		own.private = true
		own.extend(p.Batch)
		e.push(own)
	}
	e.mark = p.Watermark
	e.events += n
	e.deepest = max(e.deepest, e.events)
	return e.full()
}

func (e *edge[T]) push(p parcel[T]) {
	e.parcels++
	e.backlog.Push(p)
	e.refill()
}

// refill moves the backlog's head into the channel, and closes the channel once
// an ended edge has no backlog. The caller holds e.mu.
func (e *edge[T]) refill() {
	if e.backlog.Len() > 0 && len(e.next) == 0 {
		e.next <- e.backlog.Pop()
	}
	if e.backlog.Len() == 0 && (e.ending != flowing || e.left) && !e.closed {
		e.closed = true
		close(e.next)
	}
}

func (e *edge[T]) discard() { e.backlog = queue.FIFO[parcel[T]]{} }

// nudge makes sure that the reader's next receive returns at once.
func (e *edge[T]) nudge() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.closed && e.backlog.Len() == 0 {
		e.push(parcel[T]{Batch: event.Batch[T]{Watermark: e.mark}})
	}
}

// receive waits for the next parcel, which the caller must release, or for the
// ending. It fails if the reader is to stop.
func (e *edge[T]) receive() (p parcel[T], how ending, err error) {
	var ok bool
	select {
	case p, ok = <-e.next:
	default:
		e.to.beginWait(&e.link)
		p, ok = <-e.next
		e.to.waitsOn.Store(nil)
	}
	e.to.touch()
	if err := e.to.check(); err != nil || !ok && e.to.p.halted() != nil {
		return parcel[T]{}, flowing, ErrStopped
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if !ok {
		return p, e.ending, nil
	}
	e.parcels--
	e.events -= p.Len()
	e.taken += int64(p.Len())
	e.refill()
	if !e.full() {
		e.room.Signal()
	}
	return p, flowing, nil
}

func (l *link) nudge() { l.queue.nudge() }

// full reports whether the writer must wait. The caller holds l.mu.
func (l *link) full() bool { return l.events >= l.capacity && !l.left }

// awaitRoom blocks the writer while the edge is full.
func (l *link) awaitRoom() {
	writer := l.from.node
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.full() && !writer.unblocked.Load() {
		taken, capacity := l.taken, l.capacity
		l.mu.Unlock()
		writer.touch()
		writer.beginWait(l)
		l.mu.Lock()
		// If there was room meanwhile, another goroutine of the writer has used it,
		// and the search for a loop may have missed this wait: begin it anew.
		if l.full() && !writer.unblocked.Load() && l.taken == taken && l.capacity == capacity {
			l.room.Wait()
		}
		writer.waitsOn.Store(nil)
		writer.touch()
	}
}

func (l *link) wakeWriter() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.room.Broadcast()
}

func (l *link) resize(capacity int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.capacity = capacity
	l.room.Broadcast()
}

// end is the writer's last word.
func (l *link) end(how ending) {
	l.mu.Lock()
	l.ending = how
	l.queue.refill()
	l.mu.Unlock()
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

// leave is the reader's last word.
func (l *link) leave() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.left, l.events = true, 0
	l.queue.discard()
	l.queue.refill()
	l.room.Broadcast()
}
