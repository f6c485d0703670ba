package keyed

import (
	"unsafe"

	"github.com/braid/braid/event"
)

// lookAhead is how many events' keys are looked up at a time.
const lookAhead = 64

// cachedKeys is how many keys fit in the processor's cache.
const cachedKeys = 1 << 12

// lookup is one of the shard's next few events.
type lookup struct {
	event      unsafe.Pointer
	slot       *slot // of its key, or nil if that was not found at once
	at         event.Index
	hash       uint32
	id         ID    // of the slot that may hold its key
	place, row int32 // in its task, and in its input's batch
	input      int32
	results    int32 // how many the shard had once a [replier] was through with it
}

// lookUp returns the shard's next n events, with their keys where those are easy to find.
//
// Its loops have no branch to guess wrong, and no read that waits for that of another event.
// So the processor fetches the memory of many keys at once, where one search after another
// would wait for each.
func (s *shard) lookUp(t *task, mine []int32, n int) []lookup {
	next := s.ahead[:n]
	s.locate(t, mine, next)
	// A removal spoils what has been found. While those go on, looking ahead serves only
	// to fetch the memory of a large table.
	futile := s.lookedUpAt != s.removals && s.keyCount() < cachedKeys
	s.lookedUpAt = s.removals
	if futile || s.keyCount() == 0 {
		for j := range next {
			next[j].slot = nil
		}
		return next
	}
	s.probe(next)
	if s.keyCount() >= cachedKeys {
		for j := range next {
			s.warmth += s.slotAt(next[j].id).hash
		}
	}
	s.compare(next)
	return next
}

func (s *shard) locate(t *task, mine []int32, next []lookup) {
	hashes, done := s.e.round.hashes[t.first:], s.done
	if mine == nil && t.picks == nil {
		first, stride := t.values[t.input].At(done), s.rule.inputs[t.input].stride
		index, hashes := t.index[done:][:len(next)], hashes[done:][:len(next)]
		for j := range next {
			l := &next[j]
			l.event, l.at, l.hash = unsafe.Add(first, uintptr(j)*stride), index[j], hashes[j]
			l.place, l.row, l.input = int32(done+j), int32(done+j), int32(t.input)
		}
		return
	}
	firsts := [2]unsafe.Pointer{t.values[0].First(), t.values[1].First()}
	strides := [2]uintptr{s.rule.inputs[0].stride, s.rule.inputs[1].stride}
	hashesAt := [2]int32{0, int32(t.values[0].Len())}
	for j := range next {
		i := int32(done + j)
		if mine != nil {
			i = mine[i] - int32(t.first)
		}
		pick := i<<1 | int32(t.input)
		if t.picks != nil {
			pick = t.picks[i]
		}
		l, row, input := &next[j], pick>>1, pick&1
		l.event, l.at, l.hash = unsafe.Add(firsts[input], uintptr(row)*strides[input]), t.index[i], hashes[hashesAt[input]+row]
		l.place, l.row, l.input = i, row, input
	}
}

// probe looks at the first two cells for each hash.
func (s *shard) probe(next []lookup) {
	cells, mask := s.index.cells, s.index.mask()
	for j := range next {
		hash := next[j].hash
		first, second := cells[hash&mask], cells[(hash+1)&mask]
		id := second.id & -ID(bit(second.hash == hash))
		if first.hash == hash {
			id = first.id
		}
		next[j].id = id
	}
}

// compare gives each event the slot that was probed, if that holds its key.
func (s *shard) compare(next []lookup) {
	t, kind := &s.table, s.keys.kind
	for j := range next {
		l := &next[j]
		key := t.slotAt(l.id)
		var same bool
		switch own := t.keyOf(key); {
		case l.id == 0:
		case kind == stringKey:
			a, b := *(*string)(own), *(*string)(l.event)
			// Keys that repeat often share their bytes, which then need no reading.
			same = unsafe.StringData(a) == unsafe.StringData(b) && len(a) == len(b) || sameShort(a, b) || a == b
		case kind == wordKey:
			same = *(*uint64)(own) == *(*uint64)(l.event)
		default:
			same = t.keys.equal(own, l.event)
		}
		if !same {
			key = nil
		}
		l.slot = key
	}
}

// resolve returns the slot of an event that has been looked up, or nil.
func (s *shard) resolve(l *lookup) *slot {
	if l.slot == nil || s.removals != s.lookedUpAt {
		l.slot = s.find(l.event, l.hash)
	}
	return l.slot
}
