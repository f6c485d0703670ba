package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"sync"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/base/untyped"
)

// SourceConfig describes a source. The options of package source set its
// fields, and say more about them.
type SourceConfig struct {
	// Name is the source with its parameters, as in "CSV(prices.csv)".
	Name string
	// Err is a bad parameter, which Run reports before it starts anything.
	Err error

	// Kind and Columns describe the stream. A source that learns them from its
	// data calls [Emitter.Describe]; one that never says has ticks. Readers wait
	// until they know both, so rows with no names need Columns empty, not nil.
	Kind    event.Kind
	Columns []string
	// Len is the number of events, if it is known.
	Len int
	// Stored says that the data exists already, so that a drain cuts it short.
	// OnArrival, IdleTimeout and DropOldest make a source live whatever this says.
	Stored bool
	// AcceptAfterDrain keeps the emitter open after a drain, for a source that
	// watches its context and then passes on what it has already received.
	AcceptAfterDrain bool

	// Lateness is how far an index may fall behind the highest so far.
	Lateness event.Index
	// MaxJump, if positive, is how far an index may run ahead of it.
	MaxJump event.Index
	// NeedsTimes says that one of those two was given as a duration.
	NeedsTimes bool
	// Unitless, unless it is 0, is one of those two that was given as a plain
	// number. A stream of times refuses it.
	Unitless event.Index
	// IdleTimeout, if positive, is the silence after which the watermark moves
	// with the clock, and keeps up with the sources that this one is joined with.
	IdleTimeout time.Duration
	// ExpectFrom, if set, counts as the highest index until there is an event.
	ExpectFrom *event.Index
	// Late says what becomes of an event that is late or jumps too far.
	Late LatePolicy
	// OnArrival replaces each index with the pipeline's time.
	OnArrival bool
	// DropOldest, if positive, keeps the producer from blocking: that many events
	// may wait for room, and beyond that the oldest is dropped.
	DropOldest int

	// State and Params are those of a [Spec]. A source is [Stateless], or else it
	// is made by [Resumable].
	State  Memory
	Params string
}

// Source makes a stage that brings events into p. It calls run once, and the
// stream ends when run returns.
//
// The context ends when the run is cancelled or fails, when every reader has
// finished, and, with the cause [ErrStopped], on a drain or a suspend. Then run should return
// nil, the context's error or the emitter's; none of these fails the run.
func Source[T any](p *Pipeline, c SourceConfig, run func(ctx context.Context, e *Emitter[T]) error) Stream[T] {
	e := &Emitter[T]{e: newEmitter(c, untyped.TypeOf[T](), run != nil)}
	e.onLate, _ = c.Late.callback.(func(event.Event[T]))
	return Stream[T]{h: e.e.wire(p, func(ctx context.Context) error { return run(ctx, e) })}
}

func newEmitter(c SourceConfig, typ *untyped.Type, hasFunction bool) *emitter {
	if c.OnArrival {
		c.Kind = event.Times
	}
	c.Stored = c.Stored && !c.OnArrival && c.IdleTimeout == 0 && c.DropOldest == 0
	n := new(node)
	e := &emitter{node: n, config: c, out: newPort(n, typ), mu: new(sync.Mutex), turnstile: make(chan struct{}, 1)}
	e.offering, e.ready = typ.Make(1), untyped.NewBuffer(typ)
	e.ordering = newOrdering(typ)
	n.source, n.resting = e, true
	n.spec = Spec{Name: cmp.Or(c.Name, "Source"), Err: errors.Join(c.Err, c.check(), e.setLate()), State: c.State, Params: c.params(), Tuning: sourceTuning}.needs(hasFunction)
	if c.DropOldest > 0 {
		e.jams = make(chan struct{}, 1)
	}
	rows := typ.Reflect == reflect.TypeFor[event.Row]()
	e.settled = c.Kind != event.Unknown && (!rows || c.Columns != nil)
	e.out.known.Store(&knowledge{c.info(), e.settled})
	return e
}

// wire adds the source to p, and returns its stream.
func (e *emitter) wire(p *Pipeline, run func(context.Context) error) *handle {
	n := e.node
	n.run = func(context.Context) error {
		if p.draining.Load() {
			e.interrupt(ErrStopped)
		}
		defer e.startPump()()
		return e.finish(e.produce(run))
	}
	n.move(wiring, ready)
	p.add(n)
	return &e.out.handle
}

