// Package table reads CSV and JSON Lines as rows of named cells. It finds the
// header, the separator, the decimal mark and the index, and refuses a file
// that it could read in two ways.
package table

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/braid/braid/internal/lines"
	"github.com/braid/braid/internal/number"
	"github.com/braid/braid/internal/stamp"
)

// MaxColumns is the greatest number of cells in a row.
const MaxColumns = 1 << 16

// lookAhead is how many bytes of rows may be read to settle a guess.
const lookAhead = 4 << 20

// Config overrides the guesses. Its zero value guesses everything.
type Config struct {
	JSON bool
	// Live says that no guess may wait for rows that have not arrived.
	Live bool
	// Want names columns that will be read, which helps to find the header.
	Want []string

	Separator  rune
	HeaderLine int // from 1; negative for none
	DataLine   int // from 1
	Index      []string
	NoIndex    bool
	Stamp      stamp.Config
	Numbers    number.Parser
	Where      []Match
}

// Match keeps the rows that have one of Values in Column.
type Match struct {
	Column string
	Values []string
}

// BadRow marks an error that spoils one row and leaves the rest readable.
type BadRow struct{ Err error }

func (b BadRow) Error() string { return b.Err.Error() }
func (b BadRow) Unwrap() error { return b.Err }

// Column is a name, with the position where it was last found.
type Column struct {
	Name   string
	at     int
	layout *layout
	absent error // why that layout has no such column
	times  *stamp.Parser
}

// row is one record of either format.
type row struct {
	line   int
	text   string
	cells  []string // in JSON, the members' values as written
	keys   []string // JSON only
	quoted []bool   // CSV only; empty if no cell is
}

// format is what differs between CSV and JSON Lines.
type format interface {
	// start reads what precedes the first row of a file.
	start(cur *lines.Cursor) error
	// read fills r with the next row that is not empty.
	read(cur *lines.Cursor, r *row) error
	// cell returns the cell of r in column c.
	cell(r *row, c *Column) (cell, error)
	// columns lists the columns of r.
	columns(r *row) []Column
}

// cell is the text of one value.
type cell struct {
	text   string
	quoted bool
}

// Reader reads rows in order. Its errors do not name the file.
type Reader struct {
	config  Config
	format  format
	cursor  lines.Cursor
	row     row
	numbers number.Parser
	index   index
	where   []filter
	skipped bool // a row failed a filter
}

type filter struct {
	column Column
	values []string
	found  bool // some row has had the column
}

// NewReader returns a reader that is ready for [Reader.Start].
func NewReader(c Config) *Reader {
	r := &Reader{config: c, numbers: c.Numbers}
	r.index.parser = stamp.New(c.Stamp)
	if r.format = (&csvFormat{config: &r.config}); c.JSON {
		r.format = new(jsonFormat)
	}
	for _, m := range c.Where {
		r.where = append(r.where, filter{column: Column{Name: m.Column}, values: m.Values})
	}
	return r
}

// Start begins a file, or the one that follows it in a rotation. It returns
// io.EOF for a file with nothing in it.
func (r *Reader) Start(cur lines.Cursor) error {
	r.cursor, r.row = cur, row{}
	return r.format.start(&r.cursor)
}

// Next moves to the next row. It returns io.EOF after the last, and may be
// called again after a [BadRow].
func (r *Reader) Next() error {
	for {
		err := r.format.read(&r.cursor, &r.row)
		if err != nil || r.where == nil {
			return err
		}
		if keep, err := r.matches(&r.row); keep || err != nil {
			return err
		}
		r.skipped = true
	}
}

// Line returns the number of the line where the row begins.
func (r *Reader) Line() int { return r.row.line }

// Raw returns the row as it stands in the file.
func (r *Reader) Raw() string { return r.row.text }

// Finish reports a filter whose column no row had.
func (r *Reader) Finish() error {
	for _, f := range r.where {
		if r.skipped && !f.found {
			return fmt.Errorf("no line has the field %q that the option source.Where names", f.column.Name)
		}
	}
	return nil
}

func (r *Reader) matches(row *row) (bool, error) {
	keep := true
	for i := range r.where {
		f := &r.where[i]
		c, err := r.format.cell(row, &f.column)
		if err != nil && !r.config.JSON {
			return false, err
		}
		f.found = f.found || err == nil
		keep = keep && err == nil && slices.Contains(f.values, r.text(c))
	}
	return keep, nil
}

// opening iterates over this row and the good ones after it, without moving.
// Unless wait is set, it stops at the last row that has arrived.
func (r *Reader) opening(wait bool) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		if !yield(&r.row) {
			return
		}
		cur := r.cursor
		cur.NoWait = !wait || r.config.Live
		var next row
		for size := 0; size < lookAhead; size += len(next.text) + 1 {
			if err := r.format.read(&cur, &next); err != nil {
				if _, bad := errors.AsType[BadRow](err); bad {
					continue
				}
				return
			}
			if keep, _ := r.matches(&next); keep && !yield(&next) {
				return
			}
		}
	}
}

// sampleRows is how many rows show what a column holds.
const sampleRows = 100

// sample iterates over the opening rows that have arrived.
func (r *Reader) sample() iter.Seq[*row] {
	return func(yield func(*row) bool) {
		n := 0
		for row := range r.opening(false) {
			if n++; n > sampleRows || !yield(row) {
				return
			}
		}
	}
}

// Explain adds to the error of a bad row the options that would get past it.
func (r *Reader) Explain(err error) error {
	f, ok := r.format.(*csvFormat)
	if ok && r.row.line <= f.layout.firstLine && !strings.Contains(err.Error(), "the option") {
		return fmt.Errorf("%w; if the table begins elsewhere, give the option source.HeaderLine or source.DataLine", err)
	}
	return fmt.Errorf("%w; the option source.OnBadRow skips such rows", err)
}

// quote shows a user's text in a message, cut to a readable length.
func quote(s string) string {
	if len(s) > 60 {
		s = strings.ToValidUTF8(s[:60], "") + "..."
	}
	return fmt.Sprintf("%q", s)
}

// List shows the names of columns in a message.
func List(columns []Column) string {
	var names []string
	for i, c := range columns {
		if i == 20 {
			names = append(names, fmt.Sprintf("and %d more", len(columns)-i))
			break
		}
		names = append(names, quote(c.Name))
	}
	return strings.Join(names, ", ")
}
