package stage

import (
	"time"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// Emitter is where a source puts its events. It checks their order, applies the
// source's options and keeps the watermark. Each event is on its way when the
// call returns, so a source may block at any time. It is safe for concurrent
// use.
type Emitter[T any] struct {
	e      *emitter
	onLate func(event.Event[T]) // nil unless the policy is OnLate
}

// Emit offers one event, and blocks while the pipeline is full. The index is
// ignored by a positional source and one that stamps on arrival.
//
// Nil means that the event was admitted, or given to the late policy. Otherwise
// it was refused: with [ErrStopped], or with an [*OrderError] that fails the run.
func (e *Emitter[T]) Emit(at event.Index, v T) error {
	*(*T)(e.e.beginEmit()) = v
	o := e.e.offer(at, false)
	if o.late && e.onLate != nil {
		e.onLate(event.Event[T]{Index: at, Value: v})
	}
	return e.e.endEmit(o)
}

// EmitBatch is Emit for many events, and much faster. It copies them. Index may
// be nil where Emit would ignore it.
func (e *Emitter[T]) EmitBatch(index []event.Index, values []T) error {
	return e.e.emitAll(index, unsafe.Pointer(unsafe.SliceData(values)), len(values), true)
}

// Lend is EmitBatch without the copy, for slices that nobody changes until Run
// returns.
func (e *Emitter[T]) Lend(index []event.Index, values []T) error {
	return e.e.emitAll(index, unsafe.Pointer(unsafe.SliceData(values)), len(values), false)
}

// Divide emits values between all that has been offered and all that will be. It is
// for news of the feed itself, such as an outage, on which a stage resets its state.
//
// The values are stamped at the highest index so far, or at the watermark if that is
// higher. The events that were held for a lateness go out before them. A later event
// that is behind them but within the lateness is stamped as they are. The values are
// never late, and DropOldest does not drop them.
//
// A stream that has had no index yet keeps the values of the last call, and emits them
// with its first event. Divide blocks and fails as [Emitter.Emit] does.
func (e *Emitter[T]) Divide(values ...T) error {
	return e.e.divide(untyped.SliceOf(e.e.out.typ, values))
}

// Describe gives the kind and column names that a source learnt from its data.
// Call it before the first event. Ticks yield to a kind in the source's config,
// and columns to names there.
func (e *Emitter[T]) Describe(kind event.Kind, columns []string) error {
	return e.e.describe(kind, columns)
}

// Joined reports whether the source's events meet another stream on their way. The
// stage where they do waits for [Emitter.Describe], so a source that may be silent
// for long should then describe its stream early, from whatever it knows.
func (e *Emitter[T]) Joined() bool { return e.e.node.leadsToJoin() }

// Advance promises that no later event has an index below mark. It is for a
// source that knows so, such as a ticker. It never blocks.
func (e *Emitter[T]) Advance(mark event.Index) { e.e.advance(mark) }

// CaughtUp says whether the source is connected and at the end of its log. Only then is a time
// with no event a silence, for the IdleTimeout. A source that can tell begins by saying false.
//
// One that never says counts as caught up from its start. With checkpoints it does so from its
// first event or after a minute, except in a first run with an ExpectFrom.
func (e *Emitter[T]) CaughtUp(is bool) { e.e.caughtUp(is) }

// BatchSize returns how many events are worth gathering for the next batch. It
// is small while the readers are slow or the values large.
func (e *Emitter[T]) BatchSize() int { return e.e.batchSize() }

// Now returns the pipeline's time, which follows the wall clock but never steps.
func (e *Emitter[T]) Now() time.Time { return e.e.now() }

// Resumed returns when the checkpoint that this run goes on from was taken, and false
// if the run began afresh. A source with no position has missed what came since.
func (e *Emitter[T]) Resumed() (time.Time, bool) { return e.e.resumed() }

// Progress records how much of the input has been read, usually in bytes, for
// [Pipeline.Snapshot]. A total of 0 is unknown.
func (e *Emitter[T]) Progress(read, total int64) { e.e.progress(read, total) }

// CountDropped adds to the count of what the source left out, such as bad rows.
func (e *Emitter[T]) CountDropped(n int) { e.e.dropped.Add(int64(n)) }
