// Package queue holds queues whose memory follows what is in them.
package queue

// keep is the room, in items, below which a queue does not shrink.
const keep = 1024

// FIFO is a first-in, first-out queue. The zero value is empty.
type FIFO[T any] struct {
	ring    []T // its length is zero or a power of two
	head, n int
}

// Len returns the number of items.
func (q *FIFO[T]) Len() int { return q.n }

// At returns item i, counting from the oldest. The pointer is good until the
// next Push or Pop.
func (q *FIFO[T]) At(i int) *T { return &q.ring[(q.head+i)&(len(q.ring)-1)] }

// Push adds v as the newest item.
func (q *FIFO[T]) Push(v T) {
	if q.n == len(q.ring) {
		q.resize(max(1, 2*q.n))
	}
	*q.At(q.n) = v
	q.n++
}

// Pop removes and returns the oldest item.
func (q *FIFO[T]) Pop() T {
	var v T
	v, *q.At(0) = *q.At(0), v
	q.head++
	q.n--
	if len(q.ring) > keep && q.n < len(q.ring)/8 {
		q.resize(len(q.ring) / 2)
	}
	return v
}

func (q *FIFO[T]) resize(size int) {
	ring := make([]T, size)
	for i := range q.n {
		ring[i] = *q.At(i)
	}
	q.ring, q.head = ring, 0
}
