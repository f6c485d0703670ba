package keyed

import "github.com/braid/braid/event"

// timers holds at most one timer for each owner and index, where an owner is the
// ID of a slot. It gives them back in index order, and those of one index in the
// order of their turns. The zero value is empty.
type timers struct {
	agenda agenda
	owners []owner
	// An owner's first few timers are found by walking its ring, and any more here.
	crowded map[appointment]ID
}

// few is how many timers of an owner are quicker to walk than to look up.
const few = 4

// owner has its timers in a ring, with those that are in timers.crowded last.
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
	turn    uint64 // grows with each timer that is set
	owner   ID
	ring    links // among the timers of its owner
	line    links // in the agenda's line
	place   int32 // in the agenda's heap, or inLine
	crowded bool
}

type links struct{ prev, next ID }

// len returns the number of timers.
func (t *timers) len() int { return t.agenda.count }

// has reports whether an owner has a timer.
func (t *timers) has(who ID) bool { return int(who) < len(t.owners) && t.owners[who].count > 0 }

// set adds a timer with a turn above all before. It returns 0 if the owner has one at
// that index already.
func (t *timers) set(who ID, at event.Index, turn uint64) ID {
	if t.find(who, at) != 0 {
		return 0
	}
	for int(who) >= len(t.owners) {
		t.owners = append(t.owners, owner{})
	}
	id := t.agenda.add(at, turn)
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
		return id
	}
	if t.crowded == nil {
		t.crowded = map[appointment]ID{}
	}
	t.crowded[appointment{at, who}] = id
	return id
}

// cancel removes a timer, if there is one.
func (t *timers) cancel(who ID, at event.Index) {
	if id := t.find(who, at); id != 0 {
		t.remove(id)
	}
}

// cancelAll removes the timers of an owner.
func (t *timers) cancelAll(who ID) {
	for t.has(who) {
		t.remove(t.owners[who].ring)
	}
}

// first returns the timer that fires next, or 0.
func (t *timers) first() ID { return t.agenda.first() }

// of returns how many timers an owner has, and the first of their ring.
func (t *timers) of(who ID) (count int, first ID) {
	if !t.has(who) {
		return 0, 0
	}
	return int(t.owners[who].count), t.owners[who].ring
}

func (t *timers) timer(id ID) *timer { return t.agenda.timers.at(id) }

func (t *timers) find(who ID, at event.Index) ID {
	if !t.has(who) {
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

func (t *timers) remove(id ID) {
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
