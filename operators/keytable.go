package operators

import (
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/offset"
)

const defaultMaxKeys = 2_000_000

// MaxKeys sets how many keys a keyed operator may hold at once. One more fails
// the run. The default is 2,000,000.
func MaxKeys(n int) Option { return count("MaxKeys", forKeys, n, func(o *options) { o.maxKeys = n }) }

// ExpireAfter makes a keyed operator forget a key that has had no event for more
// than a span of the index. If the key returns, it starts afresh.
func ExpireAfter[S event.Span](idle S) Option {
	span := offset.Of(idle)
	return distance("ExpireAfter", forKeys, span, func(o *options) { o.expiry = &span })
}

// keyTable holds a state for each key. Its slots form a list: by their latest
// event if keys expire, so that only the head can be due, and else by their first.
type keyTable[K comparable, S any] struct {
	slots      map[K]*slot[K, S]
	head, tail *slot[K, S]
	limit      int
	expiry     *offset.Span
}

type slot[K comparable, S any] struct {
	key        K
	state      S
	last       event.Index
	prev, next *slot[K, S]
}

func newKeyTable[K comparable, S any](o *options) *keyTable[K, S] {
	return &keyTable[K, S]{slots: map[K]*slot[K, S]{}, limit: o.maxKeys, expiry: o.expiry}
}

// touch returns the slot of a key that has an event at an index, and whether it
// is new.
func (t *keyTable[K, S]) touch(key K, at event.Index) (s *slot[K, S], fresh bool, err error) {
	if s = t.slots[key]; s == nil {
		if len(t.slots) >= t.limit {
			return nil, false, errTooManyKeys(key, t.limit)
		}
		s, fresh = &slot[K, S]{key: key}, true
		if t.slots[key] = s; t.slots[key] == nil {
			return nil, false, fmt.Errorf("the key %v does not equal itself: a key cannot hold NaN", key)
		}
		t.link(s)
	} else if t.expiry != nil && s != t.tail {
		t.unlink(s)
		t.link(s)
	}
	s.last = at
	return s, fresh, nil
}

func errTooManyKeys[K any](key K, limit int) error {
	return fmt.Errorf("the key %.80q is one more than the limit of %d keys: "+
		"raise operators.MaxKeys, or forget idle keys with operators.ExpireAfter", fmt.Sprint(key), limit)
}

// popExpired removes and returns the slot that has been idle longest, if it has
// expired by an index.
func (t *keyTable[K, S]) popExpired(now event.Index) *slot[K, S] {
	s := t.head
	if t.expiry == nil || s == nil || now <= t.deadline(s) {
		return nil
	}
	t.remove(s)
	return s
}

// deadline returns the last index at which an event keeps a slot alive.
func (t *keyTable[K, S]) deadline(s *slot[K, S]) event.Index { return offset.Clamp(s.last, t.expiry.N) }

// expire removes every slot that has expired by an index.
func (t *keyTable[K, S]) expire(now event.Index) {
	for t.expiry != nil && t.popExpired(now) != nil {
		continue
	}
}

func (t *keyTable[K, S]) remove(s *slot[K, S]) {
	t.unlink(s)
	delete(t.slots, s.key)
}

func (t *keyTable[K, S]) link(s *slot[K, S]) {
	if s.prev, s.next = t.tail, nil; t.tail == nil {
		t.head = s
	} else {
		t.tail.next = s
	}
	t.tail = s
}

func (t *keyTable[K, S]) unlink(s *slot[K, S]) {
	if s.prev == nil {
		t.head = s.next
	} else {
		s.prev.next = s.next
	}
	if s.next == nil {
		t.tail = s.prev
	} else {
		s.next.prev = s.prev
	}
}
