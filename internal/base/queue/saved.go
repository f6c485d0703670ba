package queue

import (
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// Both queues are saved as their items in the order in which they would leave,
// so the format knows nothing of rings and heaps.

// SaveState implements [codec.Custom].
func (q *FIFO[T]) SaveState(e *codec.Encoder) {
	e.Len(q.n)
	for i := range q.n {
		codec.Put(e, q.At(i))
	}
}

// LoadState implements [codec.Custom].
func (q *FIFO[T]) LoadState(d *codec.Decoder) {
	*q = FIFO[T]{}
	var zero T
	for n := d.Len(); n > 0 && d.Err() == nil; n-- {
		q.Push(zero)
		codec.Get(d, q.At(q.n-1))
	}
}

// CheckState implements [codec.Checker].
func (q *FIFO[T]) CheckState() error { return codec.Check[T]() }

// SaveState implements [codec.Custom].
func (t *Timeline[T]) SaveState(e *codec.Encoder) {
	// A sorted heap is a heap still, and the next save finds it nearly sorted.
	slices.SortFunc(t.heap, func(a, b entry[T]) int {
		if a.before(&b) {
			return -1
		}
		return 1
	})
	e.Len(len(t.heap))
	for i := range t.heap {
		codec.Put(e, &t.heap[i].at)
		codec.Put(e, &t.heap[i].value)
	}
}

// LoadState implements [codec.Custom].
func (t *Timeline[T]) LoadState(d *codec.Decoder) {
	*t = Timeline[T]{}
	for n := d.Len(); n > 0 && d.Err() == nil; n-- {
		var item event.Event[T]
		codec.Get(d, &item.Index)
		codec.Get(d, &item.Value)
		t.Push(item.Index, item.Value)
	}
}

// CheckState implements [codec.Checker].
func (t *Timeline[T]) CheckState() error { return codec.Check[T]() }
