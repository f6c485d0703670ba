package keyed

import "github.com/braid/braid/event"

// agenda orders timers. Most are set a fixed span ahead, and so come in the order
// in which they fire: those join a line, at a cost of O(1). The others go in a
// heap, at O(log n).
type agenda struct {
	timers     timerArena
	head, tail ID // of the line
	heap       []ID
	count      int
}

// inLine is the place of a timer that is not in the heap.
const inLine = -1

func (a *agenda) before(x, y ID) bool {
	p, q := a.timers.at(x), a.timers.at(y)
	return p.at < q.at || p.at == q.at && p.turn < q.turn
}

// first returns the timer that fires next, or 0.
func (a *agenda) first() ID {
	if len(a.heap) > 0 && (a.head == 0 || a.before(a.heap[0], a.head)) {
		return a.heap[0]
	}
	return a.head
}

func (a *agenda) add(at event.Index, turn uint64) ID {
	a.count++
	id := a.timers.take()
	t := a.timers.at(id)
	t.at, t.turn = at, turn
	if a.tail != 0 && at < a.timers.at(a.tail).at {
		a.heap = append(a.heap, id)
		a.settle(id, len(a.heap)-1)
		return id
	}
	t.place, t.line.prev = inLine, a.tail
	if a.tail == 0 {
		a.head = id
	} else {
		a.timers.at(a.tail).line.next = id
	}
	a.tail = id
	return id
}

func (a *agenda) remove(id ID) {
	t := a.timers.at(id)
	if t.place == inLine {
		a.leaveLine(t.line)
	} else {
		last := a.heap[len(a.heap)-1]
		a.heap = a.heap[:len(a.heap)-1]
		if last != id {
			a.settle(last, int(t.place))
		}
	}
	a.count--
	a.timers.release(id)
}

func (a *agenda) leaveLine(l links) {
	if l.prev == 0 {
		a.head = l.next
	} else {
		a.timers.at(l.prev).line.next = l.next
	}
	if l.next == 0 {
		a.tail = l.prev
	} else {
		a.timers.at(l.next).line.prev = l.prev
	}
}

// settle puts a timer in the heap, starting from a place that is vacant.
func (a *agenda) settle(id ID, place int) {
	for place > 0 && a.before(id, a.heap[(place-1)/2]) {
		a.put(a.heap[(place-1)/2], place)
		place = (place - 1) / 2
	}
	for child := 2*place + 1; child < len(a.heap); child = 2*place + 1 {
		if child+1 < len(a.heap) && a.before(a.heap[child+1], a.heap[child]) {
			child++
		}
		if !a.before(a.heap[child], id) {
			break
		}
		a.put(a.heap[child], place)
		place = child
	}
	a.put(id, place)
}

func (a *agenda) put(id ID, place int) {
	a.heap[place] = id
	a.timers.at(id).place = int32(place)
}
