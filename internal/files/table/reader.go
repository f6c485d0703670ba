// Package table reads the rows of CSV and JSON Lines as numbers, texts and times,
// and gives each row its index. It follows a [dialect.Dialect] and guesses nothing.
// describe.go holds every place where it asks for one.
package table

import (
	"errors"
	"fmt"

	"github.com/braid/braid/internal/base/slab"
	"github.com/braid/braid/internal/files/ahead"
	"github.com/braid/braid/internal/files/dialect"
	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/number"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// Reader reads rows in order. Its errors do not name the file.
type Reader struct {
	config  dialect.Config
	dialect dialect.Dialect
	rows    syntax.Rows

	expected []string // see Expect
	prepared
	texts slab.Texts

	numbers number.Parser // follows the dialect
	index   index
	choice  choice
	times   map[string]*stamp.Parser // by the path of their column

	skipped bool // a row failed a filter
	// selective says that a decode function has passed over a row or set an index.
	selective bool
	// otherTable is the line of a header that has ended the table, or 0.
	otherTable int
	emptyLine  int // the last one
}

// NewReader returns a reader that is ready for [Reader.Start].
func NewReader(c dialect.Config) *Reader {
	r := &Reader{config: c, numbers: c.Numbers, times: map[string]*stamp.Parser{}}
	r.queue = new(ahead.Queue)
	r.restart(&r.rows.Cursor)
	r.dialect.Decimal = c.Numbers.Decimal
	r.index.parser = stamp.New(c.Stamp, stamp.Notation{})
	if c.JSON {
		r.rows.Format = new(syntax.JSON)
	}
	for _, m := range c.Where {
		r.rows.Filters = append(r.rows.Filters, syntax.Filter{Column: syntax.Column{Name: m.Column}, Values: m.Values})
	}
	return r
}

// Next moves to the next row. It returns io.EOF after the last, and may be
// called again after a [syntax.BadRow].
func (r *Reader) Next() error {
	r.choice.made = false
	row := &r.rows.Row
	for {
		var err error
		if !r.takePrepared() {
			err = r.rows.Format.Read(&r.rows.Cursor, row)
		}
		if err != nil {
			if !syntax.IsNoRow(err) {
				return err
			}
			if r.passOver(err) {
				continue
			}
		}
		if row.Wordy && r.otherTable == 0 && r.beginsOtherTable() {
			r.otherTable = row.Line
		}
		if r.rows.Filters != nil {
			keep, err := r.keeps()
			if err != nil {
				return err
			}
			if !keep {
				r.skipped = true
				continue
			}
		}
		if r.dialect.Currencies == nil {
			r.describeCurrencies()
		}
		return nil
	}
}

// passOver takes note of a line that holds no data, and reports whether to skip it.
func (r *Reader) passOver(what error) bool {
	switch {
	case errors.Is(what, syntax.ErrNilRow):
		// Missing values are a row only in a file that has no index.
		return r.describeIndex() != nil || r.index.columns != nil
	case errors.Is(what, syntax.ErrEmptyRow):
		r.emptyLine = r.Line()
	case errors.Is(what, syntax.ErrSameHeader):
		r.otherTable = 0
	case errors.Is(what, syntax.ErrOtherHeader):
		r.otherTable = r.Line()
	}
	return true
}

// Line returns the number of the line where the row begins.
func (r *Reader) Line() int { return r.rows.Row.Line }

// Raw returns the row as it stands in the file.
func (r *Reader) Raw() string { return r.rows.Row.Text }

// Cursor returns the place behind the row or, after Start, in front of the first.
func (r *Reader) Cursor() lines.Cursor { return r.rows.Cursor }

// Continue goes on in the middle of the file that a restored reader was reading.
func (r *Reader) Continue(cur lines.Cursor) {
	r.rows.Cursor, r.rows.Row = cur, syntax.Row{}
	r.restart(&cur)
}

// Finish reports a filter whose column no row had, or last rows whose time is open.
func (r *Reader) Finish() error {
	for _, f := range r.rows.Filters {
		if r.skipped && !f.Found {
			return fmt.Errorf("no line has the field %q that the option source.Where names", f.Column.Name)
		}
	}
	if r.config.Live {
		return nil
	}
	return r.index.parser.Finish()
}
