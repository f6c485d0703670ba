package syntax

import (
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/braid/braid/internal/files/lines"
)

// lookAhead is how many bytes of rows may be read in advance.
const lookAhead = 4 << 20

// Rows is a place among the rows of a file, from which those ahead can be seen.
type Rows struct {
	Format Format
	Row    Row
	Cursor lines.Cursor // behind Row
	// Filters must all hold for a row to count.
	Filters []Filter
	// Interrupted is the error that ended the last look ahead, if any.
	Interrupted error
}

// Filter keeps the rows that have one of Values in Column.
type Filter struct {
	Column Column
	Values []string
	Found  bool // some row has had the column
}

// Keeps reports whether a row passes the filters. A JSON line may lack their fields.
func (r *Rows) Keeps(row *Row) (bool, error) {
	_, isCSV := r.Format.(*CSV)
	keep := true
	for i := range r.Filters {
		f := &r.Filters[i]
		c, err := r.Format.Cell(row, &f.Column)
		if err != nil && isCSV {
			return false, err
		}
		f.Found = f.Found || err == nil
		keep = keep && err == nil && slices.Contains(f.Values, r.Format.Text(c))
	}
	return keep, nil
}

// Cell returns the cell in column c, of the row or of the element in which c looks.
func (r *Rows) Cell(c *Column) (Cell, error) { return r.Format.Cell(r.RowOf(c), c) }

// RowOf returns the row, or the element of an array, in which c looks.
func (r *Rows) RowOf(c *Column) *Row {
	if c.In != nil {
		return &c.In.row
	}
	return &r.Row
}

// Ahead iterates over the good rows after this one, each with the cursor behind
// it, without moving. Unless wait is set, it stops at the last that has arrived.
// At the end of the file it yields a nil row.
func (r *Rows) Ahead(wait bool) iter.Seq2[*Row, lines.Cursor] {
	return func(yield func(*Row, lines.Cursor) bool) {
		cur := r.Cursor
		cur.NoWait, r.Interrupted = cur.NoWait || !wait, nil
		var next Row
		for size := 0; size < lookAhead; size += len(next.Text) + 1 {
			err := r.Format.Read(&cur, &next)
			switch {
			case err == nil:
				if keep, _ := r.Keeps(&next); keep && !yield(&next, cur) {
					return
				}
			case errors.Is(err, io.EOF):
				yield(nil, cur)
				return
			case !IsBadRow(err) && !IsNoRow(err):
				r.Interrupted = err
				return
			}
		}
	}
}
