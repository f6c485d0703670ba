package stage

import (
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/queue"
)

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
	head    event.Batch[T] // what next holds, for a checkpoint to see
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
	if from.err != nil {
		to.refuse(*from.err)
	}
	e := &edge[T]{out: from.out, next: make(chan parcel[T], 1)}
	e.queue, e.from, e.to, e.input, e.mark = e, &from.out.port, to, len(to.inputs), nothing
	e.size.fixed = from.capacity
	e.room.L = &e.mu
	to.inputs = append(to.inputs, &e.link)
	return e
}

// send queues p. It reports whether the edge is now full, and the size of batch
// that suits the reader.
func (e *edge[T]) send(p *parcel[T]) (full bool, batch int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.left || e.ending != flowing {
		return false, e.size.maxBatch
	}
	var last *parcel[T]
	if n := e.backlog.Len(); n > 0 {
		last = e.backlog.At(n - 1)
	}
	n := p.Len()
	worthJoining := e.parcels > 0 && n <= max(e.size.batch/4, 1)
	switch {
	case n == 0 && last != nil:
		last.Watermark = p.Watermark
	case n == 0:
		e.push(parcel[T]{Batch: event.Batch[T]{Watermark: p.Watermark}})
	case !p.private && !worthJoining:
		p.hold()
		e.push(*p)
	case last != nil && last.private && last.Len()+n <= e.size.batch:
		last.extend(p.Batch)
	default:
		e.push(e.out.copyOf(p.Batch))
	}
	e.mark = p.Watermark
	e.events += n
	e.deepest = max(e.deepest, e.events)
	e.reweigh(e.out.weight)
	return e.full(), e.size.batch
}

func (e *edge[T]) push(p parcel[T]) {
	e.parcels++
	e.backlog.Push(p)
	e.refill()
}

// refill moves the backlog's head into the channel, and closes the channel once
// an ended edge has no backlog. The caller holds e.mu.
func (e *edge[T]) refill() {
	if len(e.next) == 0 {
		e.head = event.Batch[T]{}
		if e.backlog.Len() > 0 {
			e.head = e.backlog.At(0).Batch
			e.next <- e.backlog.Pop()
		}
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

// errWoken says that a wait for input ended because the stage has something else
// to do.
var errWoken = errors.New("woken")

// receive waits for the next parcel, which the caller must release, or for the
// ending. It fails if the reader is to stop.
func (e *edge[T]) receive() (p parcel[T], how ending, err error) {
	reader := e.to
	asked := reader.touch()
	e.measure(asked)
	var open bool
	got := asked
	select {
	case p, open = <-e.next:
	default:
		p, open, err = e.await()
		got = reader.endWait(asked)
	}
	if reader.check() != nil {
		return parcel[T]{}, flowing, ErrStopped
	}
	// A halted run closes channels too, and may do so before this stage's own
	// context has ended. That must not pass for the end of the input.
	if !open && reader.p.halted() != nil {
		return parcel[T]{}, flowing, ErrStopped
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
	e.follow()
	if len(reader.inputs) > 1 {
		e.joinSmall(&p)
	}
	e.events -= p.Len()
	e.taken += int64(p.Len())
	e.pace.took(p.Len(), e.size.weight.own, reader.busy(got))
	e.size.slow = e.pace.slow()
	if !e.full() {
		e.room.Signal()
	}
	return p, flowing, nil
}

// joinSmall adds to p the small parcels that follow it. They were sent while the
// edge was smaller, and each would cost a join a step over all its inputs. The
// caller is the reader, and holds e.mu.
func (e *edge[T]) joinSmall(p *parcel[T]) {
	small := e.size.batch / 4
	for len(e.next) > 0 && p.Len() <= small && e.head.Len() <= small {
		if !p.private {
			own := e.out.copyOf(p.Batch)
			p.release()
			*p = own
		}
		next := <-e.next
		p.extend(next.Batch)
		next.release()
		e.parcels--
		e.refill()
	}
}

// await blocks until the channel has news or the reader is woken.
func (e *edge[T]) await() (p parcel[T], open bool, err error) {
	reader := e.to
	// A stage with calls under way will go on by itself, so it is part of no deadlock.
	if reader.calling.Load() == nil {
		reader.beginWait(&e.link)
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
