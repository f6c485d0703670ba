package stage

import (
	"fmt"
	"slices"

	"github.com/braid/braid/event"
)

// Output is where a stage emits. Indexes must not decrease, nor fall below the
// watermark that was passed on after an earlier step; if they do, the run
// fails. The events of a positional output are numbered for you.
type Output[T any] struct {
	stage   *Stage
	out     *outlet[T]
	pending parcel[T]
	usual   int // the size of the last batch, as a guess at the next
	mark    event.Index
	marked  bool
	listed  bool // it is among the stage's unsent outputs
}

// flusher is an Output of any type.
type flusher interface {
	flush(inputs event.Index, when moment)
}

// Out adds an output to s.
func Out[T any](s *Stage) *Output[T] {
	o := &Output[T]{stage: s, out: newOutlet[T](&s.node)}
	s.outs = append(s.outs, o)
	return o
}

// Stream returns the stream of what is emitted. It can be read once
// [Stage.Do] has been called.
func (o *Output[T]) Stream() Stream[T] { return Stream[T]{out: o.out} }

// Info returns what is known of the stream.
func (o *Output[T]) Info() Info { return o.out.info() }

// Read reports whether the stream leads to a sink. It is for a step, on an output that
// must not pass unseen, such as one of failures.
func (o *Output[T]) Read() bool {
	return slices.ContainsFunc(o.out.links, func(l *link) bool { return l.to.wanted })
}

// Emit adds an event. It blocks when a full batch meets a full edge.
func (o *Output[T]) Emit(at event.Index, v T) {
	p := &o.pending
	if p.index == nil || len(p.index.data) == cap(p.index.data) {
		o.makeRoom(1)
	}
	p.index.data, p.values.data = append(p.index.data, at), append(p.values.data, v)
	if len(p.index.data) >= o.out.batch {
		o.stage.flush(midStep)
	}
}

// Reserve returns room for n events, with arbitrary contents. Fill in as many as
// you have, then call [Output.Commit]. It is the fast way to emit.
func (o *Output[T]) Reserve(n int) ([]event.Index, []T) {
	if n == 0 {
		return nil, nil
	}
	o.makeRoom(n)
	p := &o.pending
	at := len(p.index.data)
	return p.index.data[at : at+n], p.values.data[at : at+n]
}

func (o *Output[T]) makeRoom(n int) {
	if o.pending.index == nil {
		o.pending = o.out.fresh(max(n, o.usual))
	}
	if !o.listed {
		o.listed = true
		o.stage.unsent = append(o.stage.unsent, o)
	}
	o.pending.grow(n)
}

// Commit emits the first n events of the room that was last reserved.
func (o *Output[T]) Commit(n int) {
	if n == 0 {
		return
	}
	p := &o.pending
	n += len(p.index.data)
	p.index.data, p.values.data = p.index.data[:n], p.values.data[:n]
	if n >= o.out.batch {
		o.stage.flush(midStep)
	}
}

// SetWatermark replaces the inputs' watermark at the end of this step, or at its
// next [Stage.Sleep]. A stage that holds events back sets a lower one, and a
// stage that moves them later a higher one.
func (o *Output[T]) SetWatermark(mark event.Index) { o.mark, o.marked = mark, true }

// flush sends what is pending, with the watermark that the moment allows.
func (o *Output[T]) flush(inputs event.Index, when moment) {
	mark := o.watermark(inputs, when)
	p := &o.pending
	defer p.release()
	o.listed = false
	if p.index != nil {
		p.Index, p.Values, o.usual = p.index.data, p.values.data, len(p.index.data)
	}
	kind := o.out.info().Kind
	if kind == event.Positional {
		o.out.number(p)
	} else {
		reached := o.out.watermark()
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
	o.stage.noteFull(&o.out.port, o.out.send(p))
}

// watermark returns the one to send: the step's own, if it set one, or the inputs'.
func (o *Output[T]) watermark(inputs event.Index, when moment) event.Index {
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
