package table

import (
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/dialect"
	"github.com/braid/braid/internal/files/syntax"
)

// choice is what a decode function has said of its row's index.
type choice struct {
	made, carry bool
	index       event.Index
	kind        event.Kind // Unknown for that of the other rows
}

// SetIndex makes i the row's index. With the kind Unknown, it is of the kind
// that the options or the rows before say, or else a tick.
func (r *Reader) SetIndex(i event.Index, kind event.Kind) {
	r.choice, r.selective = choice{made: !r.config.NoIndex, index: i, kind: kind}, true
}

// CarryIndex gives the row the index of the one before it or, if there is none,
// the first index after it.
func (r *Reader) CarryIndex() { r.choice = choice{made: !r.config.NoIndex, carry: true} }

// PassOver says that the row will not be given an index.
func (r *Reader) PassOver() { r.selective = true }

func (r *Reader) chosenIndex() (event.Index, error) {
	c, x := r.choice, &r.index
	switch {
	case c.carry && x.kind == event.Positional:
		return x.last + 1, nil
	case c.carry && x.kind != event.Unknown:
		return x.last, nil
	case c.carry:
		return r.nextIndex()
	case c.kind != event.Unknown:
	case x.kind == event.Times || r.config.Stamp.SaysTimes():
		c.kind = event.Times
	default:
		c.kind = event.Ticks
	}
	return c.index, r.setKind(c.kind)
}

var errNothingToCarry = errors.New("the row is to carry an index, but none before it has one, and none of the opening rows after it: name their column with the option source.IndexColumn, or call Record.SetIndex")

// nextIndex returns the first index after this row, waiting for it if need be.
// A copy of the reader finds it, so that this one learns nothing out of turn.
func (r *Reader) nextIndex() (event.Index, error) {
	r.fill()
	probe := *r
	probe.prepared = prepared{row: noRow} // its rows are in no block
	for row, cur := range r.rows.Ahead(true) {
		if row == nil {
			break
		}
		probe.rows.Row, probe.rows.Cursor, probe.index, probe.dialect.Index = *row, cur, index{}, nil
		i, err := probe.firstIndex()
		switch {
		case syntax.IsBadRow(err), err == nil && probe.index.kind == event.Positional, errors.Is(err, dialect.ErrNoIndex):
		case err != nil:
			return 0, err
		default:
			return i, r.setKind(probe.index.kind)
		}
	}
	if r.rows.Interrupted != nil {
		return 0, r.rows.Interrupted
	}
	return 0, errNothingToCarry
}
