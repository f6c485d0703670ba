package stage

import (
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/offset"
)

// patience measures the time a source spends waiting on its producer. Time
// inside Emit, where the pipeline holds the producer back, does not count.
type patience struct {
	timed  bool
	inside int           // calls of Emit under way
	left   time.Duration // when the last of them returned
}

func (e *Emitter[T]) enter() {
	if !e.timed {
		return
	}
	if e.inside == 0 {
		e.waited += e.node.p.clock.elapsed() - e.left
	}
	e.inside++
}

func (e *Emitter[T]) leave() {
	if e.timed {
		e.mu.Lock()
		e.inside--
		e.left = e.node.p.clock.elapsed()
		e.mu.Unlock()
	}
}

// joinClock subscribes the source to the heartbeats that it needs.
func (e *Emitter[T]) joinClock(c *clock) {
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
			silence := c.elapsed() - e.left
			if e.seen && e.inside == 0 && silence >= timeout {
				advance(offset.Clamp(e.high, int64(e.waited+silence)-int64(e.config.Lateness)))
			}
		})
	}
}
