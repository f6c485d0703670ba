package keyed

import (
	"fmt"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/base/poll"
)

// feed handles the shard's events of a task.
func (s *shard) feed(t *task) bool {
	var mine []int32 // their numbers in the round; nil for all
	count := len(t.index)
	if s.log != nil {
		mine = s.log.eventsOf(t)
		count = len(mine)
	}
	in := &s.rule.inputs[t.input]
	for s.done < count {
		var ok bool
		switch {
		case in.runs != nil && s.e.plain && s.e.Hold == nil: // so nothing falls due within a run
			ok = s.feedRun(t, in)
		case in.mapper != nil && s.worthSorting(count-s.done):
			ok = s.mapSorted(t, mine, count)
		default:
			next := s.lookUp(t, mine, min(count-s.done, lookAhead))
			switch {
			case in.replier != nil:
				ok = s.feedReplier(t, next)
			case in.absorbs != nil:
				ok = s.feedAbsorbing(t, next)
			default:
				ok = s.feedEach(t, next)
			}
		}
		if !ok {
			return false
		}
	}
	if last := t.index[len(t.index)-1]; last > s.safe && !s.reach(last, false) {
		return false
	}
	s.done, s.gap, s.sorter.notBefore = 0, 0, 0
	return true
}

// feedEach handles the events that have been looked up. It is the engine's inner loop.
func (s *shard) feedEach(t *task, events []lookup) bool {
	for j := range events {
		next := &events[j]
		i, at, in := int(next.place), next.at, &s.rule.inputs[next.input&1]
		if at > s.safe && !s.reach(at, false) {
			return false
		}
		s.now, s.order, s.current, s.event = at, t.before+uint64(t.first+i), next, next.event
		key := s.resolve(next)
		s.isNew = key == nil
		if key != nil && in.plainly { // as most events are
			s.slot, s.state, key.last = key, s.stateOf(key), at
			s.noteUse(key.id)
		} else if !s.arrive(key) {
			return s.conclude(onEvent, t.first+i)
		}

		switch value := unsafe.Add(s.event, in.valueAt); {
		case in.each != nil:
			in.each(&s.Cursor, value)
		case in.runs != nil:
			in.runs(&s.Cursor, t.index[i:i+1], value)
		default:
			next.slot = s.slot
			s.out.makeRoom(1)
			in.replier(s, events[j:j+1])
		}
		s.done++
		s.actions++
		switch {
		case s.busy || s.actions%poll.Every == 0 || s.rule.held != nil && s.held() > s.e.MaxHeld:
			if !s.conclude(onEvent, t.first+i) {
				return false
			}
		case s.log != nil && s.out.n != s.log.results:
			s.log.addEvent(t.first+i, s.out.n)
			if s.logIsFull() {
				return false
			}
		}
	}
	return true
}

// feedRun gives a handler the next events of a stream with no keys, up to a gap in which
// their one key falls idle.
func (s *shard) feedRun(t *task, in *input) bool {
	i, end := s.done, len(t.index)
	if idle := s.e.Idle; idle != Never {
		s.gap = max(s.gap, i+1)
		for s.gap < end && offset.Between(t.index[s.gap-1], t.index[s.gap]) <= uint64(idle) {
			s.gap++
		}
		end = s.gap
	}
	at := t.index[i:end]
	if at[0] > s.safe && !s.reach(at[0], false) {
		return false
	}
	s.current = &s.ahead[0]
	s.now, s.order, s.event, s.current.row = at[0], t.before+uint64(i), t.values[0].At(i), int32(i)
	var key *slot
	if s.first != 0 {
		key = s.slotAt(s.first)
	}
	s.isNew = key == nil
	if s.arrive(key) {
		used := in.runs(&s.Cursor, at, s.event)
		s.slot.last = at[used-1]
		s.done += used
	}
	s.actions++
	return s.conclude(onEvent, i)
}

// arrive points the cursor at the key of its event, which is nil if it was not found. It
// reports whether the key is not refused.
func (s *shard) arrive(key *slot) bool {
	switch {
	case s.e.Visitor && s.current.input == 0:
		s.point(key)
		return true
	case key == nil:
		key = s.admit()
		if key == nil {
			return false
		}
	}
	s.slot, s.state, key.last = key, s.stateOf(key), s.now
	s.noteUse(key.id)
	if s.e.Idle != Never {
		s.refresh(key)
	}
	return true
}

func (s *shard) point(at *slot) {
	s.slot, s.state, s.isNew = at, nil, false
	if at != nil {
		s.state = s.stateOf(at)
		s.noteUse(at.id)
	}
}

// refresh begins a key's idle span anew.
func (s *shard) refresh(key *slot) {
	if from := s.e.From; from != nil {
		key.last = max(key.last, *from)
	}
	key.order = s.order
	s.moveBack(key)
	if s.active == key.id {
		s.safe = min(s.safe, s.deadline(key))
	}
}

// deadline returns the last index at which an event keeps a key from being idle.
func (s *shard) deadline(key *slot) event.Index { return offset.Clamp(key.last, s.e.Idle) }

// admit adds the key of the event, or fails and returns nil.
func (s *shard) admit() *slot {
	e := s.e
	switch {
	case s.keyCount() >= e.MaxKeys:
		s.Fail(e.errTooManyKeys(s.event))
		return nil
	case !e.keys.equal(s.event, s.event):
		s.Fail(fmt.Errorf("the key %s does not equal itself: a key cannot hold NaN", e.keyText(s.event)))
		return nil
	}
	added := s.insert(s.event, s.current.hash)
	added.order = s.order
	if s.log != nil {
		s.log.next.added, s.busy = true, true
	}
	if s.rule.start.make != nil {
		s.start(added)
	}
	return added
}

func (s *shard) start(key *slot) {
	s.e.starting.Lock()
	defer s.e.starting.Unlock()
	s.rule.start.make(s.keyOf(key), s.stateOf(key))
}
