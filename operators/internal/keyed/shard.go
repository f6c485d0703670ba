package keyed

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/base/poll"
	"github.com/braid/braid/internal/base/queue"
	"github.com/braid/braid/stage"
)

// shard runs the rule for some of the keys, on one goroutine at a time. Each call of a
// handler, with the bookkeeping around it, is an action.
type shard struct {
	Cursor
	table
	e    *Engine
	rule rule
	out  results
	log  *log // nil unless there are workers

	timers   timers
	turns    uint64 // of the last timer that was set
	echoes   echoes
	backlogs [2]backlog
	visitors [2]reflect.Type // see partners
	// Nothing falls due before an event at this index. It spares most events a look at
	// the timers, the backlogs and the list.
	safe event.Index

	// Of the action under way.
	bound     event.Index
	order     uint64 // its place among the actions of its kind and index
	hash      uint32
	firing    bool // it is a timer's
	forgotten bool
	blamed    error
	busy      bool // it may need more than being counted
	actions   uint

	err error // which has ended the shard's work

	// How far it has come in its task, if its log was full.
	done     int // of its events
	gap      int // the next of them that comes after an idle span; see runPlain
	sweeping bool
	nextSlot ID

	sorter sorter
}

func (s *shard) init() {
	e := s.e
	s.Cursor.s, s.safe = s, math.MaxInt64
	s.table = table{layout: e.layout, equal: e.keys.equal, index: newIndex()}
	s.out = results{to: &e.out, key: e.keys.typ}
	if e.out.typ != nil {
		s.out.size, s.out.valueAt = e.out.typ.Size, e.out.valueAt
	}
	if e.workers != nil {
		s.log, s.out.own, s.turns = new(log), true, unmerged
	}
	for i, in := range e.inputs {
		if e.Hold != nil {
			s.backlogs[i] = backlog{span: e.Hold[i], valueAt: in.valueAt, events: queue.NewEvents(in.typ)}
		}
	}
	s.busy = s.alwaysBusy()
}

func (s *shard) alwaysBusy() bool { return s.log != nil || s.rule.held != nil }

// emit adds a result with a key, and returns the place for its value.
func (s *shard) emit(at event.Index, key unsafe.Pointer) unsafe.Pointer { return s.out.add(at, key) }

// do does the shard's part of a task. It returns false if it has failed, or has to wait
// for its log to be merged; it can then be called again.
func (s *shard) do(t *task) bool {
	s.bound = t.bound
	switch t.kind {
	case feedTask:
		return s.feed(t)
	case tickTask:
		return s.sweep(t.at, s.rule.onTick)
	case endTask:
		return s.sweep(t.at, s.rule.onEnd)
	}
	return s.reach(t.at, t.kind == lastReachTask)
}

// feed handles the shard's events of a task.
func (s *shard) feed(t *task) bool {
	e := s.e
	var mine []int32 // their numbers in the round; nil for all
	count := len(t.index)
	if s.log != nil {
		mine = s.log.eventsOf(t)
		count = len(mine)
	}
	hashes := e.round.hashes[t.first:]
	input, sorts := t.input, s.rule.inputs[0].mapper != nil
	for s.done < count {
		i := s.done
		if mine != nil {
			i = int(mine[i]) - t.first
		}
		at, row := t.index[i], i
		if at > s.safe && !s.reach(at, false) {
			return false
		}
		if sorts && count-s.done > shortRun*s.table.len() && s.table.len() > 0 && s.sorter.worthTrying(s.done) {
			if !s.mapSorted(t, mine, count) {
				return false
			}
			continue
		}
		if t.picks != nil {
			row, input = int(t.picks[i]>>1), int(t.picks[i]&1)
		}
		s.now, s.event, s.input, s.row = at, t.values[input].At(row), input, row
		s.order, s.hash = t.before+uint64(t.first+i), hashes[i]
		used := 1
		if s.arrive() {
			h, value := &s.rule.inputs[input], unsafe.Add(s.event, e.inputs[input].valueAt)
			switch {
			case h.each != nil:
				h.each(&s.Cursor, value)
			case e.plain && t.picks == nil && e.Hold == nil: // so nothing falls due within a run
				used = s.runPlain(h, t.index, i, value)
			default:
				h.runs(&s.Cursor, t.index[i:i+1], value)
			}
		}
		s.done += used
		s.actions++
		if (s.busy || s.actions%poll.Every == 0) && !s.conclude(onEvent, t.first+i) {
			return false
		}
	}
	if last := t.index[len(t.index)-1]; last > s.safe && !s.reach(last, false) {
		return false
	}
	s.done, s.gap, s.sorter.notBefore = 0, 0, 0
	return true
}

