package keyed

import (
	"sort"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/base/poll"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/stage"
)

// mapper is what it takes to run the events of one key at once; see [Mapped].
type mapper struct {
	in, out             *untyped.Type
	gatherIn, gatherOut func(to, from untyped.Field, picks []int32)
	run                 func(state unsafe.Pointer, at []event.Index, in, out untyped.Slice)
}

// shortRun is the fewest events of one key that are quicker run than stepped.
const shortRun = 32

// sorter is the scratch space of mapSorted.
type sorter struct {
	groups    groups
	rows      []int32 // in the task's batch
	notBefore int     // the event from which it is worth trying again

	// These are in the order of groups.rows.
	picks            []int32
	index            []event.Index
	samples, results untyped.Slice
}

// worthSorting reports whether so many events are likely to make long runs.
func (s *shard) worthSorting(events int) bool {
	run := shortRun
	if s.log != nil { // the function is likely to be heavy, and gains from finding its state in the cache
		run = 4
	}
	return s.keyCount() > 0 && events > run*s.keyCount() && s.done >= s.sorter.notBefore
}

// mapSorted takes the shard's next events of a task, as far as their keys are known and none
// falls idle. It sorts them by key, runs each key's together, and emits the results in
// order again. It may take none, and returns what feed does.
func (s *shard) mapSorted(t *task, mine []int32, count int) bool {
	rowOf := func(i int) int {
		if mine != nil {
			return int(mine[i]) - t.first
		}
		return i
	}
	if at := t.index[rowOf(s.done)]; at > s.safe && !s.reach(at, false) {
		return false
	}
	until := s.safe
	if s.e.Idle != Never {
		until = min(until, offset.Clamp(t.index[rowOf(s.done)], s.e.Idle))
	}
	count = sort.Search(count, func(i int) bool { return t.index[rowOf(i)] > until })
	sorted := &s.sorter
	sorted.groups.reset()
	sorted.rows = sorted.rows[:0]
	for known := s.worthSorting(count - s.done); known && s.done < count; {
		known = s.group(t, s.lookUp(t, mine, min(count-s.done, lookAhead)))
	}
	n := len(sorted.rows)
	sorted.notBefore = s.done + 1
	if n < shortRun { // new keys are coming, or old ones going
		sorted.notBefore += shortRun
	}
	return n == 0 || s.runSorted(t) && s.emitSorted(t)
}

// group adds the events that have been looked up to their keys' groups, and reports whether
// it found all of those.
func (s *shard) group(t *task, events []lookup) bool {
	for j := range events {
		next := &events[j]
		key := s.resolve(next)
		if key == nil {
			return false
		}
		s.touch(t, next)
		s.sorter.groups.add(key.id)
		s.sorter.rows = append(s.sorter.rows, next.row)
		s.done++
	}
	return true
}

// runSorted runs the events that have been grouped.
func (s *shard) runSorted(t *task) bool {
	sorted, m := &s.sorter, s.rule.inputs[0].mapper
	n := len(sorted.rows)
	sorted.groups.sort()
	sorted.picks, sorted.index = extended(sorted.picks[:0], n), extended(sorted.index[:0], n)
	if sorted.samples.Len() < n {
		sorted.samples, sorted.results = m.in.Make(cap(sorted.picks)), m.out.Make(cap(sorted.picks))
	}
	for i, place := range sorted.groups.rows {
		row := sorted.rows[place]
		sorted.picks[i], sorted.index[i] = row, t.index[row]
	}
	m.gatherIn(sorted.samples.Field(0), t.values[0].Field(s.e.inputs[0].valueAt), sorted.picks)
	for _, g := range sorted.groups.list {
		state := s.stateOf(s.slotAt(g.id))
		for from, to := range poll.Pieces(s.e.ctx, int(g.to-g.from)) {
			from, to = from+int(g.from), to+int(g.from)
			m.run(state, sorted.index[from:to], sorted.samples.Range(from, to), sorted.results.Range(from, to))
		}
		if s.e.ctx.Err() != nil {
			s.fail(stage.ErrStopped)
			return s.conclude(onEvent, t.first+int(sorted.rows[0]))
		}
	}
	return true
}

// emitSorted emits their results.
func (s *shard) emitSorted(t *task) bool {
	sorted, m, out := &s.sorter, s.rule.inputs[0].mapper, &s.out
	n := len(sorted.rows)
	out.makeRoom(n)
	room := out.all().Range(out.n, out.n+n)
	s.e.keys.gather(room.Field(0), t.values[0].Field(0), sorted.rows)
	m.gatherOut(room.Field(out.valueAt), sorted.results.Field(0), sorted.groups.places)
	for i, row := range sorted.rows {
		out.index[out.n+i] = t.index[row]
	}
	if s.log != nil {
		for i, row := range sorted.rows {
			s.log.addEvent(t.first+int(row), out.n+i+1)
		}
	}
	out.n += n
	sorted.samples.Range(0, n).Release()
	sorted.results.Range(0, n).Release()
	return true
}
