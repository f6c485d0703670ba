package source

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/stage"
)

// emitter is a [stage.Emitter] without its type, so that a source's loop is compiled once.
type emitter struct {
	controls
	typ *untyped.Type
	// send is EmitBatch, or Lend if lend is set.
	send func(index []event.Index, values untyped.Slice, lend bool) error
}

// controls is the methods of a [stage.Emitter] that do not depend on its type.
type controls interface {
	BatchSize() int
	CaughtUp(is bool)
	CountDropped(n int)
	Describe(kind event.Kind, columns []string) error
	Joined() bool
	Progress(read, total int64)
}

func emitterOf[T any](e *stage.Emitter[T]) emitter {
	return emitter{e, untyped.TypeOf[T](), func(index []event.Index, values untyped.Slice, lend bool) error {
		if lend {
			return e.Lend(index, untyped.Values[T](values))
		}
		return e.EmitBatch(index, untyped.Values[T](values))
	}}
}

func (e emitter) emitBatch(index []event.Index, values untyped.Slice) error {
	return e.send(index, values, false)
}

func (e emitter) lend(index []event.Index, values untyped.Slice) error {
	return e.send(index, values, true)
}
