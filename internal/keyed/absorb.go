package keyed

import (
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/poll"
	"github.com/braid/braid/stage"
)

// Absorbing returns a handler for events of which most only change the state of their key, which needs no cursor.
// Absorb is given the [Cursor.Bound] and one event. If it returns false, having changed nothing, h handles that event.
func Absorbing[S, E, In any](h Handler[S, E], absorb func(state *S, bound event.Index, at []event.Index, in []In) bool) Handler[S, E] {
	h.absorbs = func(s *shard, t *task, events []lookup) int {
		valueAt, idles := s.rule.inputs[0].valueAt, s.e.Idle != Never
		for j := range events {
			l := &events[j]
			if l.at > s.safe || s.resolve(l) == nil {
				return j
			}
			if !absorb((*S)(s.stateOf(l.slot)), s.bound, unsafe.Slice(&l.at, 1), unsafe.Slice((*In)(unsafe.Add(l.event, valueAt)), 1)) {
				return j
			}
			if idles {
				s.touch(t, l)
			} else {
				l.slot.last = l.at
				s.noteUse(l.slot.id)
			}
			if j%poll.Every == poll.Every-1 && !poll.Going(s.e.ctx) {
				return j + 1
			}
		}
		return len(events)
	}
	return h
}

// feedAbsorbing is feedEach for such a handler.
func (s *shard) feedAbsorbing(t *task, events []lookup) bool {
	for len(events) > 0 {
		n := s.rule.inputs[0].absorbs(s, t, events)
		s.done += n
		if n > 0 && s.e.ctx.Err() != nil {
			s.fail(stage.ErrStopped)
			return s.conclude(onEvent, t.first+int(events[n-1].place))
		}
		if n < len(events) && !s.feedEach(t, events[n:n+1]) {
			return false
		}
		events = events[min(n+1, len(events)):]
	}
	return true
}
