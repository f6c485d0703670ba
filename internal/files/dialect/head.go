package dialect

import (
	"iter"
	"strings"

	"github.com/braid/braid/internal/files/number"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// sampleRows is how many rows show what a column holds.
const sampleRows = 100

// Head looks at a row and those after it, without moving.
type Head struct {
	Rows   *syntax.Rows
	Config *Config
}

// Describe fills in all that the opening rows show of d's index and numbers. It is
// called at the first row that needs an index.
func (h Head) Describe(d *Dialect) error {
	if d.Decimal == 0 {
		d.Decimal = h.openingMark(d)
	}
	if d.Index != nil {
		return nil
	}
	index, err := h.findIndex()
	if err != nil {
		return err
	}
	if index.Columns != nil {
		// A first time that cannot be read leaves the notation open. Reading it says why.
		if n, err := h.Notation(Bind(index.Columns, h.Rows.Format), h.Config.Stamp, index.Notation); err == nil {
			index.Notation = n
		}
	}
	d.Index = &index
	return nil
}

// Notation fills in the open points of n on which this row's time depends.
func (h Head) Notation(columns []syntax.Column, c stamp.Config, n stamp.Notation) (stamp.Notation, error) {
	columns = columns[:len(columns)-len(n.Extras)]
	if len(columns) > 1 && c.Layout == "" {
		n.Spelling = stamp.Calendar
	}
	return stamp.Detect(c, n, stamp.Column{Name: columns[0].Name, Cells: func(wait bool) iter.Seq[string] {
		return func(yield func(string) bool) {
			for row := range h.rowsOf(&columns[0], wait) {
				if !yield(strings.Join(h.texts(row, columns), " ")) {
					return
				}
			}
		}
	}})
}

// opening iterates over this row and those ahead. It never waits on a live file.
func (h Head) opening(wait bool) iter.Seq[*syntax.Row] {
	return func(yield func(*syntax.Row) bool) {
		if !yield(&h.Rows.Row) {
			return
		}
		for row := range h.Rows.Ahead(wait && !h.Config.Live) {
			if row == nil || !yield(row) {
				return
			}
		}
	}
}

// rowsOf is opening for a column. In an element of an array, only that can be seen.
func (h Head) rowsOf(c *syntax.Column, wait bool) iter.Seq[*syntax.Row] {
	if c.In != nil {
		return func(yield func(*syntax.Row) bool) { yield(h.Rows.RowOf(c)) }
	}
	return h.opening(wait)
}

// Sample iterates over the opening rows that have arrived.
func (h Head) Sample() iter.Seq[*syntax.Row] {
	return func(yield func(*syntax.Row) bool) {
		n := 0
		for row := range h.opening(false) {
			n++
			if n > sampleRows || !yield(row) {
				return
			}
		}
	}
}

// text returns a cell with no spaces around it, or "" if the row lacks it.
func (h Head) text(row *syntax.Row, c *syntax.Column) string {
	cell, _ := h.Rows.Format.Cell(row, c)
	return strings.TrimSpace(cell.Text)
}

func (h Head) texts(row *syntax.Row, columns []syntax.Column) []string {
	texts := make([]string, len(columns))
	for i := range columns {
		texts[i] = h.text(row, &columns[i])
	}
	return texts
}

// firstTexts returns the first cell of each column that is not missing, or "".
func (h Head) firstTexts(columns []syntax.Column, missing func(string) bool) []string {
	texts := make([]string, len(columns))
	left := len(columns)
	for row := range h.Sample() {
		for i := range columns {
			if texts[i] != "" {
				continue
			}
			if s := h.text(row, &columns[i]); !number.IsMissing(s) && !missing(s) {
				texts[i] = s
				left--
			}
		}
		if left == 0 {
			break
		}
	}
	return texts
}

// columns lists those of the row.
func (h Head) columns() []syntax.Column { return h.Rows.Format.Columns(&h.Rows.Row) }

// firstColumns is columns for a search that nobody has asked for. Each field of a JSON
// line takes a pass over that line, which may be a map of thousands of keys.
func (h Head) firstColumns() []syntax.Column {
	const maxFields = 128
	columns := h.columns()
	if h.Config.JSON {
		return columns[:min(len(columns), maxFields)]
	}
	return columns
}

// layout returns that of a CSV file, and a zero one for JSON Lines.
func (h Head) layout() syntax.Layout {
	if csv, ok := h.Rows.Format.(*syntax.CSV); ok {
		return csv.Layout
	}
	return syntax.Layout{}
}

// describe returns the plain name and place of a column.
func (h Head) describe(c syntax.Column) Column {
	if csv, ok := h.Rows.Format.(*syntax.CSV); ok {
		return Column{Name: c.Name, Place: csv.Place(&c)}
	}
	return Column{Name: c.Name}
}

// identity is equal for two names that lead to one column of this file.
func (h Head) identity(c syntax.Column) Column {
	id := h.describe(c)
	if id.Place > 0 {
		id.Name = ""
	}
	return id
}

// named returns the identities of the columns that the names lead to.
func (h Head) named(names []string) map[Column]bool {
	set := map[Column]bool{}
	for _, name := range names {
		set[h.identity(syntax.Column{Name: name})] = true
	}
	return set
}
