package stage

import "github.com/braid/braid/internal/checkpoints/codec"

// A crew that has read a marker reads no further until its jobs are done. If the cut cannot
// wait for that, the crew is frozen: it starts no call, and a call that emits more than it
// was given waits there. It is saved with its jobs once no call is active.

// awaitCut lets a cut pass the crew if that needs no wait, and reports whether the crew must
// not read meanwhile.
func (c *crew) awaitCut() bool {
	s := c.stage
	pending := s.pendingCut()
	if pending == nil {
		c.setFrozen(false) // the cut may have been given up
		return false
	}
	s.countPause(pending)
	if !s.isDue(pending) {
		return s.reached.Load() >= pending.number
	}
	if active := c.setFrozen(true); active == 0 || c.givesUp(pending) {
		s.arrive(pending)
		s.rouse()
	}
	return true
}

// setFrozen returns the number of active calls.
func (c *crew) setFrozen(frozen bool) (active int) {
	if !frozen && !c.frozen { // only this goroutine writes it
		return 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.frozen = frozen
	if !frozen {
		c.idle = 0
		c.work.Broadcast()
		c.room.Broadcast()
	}
	return c.active
}

// freeze waits until the crew is fit to be saved, and reports whether that came about.
func (c *crew) freeze(at *cut) bool {
	s := c.stage
	defer s.rouse() // for the news that it has woken on
	for c.setFrozen(true) > 0 && !c.givesUp(at) {
		select {
		case <-s.wake:
		case <-at.over:
			return false
		case <-s.ctx.Done():
			return false
		}
	}
	return true
}

// givesUp reports whether the calls that are still active are to be saved as not yet made,
// so that one slow call does not keep the other workers idle. That needs events which a call
// cannot change, and a stage that has nothing else to save.
func (c *crew) givesUp(at *cut) bool {
	select {
	case <-at.overdue:
		spec := &c.stage.spec
		return spec.State.state == nil && spec.Commit.Prepare == nil && codec.Immutable(c.in.from.typ.Reflect)
	default:
		return false
	}
}

// deactivate is for a call that has returned, or waits in its emit. The caller holds c.mu.
func (c *crew) deactivate() {
	c.active--
	if c.active == 0 && c.frozen {
		c.stage.rouse()
	}
}
