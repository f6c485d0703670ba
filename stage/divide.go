package stage

import (
	"slices"

	"github.com/braid/braid/event"
)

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
	e.lock()
	if err := e.refusal(false); err != nil || len(values) == 0 {
		e.mu.Unlock()
		return err
	}
	e.stopWaiting() // unlike an event, it does not end a silence
	full := e.divide(values)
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

// divide sends the values, and reports whether the producer must now wait for room.
// The caller holds e.mu.
func (e *Emitter[T]) divide(values []T) (full bool) {
	e.begun = true
	e.offered += int64(len(values))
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
		e.leading = slices.Clone(values)
		return false
	}
	for e.held.Len() > 0 {
		e.release(e.held.Pop())
	}
	e.floor = at
	for _, v := range values {
		e.release(at, v)
	}
	if e.jammed {
		e.spare(e.ready.Len()-len(values), len(values))
	}
	return e.publish()
}

// releaseLeading puts the values that were waiting for an index in front of the
// first event.
func (e *Emitter[T]) releaseLeading(at event.Index) {
	values := e.leading
	e.leading = nil
	for _, v := range values {
		e.release(at, v)
	}
}
