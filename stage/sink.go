package stage

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"time"

	"github.com/braid/braid/event"
)

// Sink makes a stage that takes events out of the pipeline. It calls run once,
// when the stream's [Info] is final. If run returns nil before the input has
// ended, the sink has finished early.
func Sink[T any](from Stream[T], spec Spec, run func(ctx context.Context, in *Reader[T]) error) {
	spec.Name = cmp.Or(spec.Name, "Sink")
	s := New(spec.needs(run != nil))
	r := &Reader[T]{In(s, from)}
	s.run = func(ctx context.Context) error {
		if err := s.begin(); err != nil {
			return err
		}
		err := run(ctx, r)
		if s.allEnded() {
			s.closure = intact
		}
		return err
	}
	s.join()
}

// Reader is a sink's input.
type Reader[T any] struct{ in *Input[T] }

// Info returns what is known of the stream. Its kind is Unknown only if it has
// no events.
func (r *Reader[T]) Info() Info { return r.in.Info() }

// Next waits for the next batch, which may hold only a watermark and is good
// until the next call. It returns [io.EOF] at a clean end, and [ErrStopped] if
// the run was cancelled, suspended or failed.
//
// A checkpoint is taken while the sink is inside Next, and counts all earlier
// batches as done.
func (r *Reader[T]) Next() (event.Batch[T], error) {
	c := &r.in.c
	if len(c.index) == 0 && c.ending == flowing {
		if err := r.in.read(); err != nil {
			return event.Batch[T]{}, err
		}
	}
	if c.ending != flowing {
		return event.Batch[T]{Watermark: c.mark}, io.EOF
	}
	return r.in.Take(), nil
}

// NextWithin is Next, but returns an empty batch rather than wait longer than d.
func (r *Reader[T]) NextWithin(d time.Duration) (event.Batch[T], error) {
	if r.empty() {
		defer time.AfterFunc(d, r.in.edge.nudge).Stop()
	}
	return r.Next()
}

// Idle reports whether Next would have to wait, which is the moment to flush a
// buffer.
func (r *Reader[T]) Idle() bool {
	if r.empty() {
		runtime.Gosched() // a writer that this sink has just woken may only lack a core
	}
	return r.empty()
}

func (r *Reader[T]) empty() bool {
	return len(r.in.c.index) == 0 && len(r.in.edge.next) == 0 && !r.in.c.hasEnded()
}

// Stop finishes the sink early, from any goroutine: its context ends, and Next
// returns [ErrStopped].
func (r *Reader[T]) Stop() { r.in.c.to.stop() }

// Draining reports whether [Pipeline.Drain] has been called. It is true before
// any partial result that the drain flushes can arrive.
func (r *Reader[T]) Draining() bool { return r.in.c.stage.Draining() }

// Restored reports whether the sink's state was loaded from a checkpoint.
func (r *Reader[T]) Restored() bool { return r.in.c.to.restored }

// Overran reports whether the run before this one may have given the sink events after
// the checkpoint, since it was killed, cancelled or failed. They may now come again.
func (r *Reader[T]) Overran() bool { return r.Restored() && r.in.c.to.p.keeper.overran }

// AwaitRun waits, after [io.EOF], until every other stage has ended or waits
// likewise. It returns [ErrStopped] if the run was cancelled or failed. A sink
// calls it before a step that cannot be undone, such as replacing a file. All
// sinks get the same answer, and once it is nil a cancellation comes too late.
func (r *Reader[T]) AwaitRun() error {
	n := r.in.c.to
	r.in.c.leave()
	n.retire()
	n.awaitsRun.Store(true)
	n.leaveGate()
	select {
	case <-n.p.busy.zero:
		n.p.decide()
	case <-n.ctx.Done():
	}
	n.enterGate()
	n.awaitsRun.Store(false)
	if n.p.halted() != nil && !n.p.decide() {
		return ErrStopped
	}
	return nil
}
