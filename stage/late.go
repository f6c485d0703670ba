package stage

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// LatePolicy says what becomes of a late event. The zero value fails the run.
type LatePolicy struct {
	tolerate, keep bool
	// These are of OnLate.
	callback any
	values   reflect.Type
	untyped  *func(at event.Index, v unsafe.Pointer) // behind a pointer, since == on a func would not compile
}

// DropLate returns the policy that drops late events and counts them.
func DropLate() LatePolicy { return LatePolicy{tolerate: true} }

// OnLate returns the policy that counts late events and gives them to f, on
// the goroutine that emitted them.
func OnLate[T any](f func(event.Event[T])) LatePolicy {
	return LatePolicy{tolerate: true, callback: f, values: reflect.TypeFor[T](), untyped: new(func(at event.Index, v unsafe.Pointer) {
		f(event.Event[T]{Index: at, Value: *(*T)(v)})
	})}
}

// KeepLate returns the policy that counts late events and keeps them, stamped at
// the watermark.
func KeepLate() LatePolicy { return LatePolicy{tolerate: true, keep: true} }

// LateEvents returns the late events of a source as a stream of their own, which
// ends with the source. Each holds its own index, and is stamped at the watermark
// that it missed. Late events then never fail the run.
func LateEvents[T any](source Stream[T]) Stream[event.Event[T]] {
	return Stream[event.Event[T]]{h: lateEvents(source.h, untyped.TypeOf[event.Event[T]]())}
}

func lateEvents(source *handle, typ *untyped.Type) *handle {
	n := source.node()
	if n == nil {
		return nil
	}
	n.p.mu.Lock()
	started := n.p.started
	n.p.mu.Unlock()
	e := n.source
	if e == nil || source.port != e.out || started {
		n.p.misuse(n.wrap(errors.New("stage.LateEvents needs the stream of a source, before Run has started")))
		return nil
	}
	if e.late.port == nil {
		e.late.port = newPort(n, typ)
		e.late.port.known.Store(&knowledge{e.config.lateInfo(), e.settled})
		e.config.Late.tolerate = true
	}
	return &e.late.port.handle
}

// lateness is where a source's late events go.
type lateness struct {
	callback func(at event.Index, v unsafe.Pointer) // of OnLate
	port     *port                                  // of LateEvents
}

func (c *SourceConfig) lateInfo() Info { return Info{Kind: c.Kind, Columns: c.Columns} }

// setLate takes the function of OnLate.
func (e *emitter) setLate() error {
	policy, values := e.config.Late, e.out.typ.Reflect
	switch {
	case policy.callback == nil:
		return nil
	case policy.values != values:
		return fmt.Errorf("the function for late events is a %T, but the source's values are %v", policy.callback, values)
	case reflect.ValueOf(policy.callback).IsNil():
		return errors.New("the function for late events is nil")
	}
	e.late.callback = *policy.untyped
	return nil
}

// sendLate puts an event on the late stream, if there is one, and reports whether
// the producer must now wait for room. The caller holds e.mu.
func (e *emitter) sendLate(at event.Index, v unsafe.Pointer) (full bool) {
	sheds := e.config.DropOldest > 0
	if e.late.port == nil {
		return false
	}
	if sheds && e.jammed {
		e.dropped.Add(1)
		return false
	}
	late := e.late.port.fresh(1)
	defer late.release()
	late.fill(1)
	late.Index[0], late.Watermark = e.mark, e.mark
	own := reflect.NewAt(e.late.port.typ.Reflect, late.Values.At(0)).Elem() // an event.Event
	own.FieldByName("Index").SetInt(int64(at))
	e.out.typ.Copy(own.FieldByName("Value").Addr().UnsafePointer(), v)
	full = e.late.port.send(&late)
	if full && sheds {
		e.jammed = true
		e.callPump()
	}
	return full && !sheds
}

// advanceLate passes the watermark on to the late stream. The caller holds e.mu.
func (e *emitter) advanceLate() {
	if e.late.port != nil && e.config.Kind != event.Positional {
		e.late.port.send(new(watermarkOnly(e.mark)))
	}
}
