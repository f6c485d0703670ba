package stage

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// Input is a stage's view of one input: the events in hand, and what is known
// of those to come. The batches it returns are good until the step returns.
type Input[T any] struct {
	_ [0]*T
	c *cursor
}

// In adds an input to s. Inputs are numbered from 0.
func In[T any](s *Stage, from Stream[T]) *Input[T] {
	return &Input[T]{c: s.addInput(from.h, untyped.TypeOf[T]())}
}

// Info returns what is known of the stream.
func (in *Input[T]) Info() Info { return in.c.info() }

// Peek returns all events in hand, and leaves them there.
func (in *Input[T]) Peek() event.Batch[T] { return untyped.Events[T](in.c.peek()) }

// Skip removes the first n events in hand. It panics if there are fewer.
func (in *Input[T]) Skip(n int) { in.c.skip(n) }

// Take removes and returns the events in hand that come before everything the
// other inputs have yet to deliver; ties go to the lower input. Merging what
// one step takes from all inputs therefore continues the merged order.
func (in *Input[T]) Take() event.Batch[T] { return untyped.Events[T](in.c.take()) }

// Done reports whether the input has ended and all its events have been taken.
func (in *Input[T]) Done() bool { return in.c.done() }

// Watermark returns the lowest index that an event not yet taken can have, or
// the highest index there is once the input is done.
func (in *Input[T]) Watermark() event.Index { return in.c.watermark() }

// Passed reports whether every event at or before an index has been taken, and
// none can follow.
func (in *Input[T]) Passed(at event.Index) bool { return in.c.passed(at) }
