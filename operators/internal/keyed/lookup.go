package keyed

import "unsafe"

// lookAhead is how many events' keys are looked up at a time.
const lookAhead = 64

// lookups are the shard's next few events.
type lookups struct {
	next [lookAhead]lookup
	n    int
}

type lookup struct {
	place, row int32 // in its task, and in its input's batch
	input      int32
	hash       uint32
	id         ID // of its key, or 0 if that was not found at once
}

// lookUp finds the keys of the shard's next n events, where that is easy. The loops have no
// branch to guess wrong, and no read that waits for another. So the processor fetches the
// memory of many keys at once, where one search after another would wait for each.
func (s *shard) lookUp(t *task, mine []int32, n int) {
	next, hashes := s.ahead.next[:n], s.e.round.hashes
	cells, mask := s.index.cells, s.index.mask()
	s.ahead.n = n
	for j := range next {
		i := s.done + j
		if mine != nil {
			i = int(mine[i]) - t.first
		}
		input, row, hashAt := t.locate(i)
		hash := hashes[hashAt]
		first, second := cells[hash&mask], cells[(hash+1)&mask]
		id := second.id & -ID(bit(second.hash == hash))
		if first.hash == hash {
			id = first.id
		}
		l := &next[j]
		l.place, l.row, l.input, l.hash, l.id = int32(i), int32(row), int32(input), hash, id
	}
	for j := range next {
		l := &next[j]
		if l.id == 0 {
			continue
		}
		own := s.keyOf(s.table.at(l.id))
		key := unsafe.Add(t.values[l.input&1].First(), uintptr(l.row)*s.rule.inputs[l.input&1].stride)
		var same bool
		switch s.keys.kind { // the usual keys are worth the call that this saves
		case stringKey:
			same = *(*string)(own) == *(*string)(key)
		case wordKey:
			same = *(*uint64)(own) == *(*uint64)(key)
		default:
			same = s.keys.equal(own, key)
		}
		if !same {
			l.id = 0
		}
	}
}
