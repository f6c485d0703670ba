package keyed

import (
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/poll"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// Reducing returns a handler that does for most events no more than add them to a reducer of their key's, which needs
// no cursor. ReducerOf is given the [Cursor.Bound]. If it returns nil, or the event lies past an index, h handles that.
func Reducing[S, E, In, Out any](h Handler[S, E], until event.Index, reducerOf func(state *S, bound event.Index) window.Reducer[In, Out]) Handler[S, E] {
	h.reduces = func(s *shard, t *task, events []lookup) int {
		valueAt, idles := s.rule.inputs[0].valueAt, s.e.Idle != Never
		for j := range events {
			l := &events[j]
			if l.at > min(s.safe, until) || s.resolve(l) == nil {
				return j
			}
			reducer := reducerOf((*S)(s.stateOf(l.slot)), s.bound)
			if reducer == nil {
				return j
			}
			if idles {
				s.touch(t, l)
			} else {
				l.slot.last = l.at
				s.noteUse(l.slot.id)
			}
			reducer.Add(unsafe.Slice(&l.at, 1), unsafe.Slice((*In)(unsafe.Add(l.event, valueAt)), 1))
			if j%poll.Every == poll.Every-1 && s.e.ctx.Err() != nil {
				return j + 1
			}
		}
		return len(events)
	}
	return h
}

// feedReducers is feedEach for such a handler.
func (s *shard) feedReducers(t *task, events []lookup) bool {
	for len(events) > 0 {
		n := s.rule.inputs[0].reduces(s, t, events)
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
