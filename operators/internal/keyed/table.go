package keyed

import (
	"fmt"
	"hash/maphash"
	"iter"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// Never is the idle span of a table whose keys do not expire.
const Never = -1

// Table holds a state for each key. If keys expire, they are listed by their
// latest event, so that only the first can be due. Otherwise they are listed by
// their first event.
type Table[K comparable, S any] struct {
	slots       arena[Slot[K, S]]
	index       index
	seed        maphash.Seed
	canonical   func(K) K // nil unless a key may hold a time
	first, last ID
	form        form[K, S]
	limit       int
	idle        int64
	windowed    bool
	// No key expires at or before this index. It saves most events a look at the
	// first slot.
	safe event.Index
}

// Slot is a key with its state. It stays where it is until it is released.
type Slot[K comparable, S any] struct {
	Key   K
	State S
	// Last is the index of the key's latest event.
	Last event.Index

	id, prev, next ID
	hash           uint32
}

// detached stands in the link of a slot that is in no list.
const detached ID = -1

// ID returns a number that no other slot has until this one is released.
func (s *Slot[K, S]) ID() ID { return s.id }

// NewTable returns a table of up to limit keys. A key expires once it has had no
// event for more than idle, which may be [Never].
func NewTable[K comparable, S any](limit int, idle int64) *Table[K, S] {
	return &Table[K, S]{
		index: newIndex(), seed: maphash.MakeSeed(), canonical: codec.Canonical[K](), form: codecForm[K, S]{codec.OwnStates[K, S](nil)},
		limit: min(limit, Most), idle: idle, safe: math.MaxInt64,
	}
}

// Len returns the number of keys.
func (t *Table[K, S]) Len() int { return t.index.used }

// Expires reports whether keys expire.
func (t *Table[K, S]) Expires() bool { return t.idle != Never }

// At returns the slot with an ID, or nil for 0.
func (t *Table[K, S]) At(id ID) *Slot[K, S] {
	if id == 0 {
		return nil
	}
	return t.slots.at(id)
}

// Front returns the first slot of the list, or nil.
func (t *Table[K, S]) Front() *Slot[K, S] { return t.At(t.first) }

// Back returns the last slot of the list, or nil.
func (t *Table[K, S]) Back() *Slot[K, S] { return t.At(t.last) }

// All iterates over the list. The loop may remove the slot that it was given.
func (t *Table[K, S]) All() iter.Seq[*Slot[K, S]] {
	return func(yield func(*Slot[K, S]) bool) {
		for id := t.first; id != 0; {
			s := t.slots.at(id)
			id = s.next
			if !yield(s) {
				return
			}
		}
	}
}

// Find returns the slot of a key, or nil. It changes nothing, so several goroutines
// may call it at once.
func (t *Table[K, S]) Find(key K) *Slot[K, S] {
	s, _ := t.search(key)
	return s
}

func (t *Table[K, S]) search(key K) (*Slot[K, S], uint32) {
	same := key
	if t.canonical != nil {
		same = t.canonical(key)
	}
	hash := uint32(maphash.Comparable(t.seed, same))
	cells, mask := t.index.cells, t.index.mask()
	for i := hash & mask; cells[i].id != 0; i = (i + 1) & mask {
		if cells[i].hash != hash {
			continue
		}
		if s := t.slots.at(cells[i].id); s.Key == key || t.canonical != nil && t.canonical(s.Key) == same {
			return s, hash
		}
	}
	return nil, hash
}

// Touch returns the slot of a key that has an event at an index, and whether it
// is new. Indexes must not decrease.
func (t *Table[K, S]) Touch(key K, at event.Index) (s *Slot[K, S], fresh bool, err error) {
	s, hash := t.search(key)
	if s == nil {
		if t.Len() >= t.limit {
			return nil, false, t.TooMany(key)
		}
		s, err = t.insert(key, hash, at)
		return s, true, err
	}
	s.Last = at
	if t.Expires() {
		t.moveBack(s)
	}
	return s, false, nil
}

// Retouch is Touch for a slot that was found earlier, and has not been released. It
// returns false if the slot is nil or has been detached.
func (t *Table[K, S]) Retouch(s *Slot[K, S], at event.Index) bool {
	if s == nil || s.prev == detached {
		return false
	}
	s.Last = at
	if t.Expires() {
		t.moveBack(s)
	}
	return true
}

func (t *Table[K, S]) moveBack(s *Slot[K, S]) {
	if s.id != t.last {
		t.unlink(s)
		t.link(s)
	}
}

// Windowed notes that a window, and not expiry, decides how long the table holds a
// key, so that its errors give the right remedy. It returns t.
func (t *Table[K, S]) Windowed() *Table[K, S] {
	t.windowed = true
	return t
}

// TooMany returns the error for a key that is one more than the limit.
func (t *Table[K, S]) TooMany(key K) error {
	remedy := "forget idle keys with operators.ExpireAfter"
	if t.windowed {
		remedy = "shorten its window"
	}
	return fmt.Errorf("the key %.80q is one more than the limit of %d keys: raise operators.MaxKeys, or %s", fmt.Sprint(key), t.limit, remedy)
}

func (t *Table[K, S]) insert(key K, hash uint32, at event.Index) (*Slot[K, S], error) {
	if same := key; same != key {
		return nil, fmt.Errorf("the key %v does not equal itself: a key cannot hold NaN", key)
	}
	id := t.slots.take()
	s := t.slots.at(id)
	s.Key, s.Last, s.id, s.hash = key, at, id, hash
	t.index.add(cell{hash, id})
	t.link(s)
	if t.Expires() {
		t.safe = min(t.safe, t.Deadline(s))
	}
	return s, nil
}

// Deadline returns the last index at which an event keeps a slot alive, in a
// table whose keys expire.
func (t *Table[K, S]) Deadline(s *Slot[K, S]) event.Index { return offset.Clamp(s.Last, t.idle) }

// Expired returns the slot that has been idle longest, if it has expired by an
// index, and otherwise nil.
func (t *Table[K, S]) Expired(now event.Index) *Slot[K, S] {
	if now <= t.safe {
		return nil
	}
	return t.expiredFront(now)
}

func (t *Table[K, S]) expiredFront(now event.Index) *Slot[K, S] {
	s := t.Front()
	if s == nil {
		t.safe = math.MaxInt64
		return nil
	}
	t.safe = t.Deadline(s)
	if now <= t.safe {
		return nil
	}
	return s
}

// Expire removes every slot that has expired by an index.
func (t *Table[K, S]) Expire(now event.Index) {
	if now > t.safe {
		t.removeExpired(now)
	}
}

func (t *Table[K, S]) removeExpired(now event.Index) {
	for s := t.Expired(now); s != nil; s = t.Expired(now) {
		t.Remove(s)
	}
}

// Remove forgets a key, and releases its slot.
func (t *Table[K, S]) Remove(s *Slot[K, S]) {
	t.Detach(s)
	t.Release(s)
}

// Detach forgets a key, but leaves its slot to the caller until [Table.Release].
func (t *Table[K, S]) Detach(s *Slot[K, S]) {
	t.unlink(s)
	t.index.remove(cell{s.hash, s.id})
	s.prev = detached
}

// Release clears a detached slot, for another key to use.
func (t *Table[K, S]) Release(s *Slot[K, S]) { t.slots.release(s.id) }

func (t *Table[K, S]) link(s *Slot[K, S]) {
	s.prev, s.next = t.last, 0
	if t.last == 0 {
		t.first = s.id
	} else {
		t.slots.at(t.last).next = s.id
	}
	t.last = s.id
}

func (t *Table[K, S]) unlink(s *Slot[K, S]) {
	if s.prev == 0 {
		t.first = s.next
	} else {
		t.slots.at(s.prev).next = s.next
	}
	if s.next == 0 {
		t.last = s.prev
	} else {
		t.slots.at(s.next).prev = s.prev
	}
}
