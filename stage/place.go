package stage

import (
	"context"
	"errors"
)

// Resumable is [Source] for events that can be read again from a position of
// type P, such as an offset in a file or a sequence number in a queue. It ignores
// the config's State.
func Resumable[P, T any](p *Pipeline, c SourceConfig, run func(ctx context.Context, e *Emitter[T], place *Place[P]) error) Stream[T] {
	place := new(Place[P])
	c.State = Remember(&place.saved)
	if run == nil {
		c.Err = errors.Join(c.Err, errNilFunc)
	}
	return Source(p, c, func(ctx context.Context, e *Emitter[T]) error { return run(ctx, e, place) })
}

// Place is where a [Resumable] source has got to.
type Place[P any] struct {
	saved struct {
		at  P
		set bool
	}
	onSaved func(P) error
}

// Checkpointed reports whether the pipeline takes checkpoints.
func (p *Place[P]) Checkpointed() bool { return false }

// Restored returns the position from which to go on.
func (p *Place[P]) Restored() (P, bool) { return p.saved.at, p.saved.set }

// Set says that exactly the events before a position have been emitted.
func (p *Place[P]) Set(at P) { p.saved.at, p.saved.set = at, true }

// OnSaved has f called with the position that each checkpoint holds.
func (p *Place[P]) OnSaved(f func(P) error) { p.onSaved = f }
