package stage

import (
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// Output is where a stage emits. Indexes must not decrease, nor fall below the
// watermark that was passed on after an earlier step; if they do, the run
// fails. The events of a positional output are numbered for you.
type Output[T any] struct {
	_ [0]*T
	b *outbox
}

// Out adds an output to s.
func Out[T any](s *Stage) *Output[T] { return &Output[T]{b: s.addOutput(untyped.TypeOf[T]())} }

// Stream returns the stream of what is emitted. It can be read once
// [Stage.Do] has been called.
func (o *Output[T]) Stream() Stream[T] { return Stream[T]{h: &o.b.port.handle} }

// Info returns what is known of the stream.
func (o *Output[T]) Info() Info { return o.b.port.info() }

// Read reports whether the stream leads to a sink. It is for a step, on an output that
// must not pass unseen, such as one of failures.
func (o *Output[T]) Read() bool { return o.b.isRead() }

// Emit adds an event. It blocks when a full batch meets a full edge.
func (o *Output[T]) Emit(at event.Index, v T) {
	b := o.b
	if b.n == len(b.index) {
		b.makeRoom(1)
	}
	b.index[b.n], *(*T)(unsafe.Add(b.values, uintptr(b.n)*unsafe.Sizeof(v))) = at, v
	b.n++
	if b.n >= b.port.batch {
		b.stage.flush(midStep)
	}
}

// Reserve returns room for n events, with arbitrary contents. Fill in as many as
// you have, then call [Output.Commit]. It is the fast way to emit.
func (o *Output[T]) Reserve(n int) ([]event.Index, []T) {
	index, values := o.b.reserve(n)
	return index, unsafe.Slice((*T)(values), n)
}

// BatchSize returns how many events are worth reserving at a time. It is small while
// the readers are slow or the values large.
func (o *Output[T]) BatchSize() int { return o.b.port.batch }

// Commit emits the first n events of the room that was last reserved.
func (o *Output[T]) Commit(n int) { o.b.commit(n) }

// SetWatermark replaces the inputs' watermark at the end of this step, or at its
// next [Stage.Sleep]. A stage that holds events back sets a lower one, and a
// stage that moves them later a higher one.
func (o *Output[T]) SetWatermark(mark event.Index) { o.b.mark, o.b.marked = mark, true }
