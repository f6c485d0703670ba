package stage

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// divide is [Emitter.Divide].
func (e *emitter) divide(values untyped.Slice) error {
	e.lock()
	if err := e.refusal(false); err != nil || values.Len() == 0 {
		e.mu.Unlock()
		return err
	}
	e.stopWaiting() // unlike an event, it does not end a silence
	full := e.sendBetween(values)
	e.node.touch()
	if e.config.OnArrival {
		e.node.p.clock.spread()
	}
	e.mu.Unlock()
	if full {
		e.awaitRoom()
	}
	e.leave()
	return nil
}

// sendBetween sends the values, and reports whether the producer must now wait for room.
// The caller holds e.mu.
func (e *emitter) sendBetween(values untyped.Slice) (full bool) {
	e.begun = true
	e.offered += int64(values.Len())
	at := max(e.mark, e.floor)
	switch {
	case e.config.OnArrival:
		at = e.node.p.clock.stamp()
		e.mark = at + 1
	case e.config.Kind == event.Positional:
		at = 0
	case e.seen:
		at = max(at, e.high)
	case at == nothing:
		e.leading = e.out.typ.Make(values.Len())
		e.leading.CopyFrom(values)
		return false
	}
	for e.held.Len() > 0 {
		e.releaseHeld()
	}
	e.floor = at
	for i := range values.Len() {
		e.release(at, values.At(i))
	}
	if e.jammed {
		e.spare(e.ready.Len()-values.Len(), values.Len())
	}
	return e.publish()
}

// releaseLeading puts the values that were waiting for an index in front of the
// first event.
func (e *emitter) releaseLeading(at event.Index) {
	values := e.leading
	e.leading = untyped.Slice{}
	for i := range values.Len() {
		e.release(at, values.At(i))
	}
}
