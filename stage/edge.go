package stage

import (
	"errors"
	"sync"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/queue"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/stage/internal/sizing"
)

// edge carries batches from one stage to one reader.
//
// A Go channel cannot grow and counts batches, not events. So the channel holds
// only the next batch, and the others wait in a backlog, where small ones are
// joined. Sending therefore never blocks: a writer first sends to all its
// readers, and then waits for room.
type edge struct {
	from   *port
	to     *node
	input  int           // its place among the inputs of to
	cursor *cursor       // the reader's end of it
	looped bool          // it lies on a loop of the undirected graph
	turn   chan struct{} // closed when its turn comes, if sources wait for that

	policy    sizing.Policy
	watch     stopwatch
	published atomicFloat // its Room, for the stages above

	mu      sync.Mutex // guards the fields below
	room    sync.Cond  // the writer waits here
	next    chan parcel
	head    parcel // a copy of what next holds
	closed  bool   // next is
	backlog queue.FIFO[parcel]
	size    size
	events  int // queued
	parcels int // queued
	deepest int
	taken   int64
	mark    event.Index
	reached event.Index // the watermark of what the reader last took
	ending  ending
	left    bool // the reader has finished
	crossing
}

// newEdge adds an input to a stage.
func newEdge(from *handle, typ *untyped.Type, to *node) *edge {
	from = from.clone()
	if from.port == nil {
		from.port = newPort(new(node), typ)
	}
	if from.reader != "" {
		to.name.Store(&from.reader)
	}
	if from.err != nil {
		to.refuse(from.err)
	}
	e := &edge{from: from.port, to: to, input: len(to.inputs), mark: nothing, reached: nothing, next: make(chan parcel, 1)}
	e.policy.Fixed = from.capacity
	e.room.L = &e.mu
	to.inputs = append(to.inputs, e)
	return e
}

// send queues p. It reports whether the edge is now full, and the size of batch
// that suits the reader.
func (e *edge) send(p *parcel) (full bool, batch int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.ending != flowing {
		return false, e.policy.MaxBatch
	}
	if p.Len() == 0 && p.Watermark < e.mark { // a writer that began afresh has yet to catch up
		return e.full(), e.size.Batch
	}
	e.mark = p.Watermark
	if e.recording != nil {
		e.recordLater(p.Batch)
	}
	if e.left {
		return false, e.policy.MaxBatch
	}
	last, n := e.lastParcel(), p.Len()
	worthJoining := e.parcels > 0 && n <= max(e.size.Batch/4, 1)
	switch {
	case n == 0 && last != nil && !e.endsInMarker(last):
		last.Watermark = p.Watermark
	case n == 0:
		e.push(watermarkOnly(p.Watermark))
	case !p.private && !worthJoining:
		p.hold()
		e.push(*p)
	case last != nil && last.private && last.Len()+n <= e.size.Batch:
		last.extend(&p.Batch)
	default:
		own := e.from.copyOf(&p.Batch)
		e.from.markLight(&own)
		e.push(own)
	}
	e.events += n
	e.deepest = max(e.deepest, e.events)
	e.reweigh(e.from.weight)
	return e.full(), e.size.Batch
}

// lastParcel returns the end of the backlog, or nil. The caller holds e.mu.
func (e *edge) lastParcel() *parcel {
	if n := e.backlog.Len(); n > 0 {
		return e.backlog.At(n - 1)
	}
	return nil
}

func (e *edge) push(p parcel) {
	e.parcels++
	e.backlog.Push(p)
	e.refill()
}

// refill moves the backlog's head into the channel, and closes the channel once
// an ended edge has no backlog. The caller holds e.mu.
func (e *edge) refill() {
	if len(e.next) == 0 {
		e.head = parcel{}
		if e.backlog.Len() > 0 {
			e.head = e.popBatch()
			e.next <- e.head
		}
	}
	if e.backlog.Len() == 0 && (e.ending != flowing || e.left) && !e.closed {
		e.closed = true
		close(e.next)
	}
}

// popBatch takes the next parcel out of the backlog. The caller holds e.mu.
func (e *edge) popBatch() (next parcel) {
	first := e.backlog.At(0)
	if !first.loaded || first.Len() <= e.size.Batch {
		return e.backlog.Pop()
	}
	next.Batch, first.Batch = first.Cut(e.size.Batch)
	e.parcels++
	return next
}

// nudge makes sure that the reader's next receive returns at once.
func (e *edge) nudge() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.closed && e.backlog.Len() == 0 {
		e.push(watermarkOnly(e.mark))
	}
}

// full reports whether the writer must wait. The caller holds e.mu.
func (e *edge) full() bool { return e.events >= e.size.Capacity && !e.left }

