package table

import (
	"errors"
	"strings"
	"time"

	"github.com/braid/braid/internal/number"
	"github.com/braid/braid/internal/stamp"
)

// Time returns a cell as a time in UTC. A missing one is the zero time.
func (r *Reader) Time(c *Column) (time.Time, error) {
	cell, err := r.format.cell(&r.row, c)
	if err != nil || number.IsMissing(strings.TrimSpace(cell.text)) {
		return time.Time{}, err
	}
	// RFC 3339 needs no option, and reaches years that an index does not.
	if t, err := time.Parse(time.RFC3339, cell.text); err == nil {
		return t.UTC(), nil
	}
	if c.times == nil {
		config := r.config.Stamp
		config.Times, config.Ticks = true, false
		c.times = stamp.New(config)
	}
	i, err := c.times.Parse(cell.text)
	if r.settleOrder(c.times, c, err) {
		i, err = c.times.Parse(cell.text)
	}
	if err != nil {
		return time.Time{}, r.timeError(c, cell.text, err)
	}
	return i.Time(), nil
}

// settleOrder reports whether err was a doubt about day and month that the rows
// ahead have removed.
func (r *Reader) settleOrder(p *stamp.Parser, c *Column, err error) bool {
	if errors.Is(err, stamp.ErrOrder) {
		for row := range r.opening(true) {
			if cell, _ := r.format.cell(row, c); p.Settle(cell.text) {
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
