package stage

import (
	"fmt"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
)

// OrderError reports an event that a source could not put in order: its index
// is below the watermark, or else too far ahead of the highest.
type OrderError struct {
	// Row counts the events that were offered before this one.
	Row                       int64
	Kind                      event.Kind
	Index, Highest, Watermark event.Index

	idled bool // it is late only because an IdleTimeout has moved the watermark on
}

func (e *OrderError) Error() string {
	at, high := e.Kind.Format(e.Index), e.Kind.Format(e.Highest)
	const otherwise = "or set such events aside with source.DropLate or source.OnLate"
	switch {
	case e.Index >= e.Watermark:
		return fmt.Sprintf("row %d: the index jumps from %s to %s: raise source.MaxJump, %s", e.Row, high, at, otherwise)
	case e.idled:
		return fmt.Sprintf("row %d: index %s is late only because the source was idle, and source.IdleTimeout moved its watermark on to %s: "+
			"raise that timeout, %s", e.Row, at, e.Kind.Format(e.Watermark), otherwise)
	case e.Watermark == e.Highest:
		return fmt.Sprintf("row %d: the index steps back from %s to %s: allow for that with source.Lateness, %s", e.Row, high, at, otherwise)
	default:
		return fmt.Sprintf("row %d: index %s is late: the highest so far is %s and the watermark %s: raise source.Lateness, %s",
			e.Row, at, high, e.Kind.Format(e.Watermark), otherwise)
	}
}

// admit puts an event in order, or finds it late. The caller holds e.mu.
func (e *emitter) admit(at event.Index, v unsafe.Pointer) (late bool, err error) {
	c := &e.config
	row := e.offered
	e.offered++
	e.begun = true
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

	high, seen, wild := e.high, e.seen, e.wild(at)
	// A late event counts too, so that a feed which resumes with a delay catches
	// up with the watermark that moved on without it.
	if !wild && (!e.seen || at > e.high) {
		lead := offset.Clamp(at, -e.elapsed())
		if !e.seen || lead > e.lead {
			e.lead = lead
		}
		e.seen, e.high, e.waited = true, at, 0
	}
	if wild || at < e.mark {
		if !c.Late.tolerate {
			idled := c.IdleTimeout > 0 && (!seen || at >= offset.Clamp(high, -int64(c.Lateness)))
			return false, e.fail(&OrderError{row, c.Kind, at, high, e.mark, idled})
		}
		e.lateCount.Add(1)
		// Only a jump from ExpectFrom can come before there is a watermark to stamp it at.
		if e.mark == nothing && (c.Late.keep || e.late.port != nil) {
			e.raise(offset.Clamp(e.high, -int64(c.Lateness)))
		}
		if c.Late.keep {
			e.release(e.mark, v)
		}
		return true, nil
	}
	if c.Lateness == 0 && e.held.Len() == 0 { // a run with a lateness may have left some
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

// wild reports whether at jumps too far ahead. On a live feed of times, the
// sender's clock runs on while it is silent or held back, which is no jump.
func (e *emitter) wild(at event.Index) bool {
	jump := int64(e.config.MaxJump)
	return jump > 0 && e.seen && at > offset.Clamp(offset.Clamp(e.lead, e.elapsed()), jump)
}

// elapsed returns the time since the source first ran where a jump bound moves
// with it, and otherwise 0.
func (e *emitter) elapsed() int64 {
	if c := &e.config; c.MaxJump == 0 || c.Stored || c.Kind != event.Times {
		return 0
	}
	return int64(e.node.p.clock.now() - e.epoch)
}

// expect makes ExpectFrom the highest index, unless there is a higher one.
func (e *emitter) expect() {
	from := e.config.ExpectFrom
	if from != nil && (!e.seen || *from > e.high) {
		e.seen, e.high, e.waited = true, *from, 0
		e.epoch, e.lead = e.node.p.clock.now(), *from
	}
}

func (e *emitter) release(at event.Index, v unsafe.Pointer) {
	if e.leading.Len() > 0 {
		e.releaseLeading(at)
	}
	e.ready.Push(max(at, e.floor), v)
}

// releaseHeld releases the first of the events that are held.
func (e *emitter) releaseHeld() {
	e.release(e.held.First())
	e.held.Drop()
}

// raise moves the watermark up, and releases the held events that it reaches.
func (e *emitter) raise(mark event.Index) {
	for e.mark = max(e.mark, mark); e.held.Due(e.mark); {
		e.releaseHeld()
	}
}