// holdsBack reports whether the edge is full and its writer is to wait for that.
// The caller holds e.mu.
func (e *edge) holdsBack() bool {
	return e.full() && !e.from.node.unblocked.Load() && !e.yieldsToCut()
}

// awaitRoom blocks the writer while the edge holds it back. It reports whether a cut has ended
// that wait.
func (e *edge) awaitRoom() (yielded bool) {
	writer, patience := e.from.node, e.policy.Reader.Patience()
	e.mu.Lock()
	defer e.mu.Unlock()
	for e.holdsBack() {
		taken, capacity := e.taken, e.size.Capacity
		e.mu.Unlock()
		began := writer.touch()
		writer.forRoom.begin(began)
		writer.beginWait(e)
		e.mu.Lock()
		// The lock was open just now. If the reader took events meanwhile and another
		// goroutine of the writer filled the edge again, a search for a loop may have
		// seen it with room, and missed this wait. Then the wait must begin anew.
		if e.holdsBack() && e.taken == taken && e.size.Capacity == capacity {
			e.waitOrLend(patience)
			patience = min(2*patience, time.Hour)
		}
		writer.waitsOn.Store(nil)
		writer.forRoom.end(writer.endWait(began))
	}
	return e.full() && !writer.unblocked.Load()
}

func (e *edge) wakeWriter() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.room.Broadcast()
}

// end tells the reader that the writer will send no more.
func (e *edge) end(how ending) {
	e.mu.Lock()
	e.ending = how
	e.refill()
	e.mu.Unlock()
	// A stage that ends with its first input may be waiting for another one.
	if e.to.spec.Order == WithFirst && e.input == 0 {
		for _, other := range e.to.inputs[1:] {
			other.nudge()
		}
	}
}

// The methods from here on are the reader's.

func (e *edge) hasEnded() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.ending != flowing
}

// leave tells the writer that the reader will take no more. What is queued, and
// whatever is sent later, is thrown away.
func (e *edge) leave() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.left, e.events, e.backlog = true, 0, queue.FIFO[parcel]{}
	e.published.set(sizing.Unbounded)
	e.refill()
	e.room.Broadcast()
}

// errWoken says that a wait for input ended because the stage has something else
// to do.
var errWoken = errors.New("woken")

// receive waits for the next parcel, which the caller must release, or for the
// ending. It fails if the reader is to stop.
func (e *edge) receive() (p parcel, how ending, err error) {
	reader := e.to
	asked := reader.touch()
	e.measure(asked)
	var open bool
	got := asked
	select {
	case p, open = <-e.next:
	default:
		// A stage with calls under way is at work, and will go on by itself.
		idle := reader.callBegan() == nil
		if idle {
			reader.forInput.begin(asked)
		}
		p, open, err = e.await(idle)
		if got = reader.endWait(asked); idle {
			reader.forInput.end(got)
		}
	}
	if reader.check() != nil {
		return parcel{}, flowing, ErrStopped
	}
	// A halted run closes channels too, and may do so before this stage's own
	// context has ended. That must not pass for the end of the input.
	if !open && reader.p.halted() != nil {
		return parcel{}, flowing, ErrStopped
	}
	if err != nil {
		return p, flowing, err
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	if !open {
		return p, e.ending, nil
	}
	e.parcels--
	e.refill()
	if len(reader.inputs) > 1 {
		e.joinSmall(&p)
	}
	e.events -= p.Len()
	e.taken += int64(p.Len())
	e.reached = max(e.reached, p.Watermark)
	e.startWatch(p.Len(), got)
	if !e.full() {
		e.room.Signal()
	}
	return p, flowing, nil
}

// joinSmall adds to p the small parcels that follow it. They were sent while the
// edge was smaller, and each would cost a join a step over all its inputs. The
// caller is the reader, and holds e.mu.
func (e *edge) joinSmall(p *parcel) {
	small := e.size.Batch / 4
	for len(e.next) > 0 && p.Len() <= small && e.head.Len() <= small && p.marker == 0 && e.head.marker == 0 {
		if !p.private {
			own := e.from.copyOf(&p.Batch)
			p.release()
			*p = own
		}
		next := <-e.next
		p.extend(&next.Batch)
		next.release()
		e.parcels--
		e.refill()
	}
}

// await blocks until the channel has news or the reader is woken.
func (e *edge) await(idle bool) (p parcel, open bool, err error) {
	reader := e.to
	if idle { // or else it is part of no deadlock
		reader.beginWait(e)
		defer reader.waitsOn.Store(nil)
	}
	if reader.wake == nil {
		p, open = <-e.next
		return p, open, nil
	}
	select {
	case p, open = <-e.next:
		return p, open, nil
	case <-reader.wake:
		return p, true, errWoken
	}
}
