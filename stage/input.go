package stage

import (
	"errors"
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
)

// Input is a stage's view of one input: the events in hand, and what is known
// of those to come. The batches it returns are good until the step returns.
type Input[T any] struct {
	c    cursor
	edge *edge[T]
	held parcel[T]
}

// In adds an input to s. Inputs are numbered from 0.
func In[T any](s *Stage, from Stream[T]) *Input[T] {
	in := &Input[T]{edge: newEdge(from, &s.node)}
	if s.wired {
		s.refuse(errors.New("it was given an input after Stage.Do"))
	} else if p := in.edge.from.node.p; p != nil && len(s.ins) == 0 {
		p.expect(&s.node)
	}
	in.c = cursor{link: &in.edge.link, stage: s, mark: nothing, read: in.read}
	in.edge.cargo = in
	s.ins = append(s.ins, &in.c)
	return in
}

// Info returns what is known of the stream.
func (in *Input[T]) Info() Info { return in.c.from.info() }

// Peek returns all events in hand, and leaves them there.
func (in *Input[T]) Peek() event.Batch[T] {
	if in.c.parked {
		return event.Batch[T]{Watermark: nothing}
	}
	return event.Batch[T]{Index: in.c.index, Values: in.held.Values[in.held.Len()-len(in.c.index):], Watermark: in.c.mark}
}

// Skip removes the first n events in hand. It panics if there are fewer.
func (in *Input[T]) Skip(n int) {
	if n > len(in.c.index) {
		panic(fmt.Sprintf("Skip(%d) on input %d, which has %d events in hand", n, in.c.input, len(in.c.index)))
	}
	if n > 0 {
		in.c.index = in.c.index[n:]
		in.c.stage.took = true
		in.c.rerank()
	}
}

// Take removes and returns the events in hand that come before everything the
// other inputs have yet to deliver; ties go to the lower input. Merging what
// one step takes from all inputs therefore continues the merged order.
func (in *Input[T]) Take() event.Batch[T] {
	b, limit := in.Peek(), in.c.stage.marks.lowest()
	if in.c.input <= limit.input {
		b, _ = b.Cut(offset.Through(b.Index, limit.at))
	} else {
		b, _ = b.Cut(offset.Below(b.Index, limit.at))
	}
	in.Skip(b.Len())
	return b
}

// Done reports whether the input has ended and all its events have been taken.
func (in *Input[T]) Done() bool { return in.c.Done() }

// Watermark returns the lowest index that an event not yet taken can have, or
// the highest index there is once the input is done.
func (in *Input[T]) Watermark() event.Index {
	switch c := &in.c; {
	case len(c.index) > 0:
		return c.index[0]
	case c.Done():
		return math.MaxInt64
	default:
		return c.mark
	}
}

// Passed reports whether every event at or before an index has been taken, and
// none can follow.
func (in *Input[T]) Passed(at event.Index) bool { return in.Done() || at < in.Watermark() }

// read waits for the input's next batch or its end. Nothing may be in hand. It
// may also return with neither, if the stage was woken. The stage is between two
// steps, so a checkpoint can be taken here.
func (in *Input[T]) read() error {
	c := &in.c
	in.held.release()
	c.stage.pause()
	next, how, err := in.edge.receive()
	if errors.Is(err, errWoken) {
		return nil
	}
	if err != nil {
		return err
	}
	if next.Len() > 0 {
		if err := c.checkArrival(next.Index[0]); err != nil {
			return err
		}
	}
	in.held, c.index, c.ending = next, next.Index, how
	if how == flowing {
		c.mark = max(c.mark, next.Watermark)
	} else {
		c.stage.noteEnd()
	}
	c.rerank()
	return nil
}

// checkArrival checks what could not be checked before a batch came.
func (c *cursor) checkArrival(first event.Index) error {
	if kind := c.from.info().Kind; first < c.mark && kind != event.Positional {
		return fmt.Errorf("the checkpoint has input %d at %s, but it goes on from %s: it had ended and the stage went on without it, or "+
			"a stage before it has changed or has no name, and so began afresh: %s", c.input, kind.Format(c.mark), kind.Format(first), startAfresh)
	}
	if !c.unchecked {
		return nil
	}
	c.unchecked = false
	return c.checkTurn()
}

// cursor is the part of an Input that does not depend on its type.
type cursor struct {
	*link
	stage     *Stage
	read      func() error
	index     []event.Index // of the events in hand
	mark      event.Index   // as far as it has been read
	ending    ending        // likewise
	parked    bool          // it awaits its turn
	reopened  bool          // it had ended in an earlier run
	unchecked bool          // the stage began before this input knew its kind
}

func (c *cursor) Done() bool { return c.ending == ended && !c.parked }

// hungry reports whether the stage needs more of this input to go on with it.
func (c *cursor) hungry() bool { return len(c.index) == 0 && c.ending != ended && !c.parked }

// rerank brings the stage's view of the input up to date.
func (c *cursor) rerank() {
	if c.parked {
		return
	}
	s, head, mark := c.stage, last, last
	if len(c.index) > 0 {
		head = rank{c.index[0], c.input}
	}
	if c.ending != ended {
		mark = rank{c.mark, c.input}
	}
	s.heads.set(c.input, head)
	s.marks.set(c.input, mark)
	if c.ending != ended {
		return
	}
	s.final = max(s.final, c.mark)
	if c.input+1 < len(s.ins) && s.ins[c.input+1].parked {
		next := s.ins[c.input+1]
		next.parked = false
		next.need(0)
		if s.turns != nil {
			close(s.turns[next.input])
		}
		next.rerank()
	}
}
