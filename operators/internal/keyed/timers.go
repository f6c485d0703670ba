package keyed

import "github.com/braid/braid/event"

// Timers holds at most one timer for each owner and index, where an owner is the
// ID of a slot. It gives them back in index order, and those of one index in the
// order they were set. The zero value is empty.
type Timers struct {
	agenda agenda
	owners []owner
	// An owner's first few timers are found by walking its ring, and any more here.
	crowded map[appointment]ID
}

// few is how many timers of an owner are quicker to walk than to look up.
const few = 4

// owner has its timers in a ring, with those that are in Timers.crowded last.
type owner struct {
	ring  ID
	count int32
}

type appointment struct {
	at    event.Index
	owner ID
}

type timer struct {
	at      event.Index
	turn    uint64 // counts the timers that were set
	owner   ID
	ring    links // among the timers of its owner
	line    links // in the agenda's line
	place   int32 // in the agenda's heap, or inLine
	crowded bool
}

type links struct{ prev, next ID }

// Len returns the number of timers.
func (t *Timers) Len() int { return t.agenda.count }

// Has reports whether an owner has a timer.
func (t *Timers) Has(who ID) bool { return int(who) < len(t.owners) && t.owners[who].count > 0 }

// Set adds a timer, and reports whether the owner had none at that index.
func (t *Timers) Set(who ID, at event.Index) bool {
	if t.find(who, at) != 0 {
		return false
	}
	for int(who) >= len(t.owners) {
		t.owners = append(t.owners, owner{})
	}
	id := t.agenda.add(at)
	o, added := &t.owners[who], t.timer(id)
	added.owner, added.crowded = who, o.count >= few
	if o.count == 0 {
		added.ring = links{id, id}
	} else {
		head := t.timer(o.ring)
		added.ring = links{head.ring.prev, o.ring}
		t.timer(head.ring.prev).ring.next = id
		head.ring.prev = id
	}
	o.count++
	if !added.crowded {
		o.ring = id
		return true
	}
	if t.crowded == nil {
		t.crowded = map[appointment]ID{}
	}
	t.crowded[appointment{at, who}] = id
	return true
}

// Cancel removes a timer, if there is one.
func (t *Timers) Cancel(who ID, at event.Index) {
	if id := t.find(who, at); id != 0 {
		t.remove(id)
	}
}

// CancelAll removes the timers of an owner.
func (t *Timers) CancelAll(who ID) {
	for t.Has(who) {
		t.remove(t.owners[who].ring)
	}
}

// Due reports whether a timer has an index of at most limit.
func (t *Timers) Due(limit event.Index) bool {
	id := t.agenda.first()
	return id != 0 && t.timer(id).at <= limit
}

// Pop removes and returns the first timer. There must be one.
func (t *Timers) Pop() (who ID, at event.Index) {
	id := t.agenda.first()
	who, at = t.timer(id).owner, t.timer(id).at
	t.remove(id)
	return who, at
}

func (t *Timers) timer(id ID) *timer { return t.agenda.timers.at(id) }

func (t *Timers) find(who ID, at event.Index) ID {
	if !t.Has(who) {
		return 0
	}
	id := t.owners[who].ring
	for range t.owners[who].count {
		found := t.timer(id)
		if found.at == at {
			return id
		}
		if found.crowded {
			return t.crowded[appointment{at, who}]
		}
		id = found.ring.next
	}
	return 0
}

func (t *Timers) remove(id ID) {
	gone := t.timer(id)
	t.timer(gone.ring.prev).ring.next = gone.ring.next
	t.timer(gone.ring.next).ring.prev = gone.ring.prev
	o := &t.owners[gone.owner]
	o.count--
	if o.ring == id {
		o.ring = gone.ring.next
	}
	if gone.crowded {
		delete(t.crowded, appointment{gone.at, gone.owner})
	}
	t.agenda.remove(id)
}
