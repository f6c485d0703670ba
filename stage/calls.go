package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/checkpoints/codec"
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
	return Stream[B]{h: newCalls(from.h, untyped.TypeOf[A](), untyped.TypeOf[B](), spec.needs(f != nil), c, nil, untypedCall(f))}
}

// CallsByKey is [Calls] with one event in each call, and one call at a time for each key, in the order of its events.
// While a key is busy, the other workers go on with up to 256 later events each.
func CallsByKey[K comparable, A, B any](from Stream[event.Keyed[K, A]], spec Spec, c CallConfig,
	f func(ctx context.Context, in event.Batch[event.Keyed[K, A]], emit func(at event.Index, v B) error) error,
) Stream[B] {
	if c.Batch > 1 {
		spec.Err = errors.Join(spec.Err, errors.New("calls by key cannot take batches"))
	}
	canonical := codec.Canonical[K]()
	keyOf := func(e unsafe.Pointer) any {
		if canonical != nil {
			return canonical(*(*K)(e))
		}
		return *(*K)(e)
	}
	return Stream[B]{h: newCalls(from.h, untyped.TypeOf[event.Keyed[K, A]](), untyped.TypeOf[B](), spec.needs(f != nil), c, keyOf, untypedCall(f))}
}

func untypedCall[A, B any](f func(context.Context, event.Batch[A], func(event.Index, B) error) error) func(context.Context, untyped.Batch, call) error {
	return func(ctx context.Context, in untyped.Batch, call call) error {
		return f(ctx, untyped.Events[A](in), func(at event.Index, v B) error {
			*(*B)(call.beginEmit()) = v
			return call.endEmit(at)
		})
	}
}

// newCalls is Calls from a type a to a type b.
func newCalls(from *handle, a, b *untyped.Type, spec Spec, c CallConfig, keyOf func(unsafe.Pointer) any, f func(context.Context, untyped.Batch, call) error) *handle {
	if c.Unordered {
		spec = spec.describing(func(out *Info, _ []Info) error {
			if out.Kind == event.Ticks || out.Kind == event.Times {
				return fmt.Errorf("unordered results would put an index of %v out of order: use it on a positional stream", out.Kind)
			}
			return nil
		})
	}
	crew := newCrew(from, a, b, spec, c, f)
	crew.unstarted.keyOf = keyOf
	crew.out = crew.stage.addOutput(b)
	crew.stage.join()
	return &crew.out.port.handle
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
	newSinkWorkers(from.h, untyped.TypeOf[T](), spec.needs(f != nil), n, func(ctx context.Context, in untyped.Batch, _ call) error {
		return f(ctx, event.Event[T]{Index: in.Index[0], Value: *(*T)(in.Values.At(0))})
	})
}

func newSinkWorkers(from *handle, typ *untyped.Type, spec Spec, n int, f func(context.Context, untyped.Batch, call) error) {
	spec.Name = cmp.Or(spec.Name, "Sink")
	newCrew(from, typ, untyped.TypeOf[struct{}](), spec, CallConfig{Workers: n, Unordered: true}, f).stage.join()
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
