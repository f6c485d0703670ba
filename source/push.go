package source

import (
	"context"
	"fmt"
	"iter"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/stage"
)

// Push runs a live producer, and ends when it returns. Its indexes are ticks
// unless the option [Times] or [OnArrival] says otherwise.
//
// Emit may be called from several goroutines, and blocks while the pipeline is
// full. Once the run is drained, suspended or over, the context ends and emit refuses with
// [stage.ErrStopped]; returning either error is a clean end. Every event for
// which emit returned nil was admitted, or given to the late policy.
func Push[T any](p *stage.Pipeline, produce func(ctx context.Context, emit func(at event.Index, v T) error) error, opts ...Option) stage.Stream[T] {
	c := configure(stage.SourceConfig{Name: "Push", Kind: event.Ticks, State: stage.Stateless()}, opts)
	if produce == nil {
		refuse(&c, "its function is nil")
	}
	return stage.Source(p, c, func(ctx context.Context, e *stage.Emitter[T]) error {
		return produce(context.WithValue(ctx, caughtUpKey{}, e.CaughtUp), e.Emit)
	})
}

type caughtUpKey struct{}

// CaughtUp lets the producer of a [Push] say whether it is connected and at the end of its log,
// so that [IdleTimeout] takes no slow start, outage or backlog for a silence. Give it the
// producer's context, and begin by saying false. With any other context it does nothing.
func CaughtUp(ctx context.Context, is bool) {
	if say, ok := ctx.Value(caughtUpKey{}).(func(bool)); ok {
		say(is)
	}
}

// Seq emits the events of an iterator, as stored data. Its indexes are ticks
// unless the option [Times] says otherwise. Run cannot return while the iterator
// blocks, so use [Push] for a producer that may.
//
// After a checkpoint it runs the iterator again and passes over the events that it
// had emitted. If those are not the same, the run fails.
func Seq[T any](p *stage.Pipeline, seq iter.Seq[event.Event[T]], opts ...Option) stage.Stream[T] {
	c := configure(stage.SourceConfig{Name: "Seq", Kind: event.Ticks, Stored: true, AcceptAfterDrain: true}, opts)
	if seq == nil {
		refuse(&c, "the iterator is nil")
	}
	return stage.Resumable(p, c, func(ctx context.Context, e *stage.Emitter[T], place *stage.Place[seqPlace]) error {
		saved, _ := place.Restored()
		saved.summed = saved.summed && !place.Retyped()
		var at seqPlace
		var summer codec.Summer
		var summed event.Event[T] // one variable, since it escapes
		for ev := range seq {
			at.events, at.last = at.events+1, ev.Index
			if place.Checkpointed() {
				summed = ev
				at.sum, at.summed = summer.Add(at.sum, &summed), true
			}
			if at.events == saved.events && (at.last != saved.last || saved.summed && at.sum != saved.sum) {
				return errOtherEvents(saved)
			}
			if at.events > saved.events {
				if err := e.Emit(ev.Index, ev.Value); err != nil {
					return err
				}
				place.Set(at)
			}
			if ctx.Err() != nil {
				return nil
			}
		}
		if at.events < saved.events {
			return errOtherEvents(saved)
		}
		return nil
	})
}

// seqPlace is how far an iterator has been read.
type seqPlace struct {
	events int64       `checkpoint:"events"`
	last   event.Index `checkpoint:"last"`
	sum    uint32      `checkpoint:"sum"` // of the events
	summed bool        `checkpoint:"summed"`
}

func errOtherEvents(saved seqPlace) error {
	return fmt.Errorf("the iterator gives other events than at the checkpoint, when the last of %d was at index %d: "+
		"give it the same events, or remove the folder to start afresh", saved.events, saved.last)
}
