package keyed

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/base/queue"
)

// backlog holds the events of one input in the order they came, and chains those of each
// key together. All are held equally long, so only the first can be due.
type backlog struct {
	span    int64
	valueAt uintptr
	events  queue.Events
	links   queue.FIFO[link] // one for each event
	popped  uint64
}

type link struct {
	order uint64 // the event's number among all that were fed
	next  uint64 // in its chain
	owner ID     // 0 for a visitor
	hash  uint32 // of its key
}

// chain is one key's part of a backlog. The zero value is empty.
type chain struct {
	first, last uint64 // events are numbered from 1, in the order they came
}

func (b *backlog) len() int { return b.links.Len() }

// deadline returns the last index at which the first event is held, and false if there
// is no such event or index.
func (b *backlog) deadline() (event.Index, bool) {
	if b.len() == 0 {
		return math.MaxInt64, false
	}
	return offset.Add(b.events.Index(0), b.span)
}

// numbered returns an event of a chain, and the number of the next.
func (b *backlog) numbered(n uint64) (at event.Index, value unsafe.Pointer, next uint64) {
	i := int(n - b.popped - 1)
	return b.events.Index(i), unsafe.Add(b.events.Value(i), b.valueAt), b.links.At(i).next
}

// push adds an event, to the backlog and to its owner's chain if it has one.
func (b *backlog) push(c *chain, l link, at event.Index, e unsafe.Pointer) {
	b.events.Push(at, e)
	b.links.Push(l)
	if c == nil {
		return
	}
	n := b.popped + uint64(b.len())
	if c.first == 0 {
		c.first = n
	} else {
		b.links.At(int(c.last - b.popped - 1)).next = n
	}
	c.last = n
}

func (b *backlog) pop() {
	b.events.Drop()
	b.links.Pop()
	b.popped++
}

// hold adds the event that is being handled to its input's backlog.
func (s *shard) hold() {
	s.holdEvent(int(s.current.input), s.slot, link{order: s.order, hash: s.current.hash}, s.now, s.event)
	s.busy = true // to check the limit
}

func (s *shard) holdEvent(input int, owner *slot, l link, at event.Index, e unsafe.Pointer) {
	b := &s.backlogs[input]
	var c *chain
	if !s.e.Visitor {
		c, l.owner = &s.chainsOf(owner)[input], owner.id
	}
	b.push(c, l, at, e)
	s.safe = min(s.safe, offset.Clamp(at, b.span))
}

// releaseHeld lets the first event of a backlog go, at its deadline.
func (s *shard) releaseHeld(input int, deadline event.Index) {
	b := &s.backlogs[input]
	l := *b.links.At(0)
	s.now, s.order, s.since, s.event = deadline, l.order, b.events.Index(0), b.events.Value(0)
	if l.owner == 0 {
		s.point(s.find(s.event, l.hash))
	} else {
		s.point(s.slotAt(l.owner))
	}
	if input == 0 && s.rule.onRelease.each != nil {
		s.rule.onRelease.each(&s.Cursor, unsafe.Add(s.event, b.valueAt))
	}
	b.pop()
	if l.owner != 0 {
		chains := s.chainsOf(s.slot)
		chains[input].first = l.next
		if chains[0].first == 0 && chains[1].first == 0 {
			s.Forget()
		}
	}
}

// partners returns the other input's backlog, and the first of the key's events there.
// Visit is the function that will be given them.
func (s *shard) partners(visit reflect.Type) (*backlog, uint64) {
	other := 1 - int(s.current.input)
	if visit != s.visitors[other] { // checked once, since this is called for each event
		mustBe(visit.In(1).Elem(), s.e.valueType(other))
		s.visitors[other] = visit
	}
	return &s.backlogs[other], s.chainsOf(s.slot)[other].first
}
