package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/braid/braid/internal/lines"
)

// layout is how one CSV file is read.
type layout struct {
	shape
	splitter *splitter
	places   map[string][]int // of each folded name
}

// shape is what the opening of a CSV file has shown.
type shape struct {
	separator rune
	gap       int      // as in a splitter
	names     []string // empty if there is no header
	// width is the number of cells in a row. It differs from the number of
	// names if only the header or only the rows end with a separator.
	width      int
	short      bool // rows may lack the last cell
	headerLine int
	firstLine  int // of the rows
}

// fits reports whether a row may have n cells.
func (s *shape) fits(n int) bool { return n == s.width || s.short && n == s.width-1 }

type csvFormat struct {
	config *Config
	layout *layout
}

func (f *csvFormat) start(cur *lines.Cursor) error {
	l, err := findLayout(cur, f.config, f.layout)
	if err != nil {
		return err
	}
	f.layout = l
	for _, name := range f.config.Want {
		if err := l.find(&Column{Name: name}); err != nil {
			return err
		}
	}
	return nil
}

func (f *csvFormat) read(cur *lines.Cursor, r *row) error {
	l := f.layout
	if err := l.splitter.next(cur, r); err != nil {
		return err
	}
	// A row that begins with a digit is neither empty nor the header.
	if first := r.cells[0]; first == "" || first[0]-'0' > 9 {
		switch empty := blank(r.cells); {
		case empty && r.isNil() && l.width == 1:
		case empty && r.isNil() && len(r.cells) == l.width:
			return errNilRow
		case empty, l.isHeader(r):
			return errEmptyRow
		}
	}
	if n := len(r.cells); !l.fits(n) || l.names != nil && n > len(l.names) && !blank(r.cells[len(l.names):]) {
		return BadRow{l.widthError(r)}
	}
	return nil
}

// isNil reports whether a blank row is one of missing values. The sinks tell such
// a row from an empty one by quoting its first cell and no other.
func (r *row) isNil() bool {
	return len(r.quoted) > 0 && r.quoted[0] && !slices.Contains(r.quoted[1:], true)
}

// isHeader reports a repeat of the header, as in files that were joined.
func (l *layout) isHeader(r *row) bool {
	return len(l.names) > 1 && slices.EqualFunc(r.cells, l.names, func(cell, name string) bool {
		return strings.TrimSpace(strings.TrimPrefix(cell, "\ufeff")) == name
	})
}

func (l *layout) widthError(r *row) error {
	model := fmt.Sprintf("line %d has %d", l.firstLine, l.width)
	if len(l.names) == l.width || l.names != nil && len(r.cells) == l.width {
		model = fmt.Sprintf("the header on line %d has %d", l.headerLine, len(l.names))
	}
	cause := "it may be cut off"
	if l.gap > 0 {
		cause = "a cell may be empty or hold a space, which columns parted by spaces cannot show"
	} else if len(r.cells) >= l.width {
		cause = fmt.Sprintf("a cell may hold a %q without quotes", l.splitter.separator)
	}
	cells := "cells"
	if len(r.cells) == 1 {
		cells = "cell"
	}
	return fmt.Errorf("%s has %d %s, but %s: %s", quote(r.text), len(r.cells), cells, model, cause)
}

func (f *csvFormat) cell(r *row, c *Column) (cell, error) {
	if at := uint(c.at); c.layout == f.layout && c.absent == nil && at < uint(len(r.cells)) {
		return cell{r.cells[at], at < uint(len(r.quoted)) && r.quoted[at]}, nil
	}
	return f.findCell(r, c)
}

// findCell is cell for a column that has not been found in this file, or in r.
func (f *csvFormat) findCell(r *row, c *Column) (cell, error) {
	if c.layout != f.layout {
		c.absent, c.layout = f.layout.find(c), f.layout
	}
	if c.absent != nil {
		return cell{}, c.absent
	}
	if c.at >= len(r.cells) {
		return cell{}, BadRow{fmt.Errorf("%s lacks the last column, %s", quote(r.text), quote(c.Name))}
	}
	return f.cell(r, c)
}

func (f *csvFormat) columns(*row) []Column {
	columns := f.layout.columns()
	if f.layout.short {
		return columns[:len(columns)-1]
	}
	return columns
}

func (l *layout) columns() []Column {
	columns := make([]Column, l.width)
	if l.names != nil {
		columns = columns[:min(l.width, len(l.names))]
	}
	for i := range columns {
		columns[i] = Column{Name: strconv.Itoa(i + 1), at: i, layout: l}
		if l.names != nil {
			columns[i].Name = l.names[i]
		}
	}
	return columns
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(s string) bool { return strings.TrimSpace(s) != "" })
}
