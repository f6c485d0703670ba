package stage

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/queue"
)

// Emitter is where a source puts its events. It checks their order, applies the
// source's options and keeps the watermark. Each event is on its way when the
// call returns, so a source may block at any time. It is safe for concurrent
// use.
type Emitter[T any] struct {
	node      *node
	config    SourceConfig
	out       *outlet[T]
	late      lateness[T]
	placed    bool          // the source has a position
	turnstile chan struct{} // lets one producer at a time wait for room

	mu       *sync.Mutex // guards the fields below
	settled  bool        // the kind and columns are known
	begun    bool        // an event has been offered in this run
	closed   bool
	failed   error
	placedAt int64          // the events that had been offered when the position was last set
	ready    event.Batch[T] // events about to be sent
	leading  []T            // what Divide was given before the stream had an index

	ordering[T]
	patience
	shedding
}

// ordering is what an emitter remembers, and a checkpoint holds.
type ordering[T any] struct {
	offered int64
	seen    bool          // there is a highest index
	high    event.Index   // the highest index
	mark    event.Index   // the watermark
	epoch   event.Index   // the time at which the source first ran
	lead    event.Index   // the furthest that an index has been ahead of the time since then
	waited  time.Duration // for the producer, since the highest index
	// floor is the index of the last Divide, below which nothing is sent.
	floor event.Index `checkpoint:",added"`

	held    queue.Timeline[T]          // events ahead of the watermark
	waiting queue.FIFO[event.Event[T]] // events that a shedding source has no room for
}

// Describe gives the kind and column names that a source learnt from its data.
// Call it before the first event. Ticks yield to a kind in the source's config,
// and columns to names there.
func (e *Emitter[T]) Describe(kind event.Kind, columns []string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	c := &e.config
	switch {
	case e.begun:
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
	if e.late.port != nil {
		e.late.port.announce(e.config.lateInfo())
	}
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
	p := e.node.p
	stopping := p.draining.Load() || p.gate.suspending.Load() && !e.placed
	drained := stopping && !e.config.AcceptAfterDrain && !e.pastItsPlace()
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
func (e *Emitter[T]) BatchSize() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.out.batch
}

// Now returns the pipeline's time, which follows the wall clock but never steps.
func (e *Emitter[T]) Now() time.Time { return e.node.p.clock.now().Time() }

// Resumed returns when the checkpoint that this run goes on from was taken, and false
// if the run began afresh. A source with no position has missed what came since.
func (e *Emitter[T]) Resumed() (time.Time, bool) {
	at := e.node.p.resumedFrom
	return at, !at.IsZero()
}

// Progress records how much of the input has been read, usually in bytes, for
// [Pipeline.Snapshot]. A total of 0 is unknown.
func (e *Emitter[T]) Progress(read, total int64) {
	e.node.read.Store(read)
	e.node.total.Store(total)
}

// CountDropped adds to the count of what the source left out, such as bad rows.
func (e *Emitter[T]) CountDropped(n int) { e.node.dropped.Add(int64(n)) }
