package stage

import (
	"errors"
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/base/untyped"
)

// cursor is an [Input] without its type: the reader's end of an edge.
type cursor struct {
	*edge
	stage     *Stage
	held      parcel        // the last one that was received
	index     []event.Index // of the events in hand, which are its last
	mark      event.Index   // as far as the edge has been read
	ending    ending        // likewise
	waitsTurn bool
	reopened  bool // it had ended in an earlier run
	atFloor   bool // mark was raised when it was reopened, and its writer has not come that far
	unchecked bool // the stage began before this input knew its kind
}

func (s *Stage) addInput(from *handle, typ *untyped.Type) *cursor {
	c := &cursor{edge: newEdge(from, typ, &s.node), stage: s, mark: nothing}
	c.cursor = c
	if s.phase() != wiring {
		s.refuse(errors.New("it was given an input after Stage.Do"))
	} else if p := c.from.node.p; p != nil && len(s.ins) == 0 {
		p.expect(&s.node)
	}
	s.ins = append(s.ins, c)
	return c
}

func (c *cursor) info() Info { return c.from.info() }

func (c *cursor) inHand() untyped.Batch {
	return untyped.Batch{Index: c.index, Values: c.held.Values.Range(c.held.Len()-len(c.index), c.held.Len()), Watermark: c.promised()}
}

func (c *cursor) peek() untyped.Batch {
	if c.waitsTurn {
		return untyped.Batch{Watermark: nothing}
	}
	return c.inHand()
}

func (c *cursor) skip(n int) {
	if n > len(c.index) {
		panic(fmt.Sprintf("Skip(%d) on input %d, which has %d events in hand", n, c.input, len(c.index)))
	}
	if n > 0 {
		c.index = c.index[n:]
		c.stage.took = true
		c.rerank()
	}
}

func (c *cursor) take() untyped.Batch {
	b, limit := c.peek(), c.stage.marks.lowest()
	if c.input <= limit.input {
		b, _ = b.Cut(offset.Through(b.Index, limit.at))
	} else {
		b, _ = b.Cut(offset.Below(b.Index, limit.at))
	}
	c.skip(b.Len())
	return b
}

func (c *cursor) done() bool { return c.ending == ended && !c.waitsTurn }

func (c *cursor) watermark() event.Index {
	switch {
	case len(c.index) > 0:
		return c.index[0]
	case c.done():
		return math.MaxInt64
	}
	return c.promised()
}

// promised returns the watermark that the stage may pass on for the input. That of a
// reopened input is the join's floor, which is one more than any input has reached.
func (c *cursor) promised() event.Index {
	if c.atFloor {
		return c.mark - 1
	}
	return c.mark
}

func (c *cursor) passed(at event.Index) bool { return c.done() || at < c.watermark() }

// hungry reports whether the stage needs more of this input to go on with it.
func (c *cursor) hungry() bool { return len(c.index) == 0 && c.ending != ended && !c.waitsTurn }

// read waits for the input's next batch or its end. Nothing may be in hand. It
// may also return with neither, if the stage was woken. The stage is between two
// steps, so a cut can pass it here.
func (c *cursor) read() error {
	c.held.release()
	c.stage.pause()
	next, how, err := c.receive()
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
	if next.marker != 0 {
		c.stage.reached.Store(max(c.stage.reached.Load(), next.marker))
	}
	c.held, c.index, c.ending, c.stage.pauses = next, next.Index, how, 0
	if how == flowing {
		c.atFloor = c.atFloor && next.Watermark < c.mark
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

// rerank brings the stage's view of the input up to date.
func (c *cursor) rerank() {
	if c.waitsTurn {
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
	s.final = max(s.final, c.promised())
	if c.input+1 < len(s.ins) && s.ins[c.input+1].waitsTurn {
		next := s.ins[c.input+1]
		next.waitsTurn = false
		next.need(0)
		if next.turn != nil {
			close(next.turn)
		}
		next.rerank()
	}
}