// prepare readies the source, before any stage starts.
func (e *emitter) prepare() {
	clock := &e.node.p.clock
	e.ctx, e.interrupt = context.WithCancelCause(e.node.ctx)
	e.epoch = clock.now()
	e.expect()
	e.joinClock(clock)
}

// awaitTurn reports whether the source is to run, once its readers want it to.
func (e *emitter) awaitTurn() bool {
	for _, turn := range e.startsAfter {
		select {
		case <-turn:
		case <-e.node.ctx.Done():
			return false
		}
	}
	return true
}

// produce calls the source's function, unless the run is being suspended already.
func (e *emitter) produce(run func(context.Context) error) error {
	p := e.node.p
	e.beginListening()
	if p.checkpointed() && !e.placed {
		if !p.beginProducing() {
			return nil
		}
		defer p.producers.end()
	}
	return run(e.ctx)
}

// sourceTuning matches what a lateness or an idle timeout puts in a source's parameters: the
// span, a file's leave to be unsorted, and the need for times. A restore checks that need.
var sourceTuning = regexp.MustCompile(`lateness \d+|Stamp\.Unsorted=true|index (unknown|times)`)

// params describes the settings that a checkpoint's events depend on.
func (c *SourceConfig) params() string {
	return fmt.Sprintf("index %v, columns %q, lateness %d, on arrival %t; %s", c.Kind, c.Columns, c.Lateness, c.OnArrival, c.Params)
}

func (c *SourceConfig) info() Info {
	return Info{Kind: c.Kind, Columns: c.Columns, MaxLen: max(c.Len, 0)}
}

// check reports settings that are wrong, or do not suit each other or the kind.
func (c *SourceConfig) check() error {
	bySender := c.Lateness > 0 || c.MaxJump > 0 || c.IdleTimeout > 0
	switch {
	case c.Lateness < 0 || c.MaxJump < 0 || c.IdleTimeout < 0 || c.DropOldest < 0:
		return errors.New("a lateness, jump bound, idle timeout or buffer cannot be negative")
	case bySender && c.OnArrival:
		return errors.New("events stamped on arrival are never out of order: leave out the lateness, jump bound and idle timeout")
	case bySender && c.Kind == event.Positional:
		return errors.New("a lateness, jump bound or idle timeout needs an index, but the stream is positional")
	case (c.NeedsTimes || c.IdleTimeout > 0) && c.Kind == event.Ticks:
		return errors.New("a duration needs a stream of times, but this one has ticks: " +
			"add the option source.Times if its indexes are nanoseconds since 1970")
	case c.Unitless != 0:
		return offset.Of(int64(c.Unitless)).Fits(c.Kind)
	}
	return nil
}

// finish closes the emitter after the source's function has returned err, and
// returns the stage's result.
func (e *emitter) finish(err error) error {
	n, p := e.node, e.node.p
	p.heed()
	if err != nil && e.probe != nil && !only(err, ErrStopped, context.Canceled) {
		return e.close(err, false) // before the report, which would pass for "no more"
	}
	e.report(false)
	draining := p.draining.Load()
	suspending := p.suspending.Load() && !draining && e.canGoOn()
	err = e.close(err, draining || suspending)
	if err != nil || p.halted() != nil || n.over() {
		return err
	}
	if suspending {
		<-n.ctx.Done() // its stream does not end here, but goes on in the next run
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	n.stir()
	cut := e.config.Stored && draining
	if cut {
		n.ending = cutShort
	}
	switch {
	case n.phase() == stopping:
		n.closure = early
	case e.pastItsPlace() || e.config.Stored && !cut && e.held.Len() > 0:
		n.closure = flushed
	case draining:
		n.closure = interrupted
	default:
		n.closure = intact
	}
	if !cut && e.held.Len() > 0 {
		e.raise(e.high)
	}
	e.publish()
	e.config.DropOldest = 0 // there is no producer left to keep from blocking
	e.unshed()
	return nil
}

// close makes the emitter refuse further events. It returns the error of the
// source's function, unless that only echoes an interruption.
func (e *emitter) close(err error, interrupted bool) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	interrupted = interrupted || e.failed != nil
	if only(err, ErrStopped) || interrupted && only(err, ErrStopped, context.Canceled, e.node.p.asker.Err()) {
		err = nil
	}
	if e.failed != nil && !errors.Is(err, e.failed) {
		err = errors.Join(e.failed, err)
	}
	return err
}
