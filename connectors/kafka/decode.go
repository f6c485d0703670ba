package kafka

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// outlet is the stream that a [reader] feeds, without the type of its events.
type outlet interface {
	Restored() map[string]position
	OnSaved(func(map[string]position) error)
	Checkpointed() bool
	CountDropped(n int)
	CountFailure()
	Behind(records int64)

	open(names ...string) []inbox
	// deliver adds the events of some answers, and moves their partitions' positions.
	deliver(ctx context.Context, answers []answer) error
}

// inbox is a [stage.Partition] without the type of its events.
type inbox interface {
	Ahead() bool
	Wait(context.Context) error
	CaughtUp(bool)
	End()
	moveTo(position)
}

type typedInbox[T any] struct{ stage.Partition[position, T] }

func (in typedInbox[T]) moveTo(next position) { in.Add(next, 0) }

// decoder is the outlet for events of one type.
type decoder[T any] struct {
	*stage.Partitions[position, T]
	decode     func(*kgo.Record, func(event.Event[T])) error
	deadLetter func(context.Context, *kgo.Record, error) error

	lateness    event.Index
	limitsJumps bool

	events []event.Event[T]
	runs   []run
}

// run is some records of a partition that are added as one, to share the cost of that.
type run struct {
	from          *partition
	next          position
	events, bytes int
}

// A checkpoint saves the rest of each partition's run, so they are short.
const runEvents, runBytes = 32, 8 << 10

func (d *decoder[T]) open(names ...string) (opened []inbox) {
	for _, p := range d.Open(names...) {
		opened = append(opened, typedInbox[T]{p})
	}
	return opened
}

func (d *decoder[T]) deliver(ctx context.Context, answers []answer) error {
	for i := range answers {
		if err := d.gather(ctx, &answers[i]); err != nil {
			return err
		}
	}
	// None is added before all have been woken, or the stream could pass one that was idle.
	events := d.events
	for _, r := range d.runs {
		r.from.inbox.(typedInbox[T]).Add(r.next, r.bytes, events[:r.events]...)
		events = events[r.events:]
	}
	clear(d.events)
	d.events, d.runs = d.events[:0], d.runs[:0]
	return nil
}

// gather decodes the records of an answer into runs. A record that may be late begins one, so that
// it reaches the late policy at the same point however the records were fetched.
func (d *decoder[T]) gather(ctx context.Context, a *answer) error {
	emit := func(e event.Event[T]) { d.events = append(d.events, e) }
	first, current := len(d.events), run{from: a.from}
	high := event.Index(math.MinInt64)
	for _, r := range a.records {
		if err := ctx.Err(); err != nil {
			return err
		}
		before, offset, next := len(d.events), r.Offset, position{Offset: r.Offset + 1, Epoch: r.LeaderEpoch}
		bytes := sizeOf(r) + recordMemory // its events may keep it
		if err := d.decode(r, emit); err != nil {
			clear(d.events[before:])
			d.events = d.events[:before]
			if err := d.refuse(ctx, r, fmt.Errorf("%v, offset %d: %w", a.from, offset, err)); err != nil {
				return err
			}
		}
		cut := d.limitsJumps || current.events >= runEvents || current.bytes >= runBytes
		for i := before; i < len(d.events); i++ {
			at := d.events[i].Index
			cut, high = cut || at < high && uint64(high-at) > uint64(d.lateness), max(high, at)
		}
		if cut && current.bytes > 0 {
			d.runs, current = append(d.runs, current), run{from: a.from}
		}
		current.next, current.events, current.bytes = next, current.events+len(d.events)-before, current.bytes+bytes
	}
	if current.next = a.next; a.moved {
		d.runs = append(d.runs, current)
	}
	if len(d.events) > first {
		a.from.inbox.CaughtUp(false)
	}
	return nil
}

// refuse deals with a record that could not be decoded.
func (d *decoder[T]) refuse(ctx context.Context, r *kgo.Record, cause error) error {
	if d.deadLetter == nil || errors.Is(cause, stage.ErrStopped) {
		return cause
	}
	if err := d.deadLetter(ctx, r, cause); err != nil {
		if errors.Is(err, cause) {
			return err
		}
		return fmt.Errorf("%s; DeadLetter: %w", cause.Error(), err)
	}
	d.CountDropped(1)
	return nil
}

func sizeOf(r *kgo.Record) int {
	size := len(r.Key) + len(r.Value)
	for _, h := range r.Headers {
		size += len(h.Key) + len(h.Value)
	}
	return size
}
