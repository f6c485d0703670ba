package source

import (
	"context"
	"iter"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Push runs a live producer, and ends when it returns. Its indexes are ticks
// unless the option [Times] or [OnArrival] says otherwise.
//
// Emit may be called from several goroutines, and blocks while the pipeline is
// full. Once the run is drained or over, the context ends and emit refuses with
// [stage.ErrStopped]; returning either error is a clean end. Every event for
// which emit returned nil was admitted, or given to the late policy.
func Push[T any](p *stage.Pipeline, produce func(ctx context.Context, emit func(at event.Index, v T) error) error, opts ...Option) stage.Stream[T] {
	c := configure(stage.SourceConfig{Name: "Push", Kind: event.Ticks}, opts)
	if produce == nil {
		refuse(&c, "its function is nil")
	}
	return stage.Source(p, c, func(ctx context.Context, e *stage.Emitter[T]) error { return produce(ctx, e.Emit) })
}

// Seq emits the events of an iterator, as stored data. Its indexes are ticks
// unless the option [Times] says otherwise. Run cannot return while the iterator
// blocks, so use [Push] for a producer that may.
func Seq[T any](p *stage.Pipeline, seq iter.Seq[event.Event[T]], opts ...Option) stage.Stream[T] {
	c := configure(stage.SourceConfig{Name: "Seq", Kind: event.Ticks, Stored: true, AcceptAfterDrain: true}, opts)
	if seq == nil {
		refuse(&c, "the iterator is nil")
	}
	return stage.Source(p, c, func(ctx context.Context, e *stage.Emitter[T]) error {
		for ev := range seq {
			if err := e.Emit(ev.Index, ev.Value); err != nil || ctx.Err() != nil {
				return err
			}
		}
		return nil
	})
}
