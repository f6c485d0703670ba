package table

import (
	"errors"
	"strings"
	"time"

	"github.com/braid/braid/internal/files/ahead"
	"github.com/braid/braid/internal/files/number"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// Time returns a cell as a time in UTC. A missing one is the zero time.
func (r *Reader) Time(c *syntax.Column) (time.Time, error) {
	if n := r.field(c).number(ahead.Time, r.row); n != ahead.None {
		return time.Unix(0, n).UTC(), nil
	}
	cell, err := r.cell(c)
	if s := strings.TrimSpace(cell.Text); err != nil || number.IsMissing(s) || number.IsPlaceholder(s) {
		return time.Time{}, err
	}
	// RFC 3339 needs no option, and reaches years that an index does not.
	if mayBeRFC3339(cell.Text) {
		if t, err := time.Parse(time.RFC3339, cell.Text); err == nil {
			return t.UTC(), nil
		}
	}
	if c.Times == nil {
		c.Times = r.timeParser(c.Path(false))
	}
	p := c.Times
	i, err := p.Parse(cell.Text)
	if isDoubt(err) {
		before := p.Notation()
		if err = r.settleNotation(p, r.timeConfig(), []syntax.Column{*c}); err == nil {
			i, err = p.Parse(cell.Text)
		}
		if err != nil {
			p.Follow(before) // a cell that cannot be read says nothing of the others
		}
	}
	if err != nil {
		return time.Time{}, r.timeError(cell.Text, err, *c)
	}
	return i.Time(), nil
}

// mayBeRFC3339 spares other spellings the error that [time.Parse] would allocate.
func mayBeRFC3339(s string) bool {
	n := len(s)
	return n > 16 && s[10] == 'T' && (s[n-1] == 'Z' || s[n-6] == '+' || s[n-6] == '-')
}

// timeConfig returns the options as they apply to a column that is not the index.
func (r *Reader) timeConfig() stamp.Config {
	c := r.config.Stamp
	c.Times, c.Ticks = true, false
	return c
}

// timeParser returns the parser that Time uses for a column.
func (r *Reader) timeParser(name string) *stamp.Parser {
	p := r.times[name]
	if p == nil {
		p = stamp.New(r.timeConfig(), stamp.Stated(r.timeConfig(), name))
		// Names may come from the data, so their number needs a bound.
		if len(r.times) < syntax.MaxColumns {
			r.times[strings.Clone(name)] = p
		}
	}
	return p
}

func isDoubt(err error) bool {
	_, is := errors.AsType[stamp.Doubt](err)
	return is
}

// timeError makes a bad row of any error that skipping the row would not hide.
func (r *Reader) timeError(text string, err error, columns ...syntax.Column) error {
	err = r.cellError(strings.TrimSpace(text), err, columns...)
	if isDoubt(err) {
		return err
	}
	return syntax.BadRow{Err: err}
}
