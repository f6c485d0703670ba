package keyed

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/braid/braid/event"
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
	firings  uint64
	echoes   echoes
	backlogs [2]backlog
	visitors [2]reflect.Type // see partners
	// Nothing falls due before an event at this index. It spares most events a look at
	// the timers, the backlogs and the list.
	safe event.Index

	// Of the action under way.
	bound     event.Index
	order     uint64 // its place among the actions of its kind and index
	firing    bool   // it is a timer's
	forgotten bool
	blamed    error
	busy      bool // it may need more than being counted
	actions   uint

	err error // which has ended the shard's work

	// How far it has come in its task, if its log was full.
	done     int // of its events
	gap      int // the next of them that comes after an idle span; see feedRun
	sweeping bool
	nextSlot ID

	sorter     sorter
	ahead      [lookAhead]lookup
	warmth     uint32 // what lookUp has read only to fetch it, so that the compiler keeps the reads
	lookedUpAt uint   // the table's removals by then
}

func (s *shard) init() {
	e := s.e
	s.s, s.safe = s, math.MaxInt64 // the cursor points back to its shard
	s.table = table{layout: e.layout, keys: e.keys, index: newIndex()}
	s.out = results{to: &e.out, keys: e.keys}
	if e.out.typ != nil {
		s.out.size, s.out.valueAt = e.out.typ.Size, e.out.valueAt
	}
	if e.workers != nil {
		s.log, s.out.own, s.turns = new(log), true, unmerged
	}
	for i, in := range e.inputs {
		h := &s.rule.inputs[i]
		h.stride, h.valueAt, h.plainly = in.typ.Size, in.valueAt, e.Idle == Never && (i > 0 || !e.Visitor)
		if e.Hold != nil {
			s.backlogs[i] = backlog{span: e.Hold[i], valueAt: in.valueAt, events: queue.NewEvents(in.typ)}
		}
	}
	s.busy = s.alwaysBusy()
}

// alwaysBusy reports whether any action may change a count that a log must show.
func (s *shard) alwaysBusy() bool { return s.rule.held != nil && s.log != nil }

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

// sweep calls a handler for every key.
func (s *shard) sweep(at event.Index, handle func(*Cursor)) bool {
	if !s.sweeping {
		s.sweeping, s.nextSlot = true, s.first
	}
	for s.nextSlot != 0 {
		key := s.slotAt(s.nextSlot)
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
	return !s.busy && s.log == nil && s.actions%poll.Every != 0 || s.conclude(kind, 0)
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
	if s.actions%poll.Every == 0 && !poll.Going(e.ctx) {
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
	if s.e.Hold != nil && !s.e.Visitor && s.chainsOf(key)[0].first+s.chainsOf(key)[1].first != 0 {
		panic("a key was forgotten while it holds events")
	}
	s.timers.cancelAll(key.id)
	s.detach(key)
	if s.log != nil {
		s.log.dropped = append(s.log.dropped, key)
	} else {
		s.release(key)
	}
}
