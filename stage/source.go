package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/braid/braid/event"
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
	// IdleTimeout, if positive, is the silence after which the watermark moves
	// with the clock.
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

// LatePolicy says what becomes of a late event. The zero value fails the run.
type LatePolicy struct {
	drop     bool
	callback any
}

// DropLate returns the policy that drops late events and counts them.
func DropLate() LatePolicy { return LatePolicy{drop: true} }

// OnLate returns the policy that counts late events and gives them to f, on
// the goroutine that emitted them.
func OnLate[T any](f func(event.Event[T])) LatePolicy { return LatePolicy{true, f} }

// Source makes a stage that brings events into p. It calls run once, and the
// stream ends when run returns.
//
// The context ends when the run is cancelled or fails, when every reader has
// finished, and, with the cause [ErrStopped], on a drain. Then run should return
// nil, the context's error or the emitter's; none of these fails the run.
func Source[T any](p *Pipeline, c SourceConfig, run func(ctx context.Context, e *Emitter[T]) error) Stream[T] {
	if c.OnArrival {
		c.Kind = event.Times
	}
	c.Stored = c.Stored && !c.OnArrival && c.IdleTimeout == 0 && c.DropOldest == 0
	n := &node{sheds: c.DropOldest > 0, live: !c.Stored, wired: true}
	e := &Emitter[T]{node: n, config: c, out: newOutlet[T](n), mu: new(sync.Mutex), gate: make(chan struct{}, 1), mark: nothing}
	if c.ExpectFrom != nil {
		e.high, e.lead, e.seen = *c.ExpectFrom, *c.ExpectFrom, true
	}
	n.spec = Spec{Name: cmp.Or(c.Name, "Source"), Err: errors.Join(c.Err, c.check(), e.setLate()), State: c.State, Params: c.Params}
	if run == nil {
		n.refuse(errNilFunc)
	}
	if c.DropOldest > 0 {
		e.backlog.jams = make(chan struct{}, 1)
	}
	_, rows := any(*new(T)).(event.Row)
	e.settled = c.Kind != event.Unknown && (!rows || c.Columns != nil)
	e.out.known.Store(&knowledge{c.info(), e.settled})

	var ctx context.Context
	n.prepare = func() {
		if ctx, n.onDrain = context.WithCancelCause(n.ctx); p.draining.Load() {
			n.onDrain(ErrStopped)
		}
		e.joinClock(&p.clock)
	}
	n.run = func(context.Context) error {
		defer e.startPump()()
		return e.finish(run(ctx, e))
	}
	p.add(n)
	return Stream[T]{out: e.out}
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
	}
	return nil
}

func (e *Emitter[T]) setLate() error {
	f := e.config.Late.callback
	if f == nil {
		return nil
	}
	var ok bool
	if e.onLate, ok = f.(func(event.Event[T])); !ok {
		return fmt.Errorf("the function for late events is a %T, but the source's values are %v", f, reflect.TypeFor[T]())
	}
	if e.onLate == nil {
		return errors.New("the function for late events is nil")
	}
	return nil
}

// finish closes the emitter after the source's function has returned err, and
// returns the stage's result.
func (e *Emitter[T]) finish(err error) error {
	p := e.node.p
	p.heed()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	interrupted := p.draining.Load() || e.failed != nil
	if only(err, ErrStopped) || interrupted && only(err, ErrStopped, context.Canceled, p.asker.Err()) {
		err = nil
	}
	if e.failed != nil && !errors.Is(err, e.failed) {
		err = errors.Join(e.failed, err)
	}
	if err != nil || p.halted() != nil {
		return err
	}
	if e.node.cut = e.config.Stored && p.draining.Load(); !e.node.cut && e.held.Len() > 0 {
		e.raise(e.high)
	}
	e.publish()
	e.unshed()
	return nil
}
