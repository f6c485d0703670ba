package stage

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/queue"
)

// Emitter is where a source puts its events. It checks their order, applies the
// source's options and keeps the watermark. Each event is on its way when the
// call returns, so a source may block at any time. It is safe for concurrent
// use.
type Emitter[T any] struct {
	node   *node
	config SourceConfig
	out    *outlet[T]
	onLate func(event.Event[T])
	gate   chan struct{} // lets one producer at a time wait for room

	mu      *sync.Mutex // guards the fields below
	settled bool
	closed  bool
	failed  error
	offered int64

	seen  bool
	high  event.Index
	lead  event.Index // the furthest that an index has been ahead of the elapsed time
	mark  event.Index
	held  queue.Timeline[T] // events ahead of the watermark
	ready event.Batch[T]    // events about to be sent

	patience
	backlog shedding[T]
}

// Describe gives the kind and column names that a source learnt from its data.
// Call it before the first event. Ticks yield to a kind in the source's config,
// and columns to names there.
func (e *Emitter[T]) Describe(kind event.Kind, columns []string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	c := &e.config
	switch {
	case e.offered > 0:
		return errors.New("the source described its stream after its first event")
	case kind == event.Unknown || c.OnArrival || kind == event.Ticks && c.Kind == event.Times:
	case c.Kind != event.Unknown && c.Kind != kind:
		return fmt.Errorf("the index was declared to be %v, but it is %v", c.Kind, kind)
	default:
		c.Kind = kind
	}
	if c.Columns == nil {
		c.Columns = slices.Clone(columns)
	}
	if c.Kind == event.Unknown {
		return nil
	}
	return e.settle()
}

func (e *Emitter[T]) settle() error {
	if e.config.Kind == event.Unknown {
		e.config.Kind = event.Ticks
	}
	if err := e.config.check(); err != nil {
		return e.fail(err)
	}
	e.settled = true
	e.out.announce(e.config.info())
	return nil
}

// fail ends the source with err, even if its function ignores the error.
func (e *Emitter[T]) fail(err error) error {
	e.failed = err
	e.node.interrupt(err)
	e.node.unblock()
	return err
}

// refusal returns why the emitter takes no more, or nil. The caller holds e.mu.
func (e *Emitter[T]) refusal(midCall bool) error {
	drained := e.node.p.draining.Load() && !e.config.AcceptAfterDrain
	switch {
	case e.failed != nil:
		return e.failed
	case e.closed || e.node.ctx.Err() != nil || drained && (!midCall || e.config.Stored):
		return ErrStopped
	case !e.settled:
		return e.settle()
	}
	return nil
}

// Emit offers one event, and blocks while the pipeline is full. The index is
// ignored by a positional source and one that stamps on arrival.
//
// Nil means that the event was admitted, or given to the late policy. Otherwise
// it was refused: with [ErrStopped], or with an [*OrderError] that fails the run.
func (e *Emitter[T]) Emit(at event.Index, v T) error { return e.emit(at, v, false) }

func (e *Emitter[T]) emit(at event.Index, v T, midCall bool) error {
	e.mu.Lock()
	if err := e.refusal(midCall); err != nil {
		e.mu.Unlock()
		return err
	}
	e.enter()
	late, err := e.admit(at, v)
	full := e.publish()
	e.node.touch()
	if e.config.OnArrival {
		e.node.p.clock.spread()
	}
	e.mu.Unlock()
	if late && e.onLate != nil {
		e.onLate(event.Event[T]{Index: at, Value: v})
	}
	if full {
		e.awaitRoom()
	}
	e.leave()
	return err
}

// EmitBatch is Emit for many events, and much faster. It copies them. Index may
// be nil where Emit would ignore it.
func (e *Emitter[T]) EmitBatch(index []event.Index, values []T) error {
	return e.emitAll(index, values, true)
}

// Lend is EmitBatch without the copy, for slices that nobody changes until Run
// returns.
func (e *Emitter[T]) Lend(index []event.Index, values []T) error {
	return e.emitAll(index, values, false)
}

