package table

import (
	"errors"
	"iter"
	"strings"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/number"
	"github.com/braid/braid/internal/stamp"
)

// Time returns a cell as a time in UTC. A missing one is the zero time.
func (r *Reader) Time(c *Column) (time.Time, error) {
	cell, err := r.cell(c)
	if s := strings.TrimSpace(cell.text); err != nil || number.IsMissing(s) || number.IsPlaceholder(s) {
		return time.Time{}, err
	}
	// RFC 3339 needs no option, and reaches years that an index does not.
	if t, err := time.Parse(time.RFC3339, cell.text); err == nil {
		return t.UTC(), nil
	}
	if c.times == nil {
		c.times = r.timeParser(c.path(false))
	}
	r.preview(c.times, c)
	i, err := c.times.Parse(cell.text)
	if r.settleOrder(c.times, c, err) {
		i, err = c.times.Parse(cell.text)
	}
	if err != nil {
		return time.Time{}, r.timeError(c, cell.text, err)
	}
	return i.Time(), nil
}

// timeParser returns the parser that Time uses for a column.
func (r *Reader) timeParser(name string) *stamp.Parser {
	p := r.times[name]
	if p == nil {
		config := r.config.Stamp
		config.Times, config.Ticks = true, false
		p = stamp.New(config)
		p.SetName(name)
		// Names may come from the data, so their number needs a bound.
		if len(r.times) < MaxColumns {
			r.times[strings.Clone(name)] = p
		}
	}
	return p
}

// preview shows the opening cells of a column to a parser that has read none.
func (r *Reader) preview(p *stamp.Parser, c *Column) {
	if p.Kind() != event.Unknown {
		return
	}
	first, _ := r.cell(c)
	p.Preview(c.Name, first.text, func(wait bool) iter.Seq[string] { return r.openingCells(c, wait) })
}

// openingCells iterates over a column from this row on. In an element of an
// array, only the one cell can be seen.
func (r *Reader) openingCells(c *Column, wait bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		if c.In != nil {
			cell, _ := r.cell(c)
			yield(cell.text)
			return
		}
		for row := range r.opening(wait) {
			if cell, _ := r.format.cell(row, c); !yield(cell.text) {
				return
			}
		}
	}
}

// settleOrder reports whether err was a doubt about day and month that the rows
// ahead have removed.
func (r *Reader) settleOrder(p *stamp.Parser, c *Column, err error) bool {
	if errors.Is(err, stamp.ErrOrder) {
		for text := range r.openingCells(c, true) {
			if p.Settle(text) {
				return true
			}
		}
	}
	return false
}

// timeError makes a bad row of any error that skipping the row would not hide.
func (r *Reader) timeError(c *Column, text string, err error) error {
	_, doubt := errors.AsType[stamp.Doubt](err)
	if err = r.cellError(c, strings.TrimSpace(text), err); doubt {
		return err
	}
	return BadRow{err}
}
