package queue

import (
	"slices"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// Timeline gives its events back in index order, and those of one index in the
// order they were pushed. Push and Drop cost O(log n).
type Timeline struct {
	heap   []entry
	values untyped.Slice // each stays in its place while the heap moves
	free   []int         // places
	pushed uint64
}

type entry struct {
	at    event.Index
	turn  uint64
	place int
}

func (e *entry) before(other *entry) bool {
	return e.at < other.at || e.at == other.at && e.turn < other.turn
}

// NewTimeline returns an empty timeline for values of a type.
func NewTimeline(t *untyped.Type) Timeline { return Timeline{values: t.Slice(nil, 0)} }

// Len returns the number of events.
func (t *Timeline) Len() int { return len(t.heap) }

// Due reports whether an event has an index of at most limit.
func (t *Timeline) Due(limit event.Index) bool { return len(t.heap) > 0 && t.heap[0].at <= limit }

// First returns the first event. Its value is good until the next Push or Drop.
func (t *Timeline) First() (event.Index, unsafe.Pointer) {
	return t.heap[0].at, t.values.At(t.heap[0].place)
}

// Push adds an event with a copy of a value.
func (t *Timeline) Push(at event.Index, value unsafe.Pointer) {
	if len(t.free) == 0 {
		t.resize(max(1, 2*t.Len()))
	}
	t.pushed++
	e := entry{at, t.pushed, t.free[len(t.free)-1]}
	t.free = t.free[:len(t.free)-1]
	t.values.Type().Copy(t.values.At(e.place), value)

	t.heap = append(t.heap, e)
	i := len(t.heap) - 1
	for ; i > 0 && e.before(&t.heap[(i-1)/2]); i = (i - 1) / 2 {
		t.heap[i] = t.heap[(i-1)/2]
	}
	t.heap[i] = e
}

// Drop removes the first event.
func (t *Timeline) Drop() {
	h, n := t.heap, len(t.heap)-1
	first, last := h[0], h[n]
	t.values.Range(first.place, first.place+1).Release()
	t.free = append(t.free, first.place)

	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && h[child+1].before(&h[child]) {
			child++
		}
		if !h[child].before(&last) {
			break
		}
		h[i], i = h[child], child
	}
	h[i], t.heap = last, h[:n]
	if size := t.values.Len(); size > keep && n < size/8 {
		t.resize(size / 2)
	}
}

// resize moves the values to the first places of new room.
func (t *Timeline) resize(size int) {
	values := t.values.Type().Make(size)
	t.heap = append(make([]entry, 0, size), t.heap...)
	for i := range t.heap {
		values.Type().Copy(values.At(i), t.values.At(t.heap[i].place))
		t.heap[i].place = i
	}
	t.values, t.free = values, make([]int, 0, size)
	for place := size - 1; place >= t.Len(); place-- {
		t.free = append(t.free, place)
	}
}

// sort puts the heap in order. It is a heap still, and the next call finds it nearly sorted.
func (t *Timeline) sort() {
	slices.SortFunc(t.heap, func(a, b entry) int {
		if a.before(&b) {
			return -1
		}
		return 1
	})
}
