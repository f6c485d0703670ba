package stage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/queue"
	"github.com/braid/braid/internal/base/untyped"
)

// emitter is an [Emitter] without its type, and all else that only a source has.
type emitter struct {
	node      *node
	config    SourceConfig
	out       *port
	late      lateness
	placed    bool          // the source has a position
	position  func() any    // returns that, or nil
	turnstile chan struct{} // lets one producer at a time wait for room

	ctx         context.Context // of the source's function
	interrupt   context.CancelCauseFunc
	startsAfter []chan struct{} // the turns that it waits for
	probe       *probe          // nil unless it is asked whether it has more

	partitions *partitions // nil unless it has some

	idle                                    atomic.Bool            // set under mu
	started                                 atomic.Bool            // its function has been called
	waitsFor                                atomic.Pointer[string] // the partition that the others last waited for, for Explain
	lateCount, dropped, read, total, behind atomic.Int64           // for Stats

	mu       *sync.Mutex // guards the fields below
	settled  bool        // the kind and columns are known
	begun    bool        // an event has been offered in this run
	closed   bool
	failed   error
	placedAt int64          // the events that had been offered when the position was last set
	offering untyped.Slice  // the one value that is being offered
	ready    untyped.Buffer // events about to be sent
	leading  untyped.Slice  // what Divide was given before the stream had an index

	ordering
	patience
	shedding
}

// ordering is what an emitter remembers, and a checkpoint holds.
type ordering struct {
	offered int64         `checkpoint:"offered"`
	seen    bool          `checkpoint:"seen"`   // there is a highest index
	high    event.Index   `checkpoint:"high"`   // the highest index
	mark    event.Index   `checkpoint:"mark"`   // the watermark
	epoch   event.Index   `checkpoint:"epoch"`  // the time at which the source first ran
	lead    event.Index   `checkpoint:"lead"`   // the furthest that an index has been ahead of the time since then
	waited  time.Duration `checkpoint:"waited"` // for the producer, since the highest index
	// floor is the index of the last Divide, below which nothing is sent.
	floor   event.Index `checkpoint:"floor"`
	retyped bool        `checkpoint:"retyped"` // see Place.Retyped

	held    queue.Timeline `checkpoint:"held"`    // events ahead of the watermark
	waiting queue.Events   `checkpoint:"waiting"` // events that a shedding source has no room for
}

func newOrdering(typ *untyped.Type) ordering {
	return ordering{mark: nothing, floor: nothing, held: queue.NewTimeline(typ), waiting: queue.NewEvents(typ)}
}

func (e *emitter) describe(kind event.Kind, columns []string) error {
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

func (e *emitter) settle() error {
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
func (e *emitter) fail(err error) error {
	e.failed = err
	e.interrupt(err)
	e.node.unblock()
	return err
}

// refusal returns why the emitter takes no more, or nil. The caller holds e.mu.
func (e *emitter) refusal(midCall bool) error {
	p := e.node.p
	stopping := p.draining.Load() || p.suspending.Load() && !e.placed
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

func (e *emitter) advance(mark event.Index) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.refusal(true) == nil && e.config.Kind != event.Positional && !e.config.OnArrival {
		e.raise(mark)
		e.publish()
	}
}

func (e *emitter) batchSize() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.out.batch
}

func (e *emitter) now() time.Time { return e.node.p.clock.now().Time() }

func (e *emitter) resumed() (time.Time, bool) {
	at := e.node.p.resumedFrom
	return at, !at.IsZero()
}

func (e *emitter) progress(read, total int64) {
	e.read.Store(read)
	e.total.Store(total)
}
