package keyed

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// merger replays the shards' logs in the order in which one worker would have acted. It
// emits their results, gives their timers turns and holds the sums of their counts to the limits.
type merger struct {
	e *Engine
	// heads is a tournament of the logs' first entries. A leaf holds a place plus 1, and in
	// its low byte the shard; each node holds the lower of its children.
	heads  []uint64
	out    results
	total  counts
	turns  uint64
	echoes echoes
}

// The places of a shard with no entry left.
const (
	unfinished = 0              // its next may come before all others
	finished   = math.MaxUint32 // it has done the round
)

func newMerger(e *Engine, shards int) merger {
	return merger{e: e, heads: slices.Repeat([]uint64{math.MaxUint64}, 2<<bits.Len(uint(shards-1))), out: results{to: &e.out}}
}

// rank puts a shard's next entry in the tournament.
func (m *merger) rank(i int) {
	l, place := m.e.shards[i].log, uint64(finished)
	if l.merged.entries < len(l.entries) {
		place = uint64(l.entries[l.merged.entries].place) + 1
	} else if l.task < len(m.e.round.tasks) {
		place = unfinished
	}
	head, node := place<<8|uint64(i), len(m.heads)/2+i
	for ; node > 1; node /= 2 {
		m.heads[node] = head
		head = min(head, m.heads[node^1])
	}
	m.heads[1] = head
}

// merge replays entries until the round is done, or a shard must go on first.
func (m *merger) merge() (done bool, err error) {
	for i := range m.e.shards {
		m.rank(i)
	}
	for {
		place, i := m.heads[1]>>8, int(uint8(m.heads[1]))
		switch {
		case place == unfinished || place == finished:
			return place == finished, nil
		case place%2 == 1: // it is no event's, so others may have the same place
			i = m.earliest(place, i)
		}
		if err := m.take(m.e.shards[i]); err != nil {
			return false, err
		}
		m.rank(i)
	}
}

// take replays the next entry of a shard.
func (m *merger) take(s *shard) error {
	next := &s.log.entries[s.log.merged.entries]
	s.log.merged.entries++
	if next.effect != 0 {
		return m.replay(s, next)
	}
	m.emit(s, int(next.results))
	return nil
}

// earliest returns the shard whose next action comes first, of those with a place. Best is
// the lowest of them.
func (m *merger) earliest(place uint64, best int) int {
	leaves := m.heads[len(m.heads)/2:]
	for i := best + 1; i < len(m.e.shards); i++ {
		if leaves[i]>>8 == place && m.e.shards[i].log.comesBefore(m.e.shards[best].log) {
			best = i
		}
	}
	return best
}

// comesBefore compares the next actions of two logs, which are not those of events.
func (l *log) comesBefore(other *log) bool {
	a, b := &l.effects[l.merged.effects], &other.effects[other.merged.effects]
	if order := cmp.Or(cmp.Compare(a.task, b.task), cmp.Compare(a.at, b.at), cmp.Compare(a.kind, b.kind)); order != 0 {
		return order < 0
	}
	return l.turnOf(a.order) < other.turnOf(b.order)
}

// emit passes a shard's results on, up to a number.
func (m *merger) emit(s *shard, upTo int) {
	from, out := &s.out, &m.out
	for i := s.log.merged.results; i < upTo; i++ {
		if out.n == len(out.index) {
			out.makeRoom(1)
		}
		out.index[out.n] = from.index[i]
		out.to.typ.Copy(unsafe.Add(out.values, uintptr(out.n)*from.size), unsafe.Add(from.values, uintptr(i)*from.size))
		out.n++
	}
	s.log.merged.results = upTo
}

// replay is for an entry with an effect. It fails as one worker would have there.
func (m *merger) replay(s *shard, next *entry) error {
	e, l := m.e, s.log
	f := &l.effects[l.merged.effects]
	l.merged.effects++
	if f.added && m.total.keys >= e.MaxKeys {
		return e.atIndex(f.at, e.errTooManyKeys(f.key))
	}
	m.emit(s, int(next.results))
	for range f.timers {
		m.turns++
		l.turns = append(l.turns, m.turns)
	}
	m.echoes.add(f.at, f.echoes)
	peak := m.total.timers + f.peak
	m.total = m.total.plus(f.change)
	switch {
	case f.timers > 0 && peak > e.MaxTimers:
		return e.atIndex(f.at, e.ofKey(f.key, errTooManyTimers(e.MaxTimers)))
	case f.echoes > 0 && m.echoes.n > e.MaxTimers:
		return e.atIndex(f.at, e.ofKey(f.key, errTooManyEchoes(e.MaxTimers)))
	case f.err == nil && f.kind == onEvent && m.total.held > e.MaxHeld:
		return e.atIndex(f.at, errTooManyHeld(e.MaxHeld))
	}
	return f.err
}
