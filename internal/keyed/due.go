package keyed

import (
	"math"

	"github.com/braid/braid/event"
)

// actionKind is what an action is for. At one index they come in this order.
type actionKind uint8

const (
	onEvent actionKind = iota
	onTimer
	onLeftRelease
	onRightRelease
	onIdle
	onSweep
)

// nextDue returns the action that falls due next, and the index after whose events it
// does. With none it returns onEvent.
func (s *shard) nextDue() (kind actionKind, at event.Index) {
	at = math.MaxInt64
	if s.active != 0 && s.e.Idle != Never {
		kind, at = onIdle, s.deadline(s.slotAt(s.active))
	}
	if s.e.Hold != nil {
		for input := 1; input >= 0; input-- {
			if deadline, due := s.backlogs[input].deadline(); due && deadline <= at {
				kind, at = onLeftRelease+actionKind(input), deadline
			}
		}
	}
	if id := s.timers.first(); id != 0 && s.timers.timer(id).at <= at {
		kind, at = onTimer, s.timers.timer(id).at
	}
	return kind, at
}

// reach does what falls due before an index. If that is the last watermark, it also does
// what gives a result there.
func (s *shard) reach(now event.Index, last bool) bool {
	for now > s.safe || last {
		kind, at := s.nextDue()
		s.safe = at
		timely := last && at == now && (kind == onTimer || kind == onLeftRelease)
		if at >= now && !timely {
			break
		}
		switch kind {
		case onTimer:
			s.fire()
		case onIdle:
			s.idle(at)
		default:
			s.releaseHeld(int(kind-onLeftRelease), at)
		}
		if !s.count(kind) {
			return false
		}
	}
	return true
}

// fire calls the handler of the first timer.
func (s *shard) fire() {
	id := s.timers.first()
	t := s.timers.timer(id)
	s.now, s.order = t.at, t.turn
	s.point(s.slotAt(t.owner))
	s.timers.remove(id)
	s.firings++
	s.firing = true
	s.rule.onTimer(&s.Cursor)
	s.firing = false
}

// idle is for the first active key, whose span has ended at an index.
func (s *shard) idle(at event.Index) {
	key := s.slotAt(s.active)
	s.active, s.now, s.order = key.next, at, key.order
	s.point(key)
	if s.rule.onIdle == nil {
		s.Forget()
	} else {
		s.rule.onIdle(&s.Cursor)
	}
}
