package stage

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/braid/braid/event"
)

// LatePolicy says what becomes of a late event. The zero value fails the run.
type LatePolicy struct {
	tolerate, keep bool
	callback       any
}

// DropLate returns the policy that drops late events and counts them.
func DropLate() LatePolicy { return LatePolicy{tolerate: true} }

// OnLate returns the policy that counts late events and gives them to f, on
// the goroutine that emitted them.
func OnLate[T any](f func(event.Event[T])) LatePolicy {
	return LatePolicy{tolerate: true, callback: f}
}

// KeepLate returns the policy that counts late events and keeps them, stamped at
// the watermark.
func KeepLate() LatePolicy { return LatePolicy{tolerate: true, keep: true} }

// LateEvents returns the late events of a source as a stream of their own, which
// ends with the source. Each holds its own index, and is stamped at the watermark
// that it missed. Late events then never fail the run.
func LateEvents[T any](source Stream[T]) Stream[event.Event[T]] {
	if source.out == nil || source.out.node.p == nil {
		return Stream[event.Event[T]]{}
	}
	n := source.out.node
	e, isSource := n.emitter.(*Emitter[T])
	n.p.mu.Lock()
	started := n.p.started
	n.p.mu.Unlock()
	if !isSource || started {
		n.p.misuse(n.wrap(errors.New("stage.LateEvents needs the stream of a source, before Run has started")))
		return Stream[event.Event[T]]{}
	}
	if out, ok := e.late.outlet.(*outlet[event.Event[T]]); ok {
		return Stream[event.Event[T]]{out: out}
	}
	out := newOutlet[event.Event[T]](n)
	out.known.Store(&knowledge{e.config.lateInfo(), e.settled})
	e.config.Late.tolerate = true
	e.late.outlet, e.late.port = out, &out.port
	e.late.send = func(b event.Batch[event.Event[T]]) bool {
		return out.send(&parcel[event.Event[T]]{Batch: b, private: true})
	}
	return Stream[event.Event[T]]{out: out}
}

// lateness is where a source's late events go.
type lateness[T any] struct {
	callback func(event.Event[T])

	// These are set by LateEvents.
	outlet any
	port   *port
	send   func(event.Batch[event.Event[T]]) (full bool)
}

func (c *SourceConfig) lateInfo() Info { return Info{Kind: c.Kind, Columns: c.Columns} }

func (e *Emitter[T]) setLate() error {
	f := e.config.Late.callback
	if f == nil {
		return nil
	}
	callback, ok := f.(func(event.Event[T]))
	if !ok {
		return fmt.Errorf("the function for late events is a %T, but the source's values are %v", f, reflect.TypeFor[T]())
	}
	if callback == nil {
		return errors.New("the function for late events is nil")
	}
	e.late.callback = callback
	return nil
}

// sendLate puts an event on the late stream, if there is one, and reports whether
// the producer must now wait for room. The caller holds e.mu.
func (e *Emitter[T]) sendLate(at event.Index, v T) (full bool) {
	sheds := e.config.DropOldest > 0
	if e.late.port == nil {
		return false
	}
	if sheds && e.jammed {
		e.node.dropped.Add(1)
		return false
	}
	full = e.late.send(event.Batch[event.Event[T]]{
		Index: []event.Index{e.mark}, Values: []event.Event[T]{{Index: at, Value: v}}, Watermark: e.mark,
	})
	if full && sheds {
		e.jammed = true
		e.callPump()
	}
	return full && !sheds
}

// advanceLate passes the watermark on to the late stream. The caller holds e.mu.
func (e *Emitter[T]) advanceLate() {
	if e.late.port != nil && e.config.Kind != event.Positional {
		e.late.send(event.Batch[event.Event[T]]{Watermark: e.mark})
	}
}
