package untyped

import (
	"slices"
	"unsafe"

	"github.com/braid/braid/event"
)

// Batch is an [event.Batch] without its type.
type Batch struct {
	Index     []event.Index
	Values    Slice
	Watermark event.Index
}

// BatchOf returns b without its type, which t is.
func BatchOf[T any](t *Type, b event.Batch[T]) Batch {
	return Batch{b.Index, Slice{t, unsafe.Pointer(unsafe.SliceData(b.Values)), len(b.Values)}, b.Watermark}
}

// Events is the inverse of [BatchOf].
func Events[T any](b Batch) event.Batch[T] {
	return event.Batch[T]{Index: b.Index, Values: unsafe.Slice((*T)(b.Values.first), b.Values.n), Watermark: b.Watermark}
}

// Len returns the number of events.
func (b *Batch) Len() int { return b.Values.n }

// Cut is [event.Batch.Cut].
func (b *Batch) Cut(n int) (head, rest Batch) {
	head = Batch{b.Index[:n:n], b.Values.Range(0, n), b.Watermark}
	if n < len(b.Index) {
		head.Watermark = b.Index[n]
	}
	return head, Batch{b.Index[n:], b.Values.Range(n, b.Len()), b.Watermark}
}

// Buffer is a list of events that grows at its end.
type Buffer struct {
	Index []event.Index
	room  Slice
}

// NewBuffer returns an empty buffer for values of a type.
func NewBuffer(t *Type) Buffer { return Buffer{room: Slice{typ: t}} }

// Len returns the number of events.
func (b *Buffer) Len() int { return len(b.Index) }

// Cap returns how many it has room for.
func (b *Buffer) Cap() int { return b.room.n }

// Batch returns the events, with no watermark. They are good until the buffer changes.
func (b *Buffer) Batch() Batch { return Batch{Index: b.Index, Values: b.room.Range(0, b.Len())} }

// Push adds an event with a copy of a value.
func (b *Buffer) Push(at event.Index, value unsafe.Pointer) {
	b.reserve(1)
	b.room.typ.copyOne(b.room.At(b.Len()), value)
	b.Index = append(b.Index, at)
}

// Spare returns the room behind the last value, which holds an arbitrary one. A value that
// is made there becomes an event by [Buffer.Keep]. Reset leaves the room as it is.
func (b *Buffer) Spare() unsafe.Pointer {
	if b.Len() == b.room.n {
		b.reserve(1)
	}
	return b.room.At(b.Len())
}

// Keep adds an event with the value that is at [Buffer.Spare].
func (b *Buffer) Keep(at event.Index) { b.Index = append(b.Index, at) }

// Extend adds copies of events.
func (b *Buffer) Extend(events Batch) {
	b.reserve(events.Len())
	b.room.Range(b.Len(), b.room.n).CopyFrom(events.Values)
	b.Index = append(b.Index, events.Index...)
}

// Reset empties the buffer, and keeps its room.
func (b *Buffer) Reset() {
	b.room.Range(0, b.Len()).Release()
	b.Index = b.Index[:0]
}

func (b *Buffer) reserve(n int) {
	if n > b.room.n-b.Len() {
		larger := b.room.typ.Make(max(b.Len()+n, 2*b.room.n))
		larger.CopyFrom(b.room.Range(0, b.Len()))
		b.room, b.Index = larger, slices.Grow(b.Index, larger.n-b.Len())
	}
}
