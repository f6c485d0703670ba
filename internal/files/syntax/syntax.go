// Package syntax cuts CSV and JSON Lines into rows of named cells. It is told how a
// file is laid out, and guesses nothing.
package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/stamp"
)

// MaxColumns is the greatest number of cells in a row.
const MaxColumns = 1 << 16

// Format is what differs between CSV and JSON Lines.
type Format interface {
	// Read fills r with the next row.
	Read(cur *lines.Cursor, r *Row) error
	// Cell returns the cell of r in column c.
	Cell(r *Row, c *Column) (Cell, error)
	// Text returns the text that a cell stands for.
	Text(c Cell) string
	// Columns lists the columns of r.
	Columns(r *Row) []Column
	// Key returns a name that is equal for all names that lead to one column, in any file.
	Key(c *Column) string
}

// Row is one record of either format.
type Row struct {
	Line  int      // where it begins
	Text  string   // as it stands in the file
	Cells []string // in JSON, the members' values as written
	Keys  []string // JSON only

	quoted []bool // CSV only; empty if no cell is
	// Wordy says that no cell of a CSV row begins with a digit.
	Wordy bool

	// JSON only: the text in front of each value, and a number that changes
	// whenever the keys do.
	leads   []string
	version int
}

// Cell is the text of one value.
type Cell struct {
	Text   string
	Quoted bool
}

// Column is a name, with the position where it was last found.
type Column struct {
	Name string
	// In, if not nil, is the element of an array in which to look, not the row.
	In *Element
	// Route, if not nil, says where a JSON line holds the column, in place of Name.
	Route *Route
	// Times is where a reader of the column's times may keep its parser.
	Times *stamp.Parser
	// Slot is where a reader may keep its own number for the column.
	Slot int

	at     int
	file   *CSV  // in which it is at that position
	absent error // why that file has no such column
	keys   int   // the version of the JSON keys in which it is at that position
	outer  int   // the position there of the first of a route's nested keys
}

// BadRow marks an error that spoils one row and leaves the rest readable.
type BadRow struct{ Err error }

func (b BadRow) Error() string { return b.Err.Error() }
func (b BadRow) Unwrap() error { return b.Err }

// IsBadRow reports whether err is a [BadRow].
func IsBadRow(err error) bool {
	_, bad := errors.AsType[BadRow](err)
	return bad
}

// What [Format.Read] returns for lines that are no ordinary row.
var (
	ErrEmptyRow = errors.New("the row is empty")
	// ErrNilRow is for a row that the sinks wrote for missing values.
	ErrNilRow  = errors.New("the row's values are all missing")
	ErrComment = errors.New("the line is a comment")
	// ErrSameHeader is for a repeat of the header, as in files that were joined.
	ErrSameHeader = errors.New("the row repeats the header")
	// ErrOtherHeader is for a #Fields line that names other columns.
	ErrOtherHeader = errors.New("the line names other columns")
)

// IsNoRow reports whether err says that the line holds no data.
func IsNoRow(err error) bool {
	return slices.Contains([]error{ErrEmptyRow, ErrNilRow, ErrComment, ErrSameHeader, ErrOtherHeader}, err)
}

// Quote shows a user's text in a message, cut to a readable length.
func Quote(s string) string {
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
		names = append(names, Quote(c.Name))
	}
	return strings.Join(names, ", ")
}
