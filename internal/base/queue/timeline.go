package queue

import "github.com/braid/braid/event"

// Timeline gives its items back in index order, and those of one index in the
// order they were pushed. Push and Pop cost O(log n). The zero value is empty.
type Timeline[T any] struct {
	heap   []entry[T]
	pushed uint64
}

type entry[T any] struct {
	at    event.Index
	turn  uint64
	value T
}

func (e *entry[T]) before(other *entry[T]) bool {
	return e.at < other.at || e.at == other.at && e.turn < other.turn
}

// Len returns the number of items.
func (t *Timeline[T]) Len() int { return len(t.heap) }

// Due reports whether an item has an index of at most limit.
func (t *Timeline[T]) Due(limit event.Index) bool { return len(t.heap) > 0 && t.heap[0].at <= limit }

// Push adds v at an index.
func (t *Timeline[T]) Push(at event.Index, v T) {
	t.pushed++
	e := entry[T]{at, t.pushed, v}
	t.heap = append(t.heap, e)
	i := len(t.heap) - 1
	for ; i > 0 && e.before(&t.heap[(i-1)/2]); i = (i - 1) / 2 {
		t.heap[i] = t.heap[(i-1)/2]
	}
	t.heap[i] = e
}

// Pop removes and returns the first item.
func (t *Timeline[T]) Pop() (event.Index, T) {
	h, n := t.heap, len(t.heap)-1
	first, last := h[0], h[n]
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
	h[i] = last
	clear(h[n:])
	if t.heap = h[:n]; cap(h) > keep && n < cap(h)/8 {
		t.heap = append(make([]entry[T], 0, cap(h)/2), t.heap...)
	}
	return first.at, first.value
}
