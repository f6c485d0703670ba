package operators

import (
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
)

// lockstep pairs row i of each input of a stage with row i of the others.
type lockstep struct {
	stage *stage.Stage
	lanes []lane
	rows  int // paired so far
}

// lane is an input of any type.
type lane struct {
	reader
	inHand func() []event.Index
	mark   func() event.Index // of what is not yet in hand
}

type reader interface {
	Info() stage.Info
	Skip(n int)
	Done() bool
	Passed(at event.Index) bool
}

// inLockstep adds an input to l's stage.
func inLockstep[T any](l *lockstep, from stage.Stream[T]) *stage.Input[T] {
	in := stage.In(l.stage, from)
	l.lanes = append(l.lanes, laneOf(in))
	return in
}

func laneOf[T any](in *stage.Input[T]) lane {
	return lane{in, func() []event.Index { return in.Peek().Index }, func() event.Index { return in.Peek().Watermark }}
}

func laneFrom(in *keyed.Lane) lane {
	return lane{in, func() []event.Index { return in.Peek().Index }, func() event.Index { return in.Peek().Watermark }}
}

// take removes the rows that every input has in hand and returns their indexes.
// Peek at the values first. It may return rows along with an error.
func (l *lockstep) take() ([]event.Index, error) {
	n := math.MaxInt
	for _, in := range l.lanes {
		n = min(n, len(in.inHand()))
	}
	index := l.lanes[0].inHand()[:n]
	for _, in := range l.lanes[1:] {
		index = index[:agreeing(index, in.inHand())]
	}
	for _, in := range l.lanes {
		in.Skip(len(index))
	}
	l.rows += len(index)
	return index, l.check()
}

// agreeing returns the length of the prefix that a shares with b, which is no
// shorter.
func agreeing(a, b []event.Index) int {
	if len(a) > 0 && &a[0] != &b[0] {
		for i, at := range a {
			if at != b[i] {
				return i
			}
		}
	}
	return len(a)
}

// check looks for an event in hand whose partner can no longer come.
func (l *lockstep) check() error {
	for i, in := range l.lanes {
		index := in.inHand()
		for j, other := range l.lanes {
			if len(index) == 0 || !other.Passed(index[0]) {
				continue
			}
			kind, instead := in.Info().Kind, "has no event there"
			if next := other.inHand(); len(next) > 0 {
				instead = "has index " + kind.Format(next[0])
			} else if other.Done() {
				instead = "has ended"
			}
			return unpaired(l.stage, kind, fmt.Errorf("row %d: input %d has index %s, but input %d %s", l.rows, i, kind.Format(index[0]), j, instead))
		}
	}
	return nil
}

// unpaired completes the error for a row that only some inputs have. A drain
// stops each source where it happens to be, so then that is no fault.
func unpaired(s *stage.Stage, kind event.Kind, err error) error {
	switch {
	case s.Draining():
		return stage.ErrStopped
	case kind == event.Positional:
		return fmt.Errorf("%w: positional inputs pair by row and must be equally long; give them an index to align them with CombineLatest", err)
	}
	return fmt.Errorf("%w: the inputs must be in lockstep; align streams on different clocks with CombineLatest", err)
}

// firstLength describes an output that is as long as the first input.
func firstLength(out *stage.Info, in []stage.Info) error {
	out.MaxLen = in[0].MaxLen
	return nil
}
