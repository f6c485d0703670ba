package stage

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// outbox is an [Output] without its type: the events that a stage has emitted on a port,
// until they are sent.
type outbox struct {
	stage   *Stage
	port    *port
	pending parcel
	n       int            // events in it
	index   []event.Index  // all its room
	values  unsafe.Pointer // likewise
	usual   int            // the size of the last batch, as a guess at the next
	mark    event.Index
	marked  bool
}

func (s *Stage) addOutput(typ *untyped.Type) *outbox {
	o := &outbox{stage: s, port: newPort(&s.node, typ)}
	s.outs = append(s.outs, o)
	return o
}

func (o *outbox) isRead() bool {
	return slices.ContainsFunc(o.port.edges, func(e *edge) bool { return e.to.role == feedsSink })
}

// makeRoom makes room for n more events.
func (o *outbox) makeRoom(n int) {
	p := &o.pending
	if p.index == nil {
		*p = o.port.fresh(max(n, o.usual))
		o.stage.unsent = append(o.stage.unsent, o)
	}
	p.grow(o.n, n)
	o.index, o.values = p.index.indexes(), p.values.room.At(0)
}

func (o *outbox) reserve(n int) ([]event.Index, unsafe.Pointer) {
	if n == 0 {
		return nil, nil
	}
	o.makeRoom(n)
	return o.index[o.n : o.n+n], o.pending.values.room.At(o.n)
}

func (o *outbox) commit(n int) {
	if n == 0 {
		return
	}
	o.n += len(o.index[o.n : o.n+n]) // which panics if there was not that much room
	if o.n >= o.port.batch {
		o.stage.flush(midStep)
	}
}

// emitAll emits copies of events, a batch at a time.
func (o *outbox) emitAll(events untyped.Batch) {
	for events.Len() > 0 {
		var some untyped.Batch
		some, events = events.Cut(min(events.Len(), max(o.port.batch-o.n, 1)))
		index, values := o.reserve(some.Len())
		o.port.typ.Slice(values, len(index)).CopyFrom(some.Values)
		o.commit(copy(index, some.Index))
	}
}

// flush sends what is pending, with the watermark that the moment allows.
func (o *outbox) flush(inputs event.Index, when moment) {
	mark := o.watermark(inputs, when)
	p := &o.pending
	defer p.release()
	if p.index != nil {
		p.fill(o.n)
		o.usual, o.n, o.index, o.values = o.n, 0, nil, nil
	}
	kind := o.port.info().Kind
	if kind == event.Positional {
		o.port.number(p)
	} else {
		reached := o.port.watermark()
		n := inOrder(p.Index, reached)
		if n < len(p.Index) {
			o.stage.fail(emittedBehind(kind, p.Index[:n+1], reached))
			return
		}
		if n > 0 {
			reached = p.Index[n-1]
		}
		p.Watermark = max(mark, reached)
	}
	o.stage.noteFull(o.port, o.port.send(p))
}

// watermark returns the one to send: the step's own, if it set one, or the inputs'.
func (o *outbox) watermark(inputs event.Index, when moment) event.Index {
	if !o.marked || when == midStep {
		return inputs
	}
	o.marked = false
	// Until the inputs have promised something, their watermark is only the lowest
	// index there is. What the step added to that is no promise either.
	if when == stepped && inputs == nothing {
		return nothing
	}
	return o.mark
}

// emittedBehind describes the last of the indexes, which is out of order.
func emittedBehind(kind event.Kind, index []event.Index, sent event.Index) error {
	at := kind.Format(index[len(index)-1])
	if len(index) > 1 {
		return fmt.Errorf("it emitted index %s after it had reached %s", at, kind.Format(index[len(index)-2]))
	}
	return fmt.Errorf("it emitted index %s after it had reached %s: indexes must not decrease, and a stage "+
		"that holds events back must hold its watermark back too, with Output.SetWatermark", at, kind.Format(sent))
}

// inOrder returns how many indexes go by before one falls below from or below
// the one before it.
func inOrder(index []event.Index, from event.Index) int {
	i := 0
	for rest := index; len(rest) >= 4; rest, i = rest[4:], i+4 {
		if rest[0] < from || rest[1] < rest[0] || rest[2] < rest[1] || rest[3] < rest[2] {
			break
		}
		from = rest[3]
	}
	for ; i < len(index) && index[i] >= from; i++ {
		from = index[i]
	}
	return i
}
