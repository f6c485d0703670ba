package keyed

import (
	"cmp"
	"errors"
	"slices"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// loader fills an empty engine with keys, timers and held events that come in any order.
type loader struct {
	e      *Engine
	d      *codec.Decoder
	key    untyped.Slice // the one that is being loaded
	hash   []uint32      // likewise
	keys   int
	timers []loadedTimer
	held   [2]loadedEvents
}

type loadedTimer struct {
	s     *shard
	owner ID
	at    event.Index
	turn  uint64
}

type loadedEvents struct {
	events untyped.Buffer
	orders []uint64
}

func newLoader(e *Engine, d *codec.Decoder) *loader {
	l := &loader{e: e, d: d, key: e.keys.typ.Make(1), hash: make([]uint32, 1)}
	for i, in := range e.inputs {
		l.held[i].events = untyped.NewBuffer(in.typ)
	}
	return l
}

// find returns the shard of a key, and its slot or nil. It leaves the hash in l.hash.
func (l *loader) find(key unsafe.Pointer) (*shard, *slot) { return l.e.find(key, l.hash) }

// add adds l.key. After an error it returns no slot.
func (l *loader) add(last event.Index, order uint64) (*shard, *slot) {
	if l.d.Err() != nil {
		return nil, nil
	}
	key := l.key.At(0)
	s, earlier := l.find(key)
	switch {
	case l.keys == l.e.MaxKeys:
		l.d.Fail(l.e.errTooManyKeys(key))
		return nil, nil
	case earlier != nil && l.e.keys.times == nil:
		l.d.Fail(errors.New("it lists a key twice"))
		return nil, nil
	}
	l.keys++
	added := s.insert(key, l.hash[0])
	added.last, added.order = last, order
	if earlier != nil && earlier.order > order {
		s.supersede(added)
	} else if earlier != nil {
		s.supersede(earlier)
	}
	return s, added
}

// supersede hides a key from its events. The first release of checkpoints told the same
// time in two copies of a zone apart, and so saved it as two keys. The earlier gets no more
// events, as then, but keeps what it has yet to emit.
func (t *table) supersede(earlier *slot) {
	t.index.remove(cell{earlier.hash, earlier.id})
	earlier.hash = ^earlier.hash
	t.index.add(cell{earlier.hash, earlier.id})
}

func (l *loader) hold(input int, at event.Index, order uint64, e unsafe.Pointer) {
	l.held[input].events.Push(at, e)
	l.held[input].orders = append(l.held[input].orders, order)
}

// finish puts all that was loaded in order.
func (l *loader) finish() {
	if l.d.Err() != nil {
		return
	}
	e := l.e
	turns := l.setTimers()
	for input := range e.inputs {
		l.holdEvents(input)
	}
	var total counts
	for _, s := range e.shards {
		s.sortList(e.IdleMayChange && e.Idle != Never)
		for e.Idle != Never && !e.IdleMayChange && s.active != 0 && s.deadline(s.slotAt(s.active)) < e.now {
			s.active = s.slotAt(s.active).next
		}
		for id := s.first; id != 0 && s.rule.onLoad != nil; id = s.slotAt(id).next {
			s.slot, s.state = s.slotAt(id), s.stateOf(s.slotAt(id))
			s.rule.onLoad(&s.Cursor)
		}
		_, s.safe = s.nextDue()
		own := s.counts()
		total = total.plus(own)
		if s.log != nil {
			s.log.counts = own
		}
	}
	if e.workers == nil {
		e.shards[0].turns = turns
	} else {
		e.workers.total, e.workers.turns = total, turns
	}
}

// setTimers returns the highest turn.
func (l *loader) setTimers() (turns uint64) {
	slices.SortFunc(l.timers, func(a, b loadedTimer) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.turn, b.turn)) })
	for _, t := range l.timers {
		if t.s.rule.onTimer == nil || t.turn >= unmerged {
			l.d.Fail(errors.New("it has a timer that the stage could not have set"))
		}
		t.s.timers.set(t.owner, t.at, t.turn)
		turns = max(turns, t.turn)
	}
	return turns
}

func (l *loader) holdEvents(input int) {
	events, orders := l.held[input].events.Batch(), l.held[input].orders
	rows := make([]int, len(orders))
	for i := range rows {
		rows[i] = i
	}
	slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(orders[a], orders[b]) })
	for _, i := range rows {
		s, owner := l.find(events.Values.At(i))
		if owner == nil && !l.e.Visitor {
			l.d.Fail(errors.New("it holds an event that belongs to no key"))
			return
		}
		s.holdEvent(input, owner, link{order: orders[i], hash: l.hash[0]}, events.Index[i], events.Values.At(i))
	}
}

// sortList lists the keys by their order or, before that, by their latest event.
func (t *table) sortList(byLatest bool) {
	type place struct {
		last  event.Index
		order uint64
		id    ID
	}
	placeOf := func(id ID) place {
		key := t.slotAt(id)
		return place{key.last * event.Index(bit(byLatest)), key.order, id}
	}
	compare := func(a, b place) int { return cmp.Or(cmp.Compare(a.last, b.last), cmp.Compare(a.order, b.order)) }
	sorted := true
	for id := t.first; id != t.last && sorted; id = t.slotAt(id).next {
		sorted = compare(placeOf(id), placeOf(t.slotAt(id).next)) <= 0
	}
	if sorted {
		return
	}
	all := make([]place, 0, t.keyCount())
	for id := t.first; id != 0; id = t.slotAt(id).next {
		all = append(all, placeOf(id))
	}
	slices.SortFunc(all, compare)
	t.first, t.last, t.active = 0, 0, 0
	for _, key := range all {
		t.link(t.slotAt(key.id))
	}
}