// arrive points the cursor at the key of its event, and reports whether that is not refused.
func (s *shard) arrive() bool {
	found := s.find(s.event, s.hash)
	s.isNew = found == nil
	switch {
	case s.e.Visitor && s.input == 0:
		s.point(found)
		return true
	case found == nil:
		found = s.admit()
		if found == nil {
			return false
		}
	}
	s.slot, s.state, found.last = found, s.stateOf(found), s.now
	if s.e.Idle != Never {
		s.refresh(found)
	}
	return true
}

func (s *shard) point(at *slot) {
	s.slot, s.state = at, nil
	if at != nil {
		s.state = s.stateOf(at)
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
	case s.table.len() >= e.MaxKeys:
		s.Fail(e.errTooManyKeys(s.event))
		return nil
	case !s.equal(s.event, s.event):
		s.Fail(fmt.Errorf("the key %s does not equal itself: a key cannot hold NaN", e.keyText(s.event)))
		return nil
	}
	added := s.insert(s.event, s.hash)
	added.order = s.order
	if s.log != nil {
		s.log.next.added = true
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

// runPlain gives a handler the events of a stream with no keys from a place on, up to a gap
// in which their one key falls idle. It returns how many were used.
func (s *shard) runPlain(h *handler, at []event.Index, from int, first unsafe.Pointer) int {
	if idle := s.e.Idle; idle != Never {
		s.gap = max(s.gap, from+1)
		for s.gap < len(at) && offset.Between(at[s.gap-1], at[s.gap]) <= uint64(idle) {
			s.gap++
		}
		at = at[:s.gap]
	}
	at = at[from:]
	used := h.runs(&s.Cursor, at, first)
	s.slot.last = at[used-1]
	return used
}

// sweep calls a handler for every key.
func (s *shard) sweep(at event.Index, handle func(*Cursor)) bool {
	if !s.sweeping {
		s.sweeping, s.nextSlot = true, s.first
	}
	for s.nextSlot != 0 {
		key := s.table.at(s.nextSlot)
		s.nextSlot, s.now, s.order = key.next, at, key.order
		s.point(key)
		handle(&s.Cursor)
		if !s.count(onSweep) {
			return false
		}
	}
	s.sweeping = false
	return true
}

// count ends an action that is not an event's, and reports whether the shard may go on.
func (s *shard) count(kind actionKind) bool {
	s.actions++
	return !s.busy && s.actions%poll.Every != 0 || s.conclude(kind, 0)
}

// conclude does what an action has asked for, and reports whether the shard may go on. An
// event's number is that in the round.
func (s *shard) conclude(kind actionKind, number int) bool {
	e := s.e
	if s.blamed != nil {
		s.Fail(e.ofKey(s.keyOf(s.slot), s.blamed))
	}
	if kind == onEvent && s.held() > e.MaxHeld {
		s.Fail(errTooManyHeld(e.MaxHeld))
	}
	if s.forgotten {
		s.drop(s.slot)
	}
	s.forgotten, s.blamed, s.busy = false, nil, s.alwaysBusy()
	if s.actions%poll.Every == 0 && e.ctx.Err() != nil {
		s.fail(stage.ErrStopped)
	}
	if s.log != nil {
		return s.record(kind, number) && s.err == nil
	}
	return s.err == nil
}

func (s *shard) fail(err error) {
	if s.err == nil {
		s.err, s.busy = err, true
	}
}

// held returns what counts against MaxHeld.
func (s *shard) held() int {
	n := s.backlogs[0].len() + s.backlogs[1].len()
	if s.rule.held != nil {
		n += *s.rule.held
	}
	return n
}

func (s *shard) drop(key *slot) {
	s.timers.cancelAll(key.id)
	s.detach(key)
	if s.log != nil {
		s.log.dropped = append(s.log.dropped, key)
	} else {
		s.release(key)
	}
}
