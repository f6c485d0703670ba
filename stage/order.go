package stage

import (
	"fmt"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/offset"
)

// OrderError reports an event that a source could not put in order: its index
// is below the watermark, or else too far ahead of the highest.
type OrderError struct {
	// Row counts the events that were offered before this one.
	Row                       int64
	Kind                      event.Kind
	Index, Highest, Watermark event.Index
}

func (e *OrderError) Error() string {
	at, high := e.Kind.Format(e.Index), e.Kind.Format(e.Highest)
	const otherwise = "or set such events aside with source.DropLate or source.OnLate"
	switch {
	case e.Index >= e.Watermark:
		return fmt.Sprintf("row %d: the index jumps from %s to %s: raise source.MaxJump, %s", e.Row, high, at, otherwise)
	case e.Watermark == e.Highest:
		return fmt.Sprintf("row %d: the index steps back from %s to %s: allow for that with source.Lateness, %s", e.Row, high, at, otherwise)
	default:
		return fmt.Sprintf("row %d: index %s is late: the highest so far is %s and the watermark %s: raise source.Lateness, %s",
			e.Row, at, high, e.Kind.Format(e.Watermark), otherwise)
	}
}

// admit puts an event in order, or finds it late. The caller holds e.mu.
func (e *Emitter[T]) admit(at event.Index, v T) (late bool, err error) {
	c := &e.config
	row := e.offered
	e.offered++
	switch {
	case c.OnArrival:
		at = e.node.p.clock.stamp()
		e.release(at, v)
		e.mark = at + 1
		return false, nil
	case c.Kind == event.Positional:
		e.release(0, v)
		return false, nil
	}

	high, wild := e.high, e.wild(at)
	// A late event counts too, so that a feed which resumes with a delay catches
	// up with the watermark that moved on without it.
	if !wild && (!e.seen || at > e.high) {
		e.seen, e.high, e.waited = true, at, 0
	}
	if wild || at < e.mark {
		if !c.Late.drop {
			return false, e.fail(&OrderError{row, c.Kind, at, high, e.mark})
		}
		e.node.late.Add(1)
		return true, nil
	}
	if c.Lateness == 0 {
		e.release(at, v)
		e.mark = at
		return false, nil
	}
	if e.held.Len() >= e.node.p.settings.limit {
		return false, e.fail(fmt.Errorf("row %d: %d events lie within the allowed lateness: lower it, or raise stage.QueueLimit", row, e.held.Len()))
	}
	e.held.Push(at, v)
	e.raise(offset.Clamp(e.high, -int64(c.Lateness)))
	return false, nil
}

// wild reports whether at jumps too far ahead. On a live feed of times, the time
// spent waiting for the event is no part of the jump.
func (e *Emitter[T]) wild(at event.Index) bool {
	if e.config.MaxJump == 0 || !e.seen {
		return false
	}
	bound := offset.Clamp(e.high, int64(e.config.MaxJump))
	if !e.config.Stored && e.config.Kind == event.Times {
		bound = offset.Clamp(bound, int64(e.waited))
	}
	return at > bound
}

func (e *Emitter[T]) release(at event.Index, v T) {
	e.ready.Index, e.ready.Values = append(e.ready.Index, at), append(e.ready.Values, v)
}

// raise moves the watermark up, and releases the held events that it reaches.
func (e *Emitter[T]) raise(mark event.Index) {
	for e.mark = max(e.mark, mark); e.held.Due(e.mark); {
		e.release(e.held.Pop())
	}
}

// patience measures the time a source spends waiting on its producer. Time
// inside Emit, where the pipeline holds the producer back, does not count.
type patience struct {
	timed  bool
	inside int           // calls of Emit under way
	left   time.Duration // when the last of them returned
	waited time.Duration // since the highest index, up to left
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
	e.timed = timeout > 0 || e.config.MaxJump > 0 && !e.config.Stored
	advance := func(mark event.Index) {
		if e.settled && !e.closed {
			e.raise(mark)
			e.publish()
		}
	}
	if e.config.OnArrival {
		e.mu = &c.mu
		c.stampers = append(c.stampers, advance)
	}
	if timeout > 0 {
		c.period = min(c.period, max(timeout, time.Millisecond))
		c.idlers = append(c.idlers, func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			if silence := c.elapsed() - e.left; e.seen && e.inside == 0 && silence >= timeout {
				advance(offset.Clamp(e.high, int64(e.waited+silence)-int64(e.config.Lateness)))
			}
		})
	}
}
