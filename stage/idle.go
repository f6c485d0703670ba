package stage

import (
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
)

// patience measures the time a source spends waiting on its producer. Time
// inside Emit, where the pipeline holds the producer back, does not count.
type patience struct {
	timed  bool
	inside int           // calls of Emit or Place.Set under way
	left   time.Duration // when the last of them returned
	silent time.Duration // the wait between the last Emit and then
}

// enter begins a call of Emit, which ends a silence.
func (e *emitter) enter() {
	e.stopWaiting()
	e.silent = 0
}

// stopWaiting stops counting time until leave. The silence goes on afterwards.
func (e *emitter) stopWaiting() {
	if !e.timed {
		return
	}
	if e.inside == 0 {
		wait := e.node.p.clock.elapsed() - e.left
		e.waited += wait
		e.silent += wait
	}
	e.inside++
}

func (e *emitter) leave() {
	if e.timed {
		e.mu.Lock()
		e.inside--
		e.left = e.node.p.clock.elapsed()
		e.mu.Unlock()
	}
}

// joinClock subscribes the source to the heartbeats that it needs.
func (e *emitter) joinClock(c *clock) {
	timeout := e.config.IdleTimeout
	e.timed = timeout > 0
	advance := func(mark event.Index) {
		if e.settled && !e.closed {
			e.raise(mark)
			e.publish()
		}
	}
	if e.config.OnArrival {
		e.mu = &c.mu
		c.stampers = append(c.stampers, advance)
		if len(c.stampers) == fewStampers+1 {
			c.stale = make(chan struct{}, 1)
		}
	}
	if timeout > 0 {
		c.poll = min(c.poll, max(timeout, time.Millisecond))
		c.idlers = append(c.idlers, func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			wait := c.elapsed() - e.left
			if e.seen && e.inside == 0 && e.silent+wait >= timeout {
				advance(offset.Clamp(e.high, int64(e.waited+wait)-int64(e.config.Lateness)))
			}
		})
	}
}
