package keyed

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/braid/braid/event"
)

// Cursor is the part of a [Key] that does not depend on its types.
type Cursor struct {
	s     *shard
	slot  *slot // nil if a visitor found no key
	state unsafe.Pointer
	now   event.Index
	isNew bool

	// Of the event that is being handled.
	event   unsafe.Pointer // which begins with its key
	since   event.Index    // its index, if it was held
	current *lookup
}

// Now returns the current index: that of the event or the timer, the last of an idle
// span or a hold, that of a tick, or in OnEnd the last watermark.
func (c *Cursor) Now() event.Index { return c.now }

// Last returns the index of the key's latest event.
func (c *Cursor) Last() event.Index { return c.slot.last }

// IsNew reports whether this is the key's first event, or its first since it was forgotten.
func (c *Cursor) IsNew() bool { return c.isNew }

// Row returns the place of the event in the batch that was fed.
func (c *Cursor) Row() int { return int(c.current.row) }

// Bound returns what [Engine.SetBound] had last been given when the event or tick was.
func (c *Cursor) Bound() event.Index { return c.s.bound }

// Forget drops the key, with its timers, once the handler returns.
func (c *Cursor) Forget() { c.s.forgotten, c.s.busy = true, true }

// SetTimer asks for a call of OnTimer at an index. A key has one timer for each index.
func (c *Cursor) SetTimer(at event.Index) { c.s.setTimer(at) }

// CancelTimer removes the key's timer for an index, if it has one.
func (c *Cursor) CancelTimer(at event.Index) {
	c.s.timers.cancel(c.slot.id, at)
	c.s.noteChange()
}

// CancelTimers removes all of the key's timers.
func (c *Cursor) CancelTimers() {
	c.s.timers.cancelAll(c.slot.id)
	c.s.noteChange()
}

// HasTimers reports whether the key has a timer.
func (c *Cursor) HasTimers() bool { return c.s.timers.has(c.slot.id) }

// Hold keeps the event for the span that [Config.Hold] gives its input.
func (c *Cursor) Hold() { c.s.hold() }

// HeldSince returns, in OnRelease, the index of the event.
func (c *Cursor) HeldSince() event.Index { return c.since }

// Fail fails the run at the current index, once the handler returns.
func (c *Cursor) Fail(err error) { c.s.fail(c.s.e.atIndex(c.now, err)) }

// Blame is Fail for an error that is to name the key.
func (c *Cursor) Blame(err error) { c.s.blame(err) }

// noteChange is for an action that may have changed a count, which a log must then show.
func (s *shard) noteChange() { s.busy = s.busy || s.log != nil }

func (s *shard) blame(err error) { s.blamed, s.busy = errors.Join(s.blamed, err), true }

func (s *shard) setTimer(at event.Index) {
	limit := s.e.MaxTimers
	switch {
	case s.blamed != nil:
		return
	case s.rule.onTimer == nil:
		s.blame(errors.New("it set a timer, but the handler OnTimer is nil"))
		return
	case at < s.now:
		s.blame(fmt.Errorf("SetTimer(%s) lies in the past", s.e.format(at)))
		return
	}
	id := s.timers.set(s.slot.id, at, s.turns+1)
	if id == 0 {
		return
	}
	s.turns++
	s.noteChange()
	s.safe = min(s.safe, at)
	echo := at == s.now && s.firing
	if echo {
		s.echoes.add(at, 1)
	}
	if s.log != nil {
		s.log.noteTimer(id, s.timers.len(), echo)
	}
	if s.timers.len() > limit {
		s.blame(errTooManyTimers(limit))
	} else if echo && s.echoes.n > limit {
		s.blame(errTooManyEchoes(limit))
	}
}

// echoes counts the timers that timers have set for the very index at which they fire.
type echoes struct {
	at event.Index
	n  int
}

func (e *echoes) add(at event.Index, n int) {
	if at != e.at {
		*e = echoes{at: at}
	}
	e.n += n
}
