package stage

import (
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
)

// A source is idle once it has been silent for its IdleTimeout. Its watermark then moves with
// the clock, and keeps up with the sources that it is joined with.

// patience measures the time a source spends waiting on its producer. Time
// inside Emit, where the pipeline holds the producer back, does not count.
type patience struct {
	timed  bool
	inside int           // calls of Emit or Place.Set under way
	deaf   bool          // it could not hear an event: it has yet to start, or is not caught up
	left   time.Duration // when it last began to wait
	silent time.Duration // the wait between the last Emit and then

	// With checkpoints, a source that does not say when it is caught up is taken to be starting until
	// its first event, or at most until this time.
	startsBy time.Duration
}

// longestStart is how long such a source may take.
const longestStart = time.Minute

// enter begins a call of Emit, which ends a silence.
func (e *emitter) enter() {
	e.stopWaiting()
	e.silent = 0
	if e.timed {
		e.setIdle(false)
	}
	if e.startsBy > 0 {
		e.startsBy, e.deaf = 0, false
	}
}

// stopWaiting stops counting time until leave. The silence goes on afterwards.
func (e *emitter) stopWaiting() {
	if !e.timed {
		return
	}
	e.count()
	e.inside++
}

// count adds the time since it last did, if that was silence.
func (e *emitter) count() {
	now := e.node.p.clock.elapsed()
	if e.inside == 0 && !e.deaf {
		e.waited += now - e.left
		e.silent += now - e.left
	}
	e.left = now
}

func (e *emitter) leave() {
	if e.timed {
		e.mu.Lock()
		e.count()
		e.inside--
		e.mu.Unlock()
	}
}

// beginListening is for a source whose function is about to be called.
func (e *emitter) beginListening() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.started.Store(true)
	// Where a checkpoint could keep a watermark that went too far, it is better to wait.
	_, resumed := e.resumed()
	if e.timed && (resumed || e.node.p.checkpointed() && e.config.ExpectFrom == nil) {
		e.startsBy = e.node.p.clock.elapsed() + longestStart
	} else {
		e.setCaughtUp(true)
	}
}

// caughtUp is [Emitter.CaughtUp].
func (e *emitter) caughtUp(is bool) {
	if e.timed {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.setCaughtUp(is)
	}
}

// setCaughtUp is caughtUp for a caller that holds e.mu.
func (e *emitter) setCaughtUp(is bool) {
	e.count()
	e.deaf, e.startsBy = !is, 0
	if e.deaf {
		e.silent = 0
		e.setIdle(false)
	}
}

func (e *emitter) setIdle(is bool) {
	if e.idle.Load() == is {
		return
	}
	e.idle.Store(is)
	if is {
		e.node.p.clock.idle.Add(1)
	} else {
		e.node.p.clock.idle.Add(-1)
	}
}

// joinClock subscribes the source to the heartbeats that it needs.
func (e *emitter) joinClock(c *clock) {
	timeout := e.config.IdleTimeout
	e.timed, e.deaf = timeout > 0, true
	if e.config.OnArrival {
		e.mu = &c.mu
		c.stampers = append(c.stampers, e.moveOn)
		if len(c.stampers) == fewStampers+1 {
			c.stale = make(chan struct{}, 1)
		}
	}
	if timeout > 0 {
		c.poll = min(c.poll, max(timeout, time.Millisecond))
		c.idlers = append(c.idlers, e.beat)
	}
}

// beat moves the watermark of an idle source on with the clock.
func (e *emitter) beat() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.startsBy > 0 && e.node.p.clock.elapsed() >= e.startsBy {
		e.setCaughtUp(true)
	}
	e.count()
	e.setIdle(e.silent >= e.config.IdleTimeout && !e.closed)
	if e.idle.Load() && e.seen && e.inside == 0 {
		e.moveOn(offset.Clamp(e.high, int64(e.waited)-int64(e.config.Lateness)))
	}
}

// moveOn raises the watermark with no event. The caller holds e.mu.
func (e *emitter) moveOn(mark event.Index) {
	switch {
	case !e.settled || e.closed:
	case e.partitions != nil && !e.config.OnArrival:
		e.partitions.moveOn(mark)
	default:
		e.raise(mark)
		e.publish()
	}
}