func (e *Emitter[T]) emitAll(index []event.Index, values []T, private bool) error {
	for done := 0; done < max(len(values), len(index)); {
		n, err := e.emitRun(index, values, done, private)
		if n == 0 && err == nil {
			var at event.Index
			if index != nil {
				at = index[done]
			}
			n, err = 1, e.emit(at, values[done], true)
		}
		if err != nil {
			return err
		}
		done += n
	}
	return nil
}

// emitRun sends up to one batch of the events from start on, as far as they
// need no attention one by one, and returns how many that was.
func (e *Emitter[T]) emitRun(index []event.Index, values []T, start int, private bool) (int, error) {
	e.mu.Lock()
	c, full := &e.config, false
	defer func() {
		if e.mu.Unlock(); full {
			e.awaitRoom()
		}
	}()
	if err := e.refusal(start > 0); err != nil {
		return 0, err
	}
	if len(index) != len(values) && (index != nil || c.Kind != event.Positional && !c.OnArrival) {
		return 0, e.fail(fmt.Errorf("%d values but %d indexes", len(values), len(index)))
	}
	if c.Lateness > 0 || c.MaxJump > 0 || c.IdleTimeout > 0 || c.OnArrival || c.DropOldest > 0 {
		return 0, nil
	}
	n := min(len(values)-start, e.out.batch)
	p := parcel[T]{private: private}
	if c.Kind == event.Positional {
		p.index = e.out.indexes.get(n)
		defer p.index.release()
		p.Index = p.index.data[:n]
		e.out.number(&p)
	} else if n = inOrder(index[start:start+n], e.mark); n > 0 {
		p.Index, p.Watermark = index[start:start+n], index[start+n-1]
	} else {
		return 0, nil
	}
	p.Values = values[start : start+n]
	e.offered += int64(n)
	e.seen, e.high, e.mark = true, p.Watermark, p.Watermark
	full = e.out.send(&p)
	e.node.touch()
	return n, nil
}

// Advance promises that no later event has an index below mark. It is for a
// source that knows so, such as a ticker. It never blocks.
func (e *Emitter[T]) Advance(mark event.Index) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.refusal(true) == nil && e.config.Kind != event.Positional && !e.config.OnArrival {
		e.raise(mark)
		e.publish()
	}
}

// BatchSize returns how many events are worth gathering for the next batch. It
// is small while the readers are slow or the values large.
func (e *Emitter[T]) BatchSize() int { return e.out.batch }

// Now returns the pipeline's time, which follows the wall clock but never steps.
func (e *Emitter[T]) Now() time.Time { return e.node.p.clock.now().Time() }

// Progress records how much of the input has been read, usually in bytes, for
// [Pipeline.Snapshot]. A total of 0 is unknown.
func (e *Emitter[T]) Progress(read, total int64) {
	e.node.read.Store(read)
	e.node.total.Store(total)
}

// CountDropped adds to the count of what the source left out, such as bad rows.
func (e *Emitter[T]) CountDropped(n int) { e.node.dropped.Add(int64(n)) }

// publish sends the ready events and the watermark, and reports whether the
// producer must now wait for room. The caller holds e.mu.
func (e *Emitter[T]) publish() (full bool) {
	e.ready.Watermark = e.mark
	if e.config.DropOldest > 0 {
		e.shed(e.ready)
	} else {
		full = e.send(e.ready)
	}
	if cap(e.ready.Index) > 2*e.out.batch {
		e.ready = event.Batch[T]{} // a burst is over
	}
	e.ready.Index, e.ready.Values = e.ready.Index[:0], e.ready.Values[:0]
	return full
}

// send copies b to the readers, a batch at a time.
func (e *Emitter[T]) send(b event.Batch[T]) (full bool) {
	for more := true; more; more = b.Len() > 0 {
		p := parcel[T]{private: true}
		p.Batch, b = b.Cut(min(b.Len(), e.out.batch))
		if e.config.Kind == event.Positional {
			e.out.number(&p)
		}
		full = e.out.send(&p)
	}
	return full
}

func (e *Emitter[T]) awaitRoom() {
	e.gate <- struct{}{}
	e.node.awaitRoom()
	<-e.gate
}
