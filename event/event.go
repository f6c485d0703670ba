package event

import "iter"

// Event is a value at an index.
type Event[T any] struct {
	Index Index
	Value T
}

// Batch is a run of events, stored as two columns of equal length. It may be
// empty and carry only a watermark.
type Batch[T any] struct {
	Index  []Index
	Values []T
	// Watermark promises that no later event has an index below it.
	Watermark Index
}

// Len returns the number of events.
func (b Batch[T]) Len() int { return len(b.Values) }

// At returns event i.
func (b Batch[T]) At(i int) Event[T] { return Event[T]{b.Index[i], b.Values[i]} }

// All iterates over the events in order.
func (b Batch[T]) All() iter.Seq[Event[T]] {
	return func(yield func(Event[T]) bool) {
		for i, v := range b.Values {
			if !yield(Event[T]{b.Index[i], v}) {
				return
			}
		}
	}
}

// Cut returns the first n events and the rest, without copying. The head's
// watermark is the index at which the rest begins.
func (b Batch[T]) Cut(n int) (head, rest Batch[T]) {
	head = Batch[T]{b.Index[:n:n], b.Values[:n:n], b.Watermark}
	if n < len(b.Index) {
		head.Watermark = b.Index[n]
	}
	return head, Batch[T]{b.Index[n:], b.Values[n:], b.Watermark}
}
