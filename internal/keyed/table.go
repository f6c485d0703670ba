package keyed

import (
	"reflect"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// slot is the head of a key's record. The key and its state follow it in memory. A record
// never moves, so a user's state may point into itself, as a strings.Builder does.
type slot struct {
	last event.Index // of the key's latest event
	// order is the number of the event that gave the key its place in the list.
	order          uint64
	id, prev, next ID
	hash           uint32
}

// layout says where the parts of a record lie.
type layout struct {
	key, state                     *untyped.Type
	page                           reflect.Type
	size, keyAt, stateAt, chainsAt uintptr
	pointersAt                     []uintptr // the first few
}

func newLayout(key, state *untyped.Type, chained bool) layout {
	fields := []reflect.StructField{
		{Name: "Slot", Type: reflect.TypeFor[slot]()}, {Name: "Key", Type: key.Reflect}, {Name: "State", Type: state.Reflect},
	}
	if chained {
		fields = append(fields, reflect.StructField{Name: "Chains", Type: reflect.TypeFor[[2]chain]()})
	}
	record := reflect.StructOf(fields)
	return layout{
		key: key, state: state, page: reflect.ArrayOf(pageSize, record), size: record.Size(),
		keyAt: record.Field(1).Offset, stateAt: record.Field(2).Offset, chainsAt: record.Field(len(fields) - 1).Offset,
		pointersAt: pointersIn(record, 0, nil),
	}
}

func (l *layout) keyOf(s *slot) unsafe.Pointer   { return unsafe.Add(unsafe.Pointer(s), l.keyAt) }
func (l *layout) stateOf(s *slot) unsafe.Pointer { return unsafe.Add(unsafe.Pointer(s), l.stateAt) }
func (l *layout) chainsOf(s *slot) *[2]chain {
	return (*[2]chain)(unsafe.Add(unsafe.Pointer(s), l.chainsAt))
}

// table holds the records of a shard's keys in pages, and links them by number. A million
// keys are then a few thousand allocations, with no links for the collector to follow.
//
// If keys can be idle they are listed by their latest event, so that only one can be the
// next to fall idle. Otherwise they are listed by their first.
type table struct {
	layout
	keys    *keyType
	numbers numbers
	pages   []unsafe.Pointer
	index   index

	removals    uint // a slot that was found is good while this stays
	first, last ID
	active      ID // the first in the list that has not fallen idle
	changes
}

func (t *table) keyCount() int { return t.index.used }

func (t *table) slotAt(id ID) *slot {
	return (*slot)(unsafe.Add(t.pages[uint32(id)/pageSize], uintptr(uint32(id)%pageSize)*t.size))
}

// find returns the slot of a key, or nil.
func (t *table) find(key unsafe.Pointer, hash uint32) *slot {
	cells, mask := t.index.cells, t.index.mask()
	for i := hash & mask; cells[i].id != 0; i = (i + 1) & mask {
		if cells[i].hash != hash {
			continue
		}
		if s := t.slotAt(cells[i].id); t.holds(s, key) {
			return s
		}
	}
	return nil
}

// holds reports whether a slot is that of a key.
func (t *table) holds(s *slot, key unsafe.Pointer) bool {
	own := t.keyOf(s)
	return t.keys.kind == stringKey && sameShort(*(*string)(own), *(*string)(key)) || t.keys.equal(own, key)
}

// grow adds pages, several at once in a large table. The allocator aligns such a block,
// so that a record lies in as few cache lines as it can.
func (t *table) grow() {
	const mostPages = 16
	n := min(max(len(t.pages), 1), mostPages)
	block := reflect.MakeSlice(reflect.SliceOf(t.page), n, n)
	for i := range n {
		t.pages = append(t.pages, block.Index(i).Addr().UnsafePointer())
	}
}

// insert adds a key, at the end of the list, with a state that is zero.
func (t *table) insert(key unsafe.Pointer, hash uint32) *slot {
	id := t.numbers.take()
	if int(id)/pageSize == len(t.pages) {
		t.grow()
	}
	s := t.slotAt(id)
	s.id, s.hash = id, hash
	t.key.Copy(t.keyOf(s), key)
	t.index.add(cell{hash, id})
	t.link(s)
	t.noteUse(id)
	return s
}

// detach forgets a key, but leaves its slot as it is until it is released.
func (t *table) detach(s *slot) {
	t.removals++
	t.unlink(s)
	t.index.remove(cell{s.hash, s.id})
	t.noteUse(s.id)
	s.prev = detached
}

const detached ID = -1

// release clears a detached slot, for another key to use. Its chains are empty.
func (t *table) release(s *slot) {
	t.key.Zero(t.keyOf(s))
	t.state.Zero(t.stateOf(s))
	t.numbers.free = append(t.numbers.free, s.id)
}

// moveBack makes a key the last of the list, and active.
func (t *table) moveBack(s *slot) {
	if s.id != t.last || t.active == 0 {
		t.unlink(s)
		t.link(s)
	}
}

func (t *table) link(s *slot) {
	s.prev, s.next = t.last, 0
	if t.last == 0 {
		t.first = s.id
	} else {
		t.slotAt(t.last).next = s.id
	}
	t.last = s.id
	if t.active == 0 {
		t.active = s.id
	}
}

func (t *table) unlink(s *slot) {
	if t.active == s.id {
		t.active = s.next
	}
	if s.prev == 0 {
		t.first = s.next
	} else {
		t.slotAt(s.prev).next = s.next
	}
	if s.next == 0 {
		t.last = s.prev
	} else {
		t.slotAt(s.next).prev = s.prev
	}
}
