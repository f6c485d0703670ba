// Package table reads CSV and JSON Lines as rows of named cells. It finds the
// header, the separator, the decimal mark and the index, and refuses a file
// that it could read in two ways.
package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/braid/braid/internal/lines"
	"github.com/braid/braid/internal/number"
	"github.com/braid/braid/internal/stamp"
)

// MaxColumns is the greatest number of cells in a row.
const MaxColumns = 1 << 16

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
	Name string
	// In, if not nil, is the element of an array in which to look, not the row.
	In *Element

	at     int
	layout *layout
	absent error // why that layout has no such column
	keys   int   // the version of the JSON keys in which it is at that position
	times  *stamp.Parser
}

// row is one record of either format.
type row struct {
	line   int
	text   string
	cells  []string // in JSON, the members' values as written
	keys   []string // JSON only
	quoted []bool   // CSV only; empty if no cell is

	// JSON only: the text in front of each value, and a number that changes
	// whenever the keys do.
	leads   []string
	version int
}

// What a format's read returns for a row with nothing in it, and for one that
// the sinks wrote for missing values.
var (
	errEmptyRow = errors.New("the row is empty")
	errNilRow   = errors.New("the row's values are all missing")
)

// format is what differs between CSV and JSON Lines.
type format interface {
	// start reads what precedes the first row of a file.
	start(cur *lines.Cursor) error
	// read fills r with the next row.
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
	choice  choice
	times   map[string]*stamp.Parser // by the path of their column
	numeric []Column
	where   []filter
	skipped bool // a row failed a filter
	// selective says that a decode function has passed over a row or set an index.
	selective bool
	// interrupted is the error that ended the last look ahead, if any.
	interrupted error
}

type filter struct {
	column Column
	values []string
	found  bool // some row has had the column
}

// NewReader returns a reader that is ready for [Reader.Start].
func NewReader(c Config) *Reader {
	r := &Reader{config: c, numbers: c.Numbers, times: map[string]*stamp.Parser{}}
	r.index.parser = stamp.New(c.Stamp)
	r.format = &csvFormat{config: &r.config}
	if c.JSON {
		r.format = new(jsonFormat)
	}
	for _, m := range c.Where {
		r.where = append(r.where, filter{column: Column{Name: m.Column}, values: m.Values})
	}
	return r
}

// Start begins a file, or the one that follows it. It returns io.EOF for a file
// with nothing in it.
func (r *Reader) Start(cur lines.Cursor) error {
	r.Continue(cur)
	old := r.layout()
	if err := r.format.start(&r.cursor); err != nil {
		return err
	}
	// A file with another separator was saved under other regional settings.
	if old != nil && old.separator != r.layout().separator {
		r.numbers.Decimal = r.config.Numbers.Decimal
	}
	r.forgetLostIndex()
	return nil
}

// Next moves to the next row. It returns io.EOF after the last, and may be
// called again after a [BadRow].
func (r *Reader) Next() error {
	r.choice.made = false
	for {
		if err := r.format.read(&r.cursor, &r.row); err != nil {
			isNil := errors.Is(err, errNilRow)
			if errors.Is(err, errEmptyRow) || isNil && r.isIndexed() {
				continue
			}
			if !isNil {
				return err
			}
		}
		if r.where == nil {
			return nil
		}
		if keep, err := r.matches(&r.row); keep || err != nil {
			return err
		}
		r.skipped = true
	}
}

// isIndexed reports whether the file has an index, without which no row is one.
func (r *Reader) isIndexed() bool { return r.chooseIndex() != nil || r.index.columns != nil }

// cell returns the row's cell in column c.
func (r *Reader) cell(c *Column) (cell, error) {
	return r.format.cell(r.rowOf(c), c)
}

// rowOf returns the row, or the element of an array, in which c looks.
func (r *Reader) rowOf(c *Column) *row {
	if c.In != nil {
		return &c.In.row
	}
	return &r.row
}

// layout returns that of the CSV file, or nil.
func (r *Reader) layout() *layout {
	if f, ok := r.format.(*csvFormat); ok {
		return f.layout
	}
	return nil
}

// Line returns the number of the line where the row begins.
func (r *Reader) Line() int { return r.row.line }

// Raw returns the row as it stands in the file.
func (r *Reader) Raw() string { return r.row.text }

// Finish reports a filter whose column no row had, or last rows whose time is open.
func (r *Reader) Finish() error {
	for _, f := range r.where {
		if r.skipped && !f.found {
			return fmt.Errorf("no line has the field %q that the option source.Where names", f.column.Name)
		}
	}
	if r.config.Live {
		return nil
	}
	return r.index.parser.Finish()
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
