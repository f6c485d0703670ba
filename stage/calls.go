package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/braid/braid/event"
)

// CallConfig says how [Calls] calls its function.
type CallConfig struct {
	// Workers is how many calls may run at once. It must be at least 1.
	Workers int
	// Unordered sends results as they come. It needs a positional stream.
	Unordered bool
	// Batch is how many events one call takes; 0 stands for 1. A call takes fewer
	// once the first of them has waited MaxWait, if that is positive, and at the end.
	Batch   int
	MaxWait time.Duration
	// OneEach says that a call emits at most one result for each of its events. A
	// checkpoint then waits for it to return, so its results need no checksum.
	OneEach bool
}

// Calls makes a stage whose function may block, and may give any number of
// results. Each is emitted at the index of one of the call's events, in order,
// and sent as soon as those of the earlier calls have been. Emit blocks while the
// pipeline is full, and returns [ErrStopped] once nobody reads on. The batch is
// lent until the function returns.
//
// Any error from f, even ErrStopped, fails the run and names the index. The
// readers first get up to a second to take the results before it, and if they
// finish on those, there is no error.
//
// A checkpoint waits until each running call has returned or emits. One that has
// not returned is made again after a restart, and the results that it had emitted are
// left out. If it does not begin with the same ones, it is made once more, and all
// its results are sent.
func Calls[A, B any](from Stream[A], spec Spec, c CallConfig,
	f func(ctx context.Context, in event.Batch[A], emit func(at event.Index, v B) error) error,
) Stream[B] {
	if c.Unordered {
		spec = spec.describing(func(out *Info, _ []Info) error {
			if out.Kind == event.Ticks || out.Kind == event.Times {
				return fmt.Errorf("unordered results would put an index of %v out of order: use it on a positional stream", out.Kind)
			}
			return nil
		})
	}
	crew := newCrew(from, spec.needs(f != nil), c, f)
	crew.out = Out[B](crew.stage)
	crew.stage.join()
	return crew.out.Stream()
}

// Workers is [Calls] for a function that gives one result for each event, with up
// to n calls at once.
func Workers[A, B any](from Stream[A], spec Spec, n int, f func(context.Context, event.Event[A]) (B, error)) Stream[B] {
	return Calls(from, oneToOne(spec.needs(f != nil)), CallConfig{Workers: n, OneEach: true},
		func(ctx context.Context, in event.Batch[A], emit func(event.Index, B) error) error {
			v, err := f(ctx, in.At(0))
			if err != nil {
				return err
			}
			return emit(in.Index[0], v)
		})
}

// SinkWorkers makes a sink that calls f for each event, up to n at once. Calls
// start in order. An error from f fails the run and names the index, except
// [ErrStopped], which finishes the sink early.
func SinkWorkers[T any](from Stream[T], spec Spec, n int, f func(context.Context, event.Event[T]) error) {
	spec.Name = cmp.Or(spec.Name, "Sink")
	crew := newCrew(from, spec.needs(f != nil), CallConfig{Workers: n, Unordered: true},
		func(ctx context.Context, in event.Batch[T], _ func(event.Index, struct{}) error) error {
			return f(ctx, in.At(0))
		})
	crew.stage.join()
}

func (c *CallConfig) check() error {
	switch {
	case c.Workers < 1:
		return fmt.Errorf("%d workers: there must be at least 1", c.Workers)
	case c.Batch < 0:
		return errors.New("the size of a batch cannot be negative")
	case c.MaxWait < 0:
		return errors.New("the maximum wait cannot be negative")
	}
	return nil
}
