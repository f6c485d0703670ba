package keyed

import (
	"slices"
	"sort"
	"unsafe"
)

// Most rounds need no merge. If only events have emitted, and no limit is near, the place of
// each result follows from its event. So the workers can copy them at once.

// isPlain reports whether the shards have done the round, and it is such a one.
func (w *workers) isPlain() bool {
	most := w.total
	for _, s := range w.e.shards {
		l := s.log
		if l.task < len(w.e.round.tasks) {
			return false
		}
		for i := range l.effects {
			f := &l.effects[i]
			if f.err != nil || f.timers > 0 || f.kind != onEvent && f.emitted {
				return false
			}
			most.keys += bit(f.added)
			most.held += max(f.change.held, 0)
		}
	}
	return most.keys <= w.e.MaxKeys && most.held <= w.e.MaxHeld
}

// gather emits the results of a plain round.
func (w *workers) gather() error {
	const piece = 1024 // events
	results := 0
	w.total = counts{}
	for _, s := range w.e.shards {
		l := s.log
		results += s.out.n
		w.total = w.total.plus(l.counts)
		l.merged = position{len(l.entries), len(l.effects), s.out.n}
	}
	if results == 0 {
		return nil
	}
	w.out.makeRoom(results)
	events := len(w.dealtTo)
	gather := w.gatherOf
	if w.e.shards[0].rule.inputs[0].mapper != nil {
		gather = w.gatherOneEach
	}
	err := w.share((events+piece-1)/piece, results >= 4*piece, func(i int) { gather(i*piece, min((i+1)*piece, events)) })
	w.out.n += results
	return err
}

// gatherOf copies the results of the events from one number up to another.
func (w *workers) gatherOf(first, end int) {
	type source struct {
		entries []entry
		next    int32 // result
	}
	var sources [maxShards + 1]source
	shards, out, n := w.e.shards, &w.out, w.out.n
	for i, s := range shards {
		entries := s.log.entries
		before := sort.Search(len(entries), func(j int) bool { return entries[j].place > uint32(2*first) })
		sources[i].entries = entries[before:]
		if before > 0 {
			sources[i].next = entries[before-1].results
		}
		n += int(sources[i].next)
	}
	typ := out.to.typ
	for number := first; number < end; number++ {
		owner := w.dealtTo[number]
		src, from := &sources[owner], &shards[owner].out
		for ; len(src.entries) > 0 && src.entries[0].place <= uint32(2*number+1); src.entries = src.entries[1:] {
			for ; src.next < src.entries[0].results; src.next++ {
				out.index[n] = from.index[src.next]
				typ.Copy(unsafe.Add(out.values, uintptr(n)*typ.Size), unsafe.Add(from.values, uintptr(src.next)*typ.Size))
				n++
			}
		}
	}
}

// gatherOneEach is gatherOf where each event has one result, so that the logs need no reading.
func (w *workers) gatherOneEach(first, end int) {
	out := &w.out
	index, typ := out.index[out.n:], out.to.typ
	values := unsafe.Add(out.values, uintptr(out.n)*typ.Size)
	for _, s := range w.e.shards {
		numbers := s.log.events
		from, _ := slices.BinarySearch(numbers, int32(first))
		for i := from; i < len(numbers) && int(numbers[i]) < end; i++ {
			index[numbers[i]] = s.out.index[i]
			typ.Copy(unsafe.Add(values, uintptr(numbers[i])*typ.Size), unsafe.Add(s.out.values, uintptr(i)*typ.Size))
		}
	}
}
