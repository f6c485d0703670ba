package stage

import (
	"cmp"
	"context"
	"io"
	"math"
	"runtime"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// Sink makes a stage that takes events out of the pipeline. It calls run once,
// when the stream's [Info] is final. If run returns nil before the input has
// ended, the sink has finished early.
func Sink[T any](from Stream[T], spec Spec, run func(ctx context.Context, in *Reader[T]) error) {
	r := new(Reader[T])
	r.c = newSink(from.h, untyped.TypeOf[T](), spec, run != nil, func(ctx context.Context) error { return run(ctx, r) })
}

func newSink(from *handle, typ *untyped.Type, spec Spec, hasFunction bool, run func(context.Context) error) *cursor {
	spec.Name = cmp.Or(spec.Name, "Sink")
	s := New(spec.needs(hasFunction))
	c := s.addInput(from, typ)
	s.run = func(ctx context.Context) error {
		if err := s.begin(); err != nil {
			return err
		}
		err := run(ctx)
		if s.allEnded() {
			s.closure = intact
		}
		return err
	}
	s.join()
	return c
}

// Reader is a sink's input.
type Reader[T any] struct {
	_ [0]*T
	c *cursor
}

// Info returns what is known of the stream. Its kind is Unknown only if it has
// no events.
func (r *Reader[T]) Info() Info { return r.c.info() }

// Next waits for the next batch, which may hold only a watermark and is good
// until the next call. It returns [io.EOF] at a clean end, and [ErrStopped] if
// the run was cancelled, suspended or failed.
//
// A checkpoint is taken while the sink is inside Next, and counts all earlier
// batches as done.
func (r *Reader[T]) Next() (event.Batch[T], error) {
	b, err := r.c.nextBatch(forever)
	return untyped.Events[T](b), err
}

// NextWithin is Next, but returns an empty batch rather than wait longer than d.
func (r *Reader[T]) NextWithin(d time.Duration) (event.Batch[T], error) {
	b, err := r.c.nextBatch(d)
	return untyped.Events[T](b), err
}

const forever time.Duration = math.MaxInt64

func (c *cursor) nextBatch(within time.Duration) (untyped.Batch, error) {
	if within != forever && c.empty() {
		defer time.AfterFunc(within, c.nudge).Stop()
	}
	if len(c.index) == 0 && c.ending == flowing {
		if err := c.read(); err != nil {
			return untyped.Batch{}, err
		}
	}
	if c.ending != flowing {
		return untyped.Batch{Watermark: c.mark}, io.EOF
	}
	return c.take(), nil
}

// Idle reports whether Next would have to wait, which is the moment to flush a
// buffer.
func (r *Reader[T]) Idle() bool { return r.c.idle() }

func (c *cursor) idle() bool {
	if c.empty() {
		runtime.Gosched() // a writer that this sink has just woken may only lack a core
	}
	return c.empty()
}

func (c *cursor) empty() bool { return len(c.index) == 0 && len(c.next) == 0 && !c.hasEnded() }

// Stop finishes the sink early, from any goroutine: its context ends, and Next
// returns [ErrStopped].
func (r *Reader[T]) Stop() { r.c.to.stop() }

// Draining reports whether [Pipeline.Drain] has been called. It is true before
// any partial result that the drain flushes can arrive.
func (r *Reader[T]) Draining() bool { return r.c.stage.Draining() }

// Checkpoint is [Pipeline.Checkpoint], for a sink that holds events until a checkpoint does. Call
// it from another goroutine than the sink's, which the cut must be able to pass.
func (r *Reader[T]) Checkpoint(ctx context.Context) error { return r.c.to.p.Checkpoint(ctx) }

// Restored reports whether the sink's state was loaded from a checkpoint.
func (r *Reader[T]) Restored() bool { return r.c.to.restored }

// Overran reports whether the run before this one may have given the sink events after
// the checkpoint, since it was killed, cancelled or failed. They may now come again.
func (r *Reader[T]) Overran() bool { return r.c.to.overran() }

// AwaitRun waits, after [io.EOF], until every other stage has ended or waits
// likewise. It returns [ErrStopped] if the run was cancelled or failed. A sink
// calls it before a step that cannot be undone, such as replacing a file. All
// sinks get the same answer, and once it is nil a cancellation comes too late.
func (r *Reader[T]) AwaitRun() error { return r.c.to.awaitRun() }
