package queue

import (
	"reflect"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// A queue is saved as its events in the order in which they would leave, so the format
// knows nothing of rings and heaps.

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

// savedEvent returns an [event.Event] of the queue's values.
func (q *Events) savedEvent() reflect.Value {
	return reflect.New(reflect.StructOf([]reflect.StructField{
		{Name: "Index", Type: reflect.TypeFor[event.Index]()},
		{Name: "Value", Type: q.Type().Reflect},
	})).Elem()
}

// SaveState implements [codec.Custom].
func (q *Events) SaveState(e *codec.Encoder) {
	e.Len(q.n)
	saved := q.savedEvent()
	value := saved.Field(1).Addr().UnsafePointer()
	for i := range q.n {
		saved.Field(0).SetInt(int64(q.Index(i)))
		q.Type().Copy(value, q.Value(i))
		codec.Put(e, saved.Addr().Interface())
	}
}

// LoadState implements [codec.Custom].
func (q *Events) LoadState(d *codec.Decoder) {
	*q = NewEvents(q.Type())
	saved := q.savedEvent()
	for n := d.Len(); n > 0 && d.Err() == nil; n-- {
		saved.SetZero()
		codec.Get(d, saved.Addr().Interface())
		q.Push(event.Index(saved.Field(0).Int()), saved.Field(1).Addr().UnsafePointer())
	}
}

// CheckState implements [codec.Checker].
func (q *Events) CheckState() error { return codec.CheckType(q.Type().Reflect) }

// SaveState implements [codec.Custom].
func (t *Timeline) SaveState(e *codec.Encoder) {
	t.sort()
	e.Len(len(t.heap))
	for i := range t.heap {
		codec.Put(e, &t.heap[i].at)
		e.PutAt(t.values.Type().Reflect, t.values.At(t.heap[i].place))
	}
}

// LoadState implements [codec.Custom].
func (t *Timeline) LoadState(d *codec.Decoder) {
	typ := t.values.Type()
	*t = NewTimeline(typ)
	value := typ.Make(1).At(0)
	for n := d.Len(); n > 0 && d.Err() == nil; n-- {
		var at event.Index
		typ.Zero(value)
		codec.Get(d, &at)
		d.GetAt(typ.Reflect, value)
		t.Push(at, value)
	}
}

// CheckState implements [codec.Checker].
func (t *Timeline) CheckState() error { return codec.CheckType(t.values.Type().Reflect) }
