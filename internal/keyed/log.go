package keyed

import (
	"slices"
	"unsafe"

	"github.com/braid/braid/event"
)

// log lists those actions of a shard that others can tell from none: they emitted, failed,
// set a timer or changed a count that has a limit. The merge takes them from its front.
type log struct {
	events  []int32 // the numbers of the shard's events in the round
	started int     // how many of those belong to the tasks before
	task    int     // the one that the shard is at
	scanned int     // see placeOf

	entries []entry
	effects []effect
	timers  []ID    // those that were set, in order
	dropped []*slot // keys that are gone, and that an effect may still point to

	counts   counts // as of the last entry
	results  int    // likewise
	next     effect // of the action under way
	merged   position
	turnBase uint64   // the shard's turns before timers[0]
	turns    []uint64 // for each of timers that has been merged, its turn among all shards'
}

// entry is one action.
type entry struct {
	// place is twice the number of its event in the round, plus 1. For any other action it is
	// twice the number of the next event, so places sort as actions do, but for those ties.
	place   uint32
	results int32 // how many the shard has by its end
	effect  int32 // its number in effects plus 1, or 0
}

// effect is the rest of an entry, if it is not an event's or did more than emit.
type effect struct {
	task  int
	at    event.Index
	kind  actionKind
	order uint64

	key     unsafe.Pointer
	emitted bool
	added   bool   // the key
	change  counts // by its end
	// It set so many timers, of which some were echoes, and had at most peak more than before.
	timers, echoes, peak int
	err                  error
}

// counts are what the limits are on.
type counts struct{ keys, timers, held int }

func (c counts) plus(d counts) counts {
	return counts{c.keys + d.keys, c.timers + d.timers, c.held + d.held}
}

// position is how much of a log and its shard's results has been merged.
type position struct{ entries, effects, results int }

const (
	// A shard waits for the merge once it has so many entries or results.
	maxEntries = 1 << 14
	// The turns of timers are above unmerged until the merge gives them their own.
	unmerged = 1 << 62
)

// eventsOf returns the shard's events of the task that it is at.
func (l *log) eventsOf(t *task) []int32 {
	rest := l.events[l.started:]
	n, _ := slices.BinarySearch(rest, int32(t.first+len(t.index)))
	return rest[:n:n]
}

// work does the round's tasks, until they are done or the log is full.
func (s *shard) work() {
	l, tasks := s.log, s.e.round.tasks
	for s.err == nil && !s.logIsFull() && l.task < len(tasks) && s.do(&tasks[l.task]) {
		if t := &tasks[l.task]; t.kind == feedTask {
			l.started += len(l.eventsOf(t))
		}
		l.task, l.scanned = l.task+1, 0
	}
}

func (s *shard) logIsFull() bool { return max(len(s.log.entries), s.out.n) >= maxEntries }

func (s *shard) counts() counts { return counts{s.keyCount(), s.timers.len(), s.held()} }

func (l *log) noteTimer(id ID, count int, echo bool) {
	l.timers = append(l.timers, id)
	l.next.timers++
	l.next.echoes += bit(echo)
	l.next.peak = max(l.next.peak, count-l.counts.timers)
}

// addEvent logs an event that did nothing but emit.
func (l *log) addEvent(number, results int) {
	l.entries = append(l.entries, entry{place: uint32(2*number + 1), results: int32(results)})
	l.results = results
}

// record logs the action that has just ended, and reports whether there is room for more.
func (s *shard) record(kind actionKind, number int) bool {
	l, now := s.log, s.counts()
	quiet := now == l.counts && !l.next.added && l.next.timers == 0 && s.err == nil
	switch {
	case quiet && s.out.n == l.results:
		return true
	case quiet && kind == onEvent:
		l.addEvent(number, s.out.n)
		return !s.logIsFull()
	}
	f, place := &l.next, 2*number+1
	f.task, f.at, f.kind, f.order, f.key, f.err = l.task, s.now, kind, s.order, s.event, s.err
	f.emitted = s.out.n != l.results
	f.change = counts{now.keys - l.counts.keys, now.timers - l.counts.timers, now.held - l.counts.held}
	if kind != onEvent {
		place = 2 * l.placeOf(&s.e.round.tasks[l.task], s.now)
		if s.slot != nil {
			f.key = s.keyOf(s.slot)
		}
	}
	l.effects = append(l.effects, *f)
	l.entries = append(l.entries, entry{uint32(place), int32(s.out.n), int32(len(l.effects))})
	l.next, l.counts, l.results = effect{}, now, s.out.n
	return !s.logIsFull()
}

// placeOf returns the number of the first event after an index, from a task on.
func (l *log) placeOf(t *task, at event.Index) int {
	for l.scanned < len(t.index) && t.index[l.scanned] <= at {
		l.scanned++
	}
	return t.first + l.scanned
}

// turnOf returns a timer's turn among those of all shards, if the action that set it has
// been merged.
func (l *log) turnOf(turn uint64) uint64 {
	if i := turn - l.turnBase - 1; turn > unmerged && i < uint64(len(l.turns)) {
		return l.turns[i]
	}
	return turn
}

// compact removes what has been merged, and gives the timers that it set their turns.
func (s *shard) compact() {
	l, merged := s.log, s.log.merged
	if len(l.timers) == 0 {
		l.turnBase = s.turns
	}
	for i, turn := range l.turns {
		if t := s.timers.timer(l.timers[i]); t.turn == l.turnBase+uint64(i)+1 { // or else it is gone
			t.turn = turn
		}
	}
	l.entries, l.effects = slices.Delete(l.entries, 0, merged.entries), slices.Delete(l.effects, 0, merged.effects)
	for i := range l.entries {
		e := &l.entries[i]
		e.results -= int32(merged.results)
		e.effect -= int32(merged.effects * bit(e.effect > 0))
	}
	for i := range l.effects {
		if f := &l.effects[i]; f.kind == onTimer {
			f.order = l.turnOf(f.order)
		}
	}
	l.timers = slices.Delete(l.timers, 0, len(l.turns))
	l.turnBase, l.turns = l.turnBase+uint64(len(l.turns)), l.turns[:0]
	s.out.discard(merged.results)
	l.results, l.merged = l.results-merged.results, position{}
	if len(l.entries) == 0 {
		for _, key := range l.dropped {
			s.release(key)
		}
		l.dropped = l.dropped[:0]
	}
}
