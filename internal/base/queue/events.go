package queue

import (
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// Events is a first-in, first-out queue of events of one type.
type Events struct {
	index   []event.Index // a ring, whose length is zero or a power of two
	values  untyped.Slice // likewise
	head, n int
}

// NewEvents returns an empty queue for values of a type.
func NewEvents(t *untyped.Type) Events { return Events{values: t.Slice(nil, 0)} }

// Len returns the number of events.
func (q *Events) Len() int { return q.n }

// Type returns the type of the values.
func (q *Events) Type() *untyped.Type { return q.values.Type() }

func (q *Events) place(i int) int { return (q.head + i) & (len(q.index) - 1) }

// Index returns the index of event i, counting from the oldest.
func (q *Events) Index(i int) event.Index { return q.index[q.place(i)] }

// Value returns the value of event i. It is good until the next Push or Drop.
func (q *Events) Value(i int) unsafe.Pointer { return q.values.At(q.place(i)) }

// Push adds an event with a copy of a value.
func (q *Events) Push(at event.Index, value unsafe.Pointer) {
	if q.n == len(q.index) {
		q.resize(max(1, 2*q.n))
	}
	q.index[q.place(q.n)] = at
	q.Type().Copy(q.Value(q.n), value)
	q.n++
}

// Drop removes the oldest event.
func (q *Events) Drop() {
	q.Type().Slice(q.Value(0), 1).Release()
	q.head++
	q.n--
	if len(q.index) > keep && q.n < len(q.index)/8 {
		q.resize(len(q.index) / 2)
	}
}

func (q *Events) resize(size int) {
	index, values := make([]event.Index, size), q.Type().Make(size)
	for done := 0; done < q.n; { // in two runs, if it wraps around
		from := q.place(done)
		to := min(from+q.n-done, len(q.index))
		copy(index[done:], q.index[from:to])
		values.Range(done, size).CopyFrom(q.values.Range(from, to))
		done += to - from
	}
	q.index, q.values, q.head = index, values, 0
}
