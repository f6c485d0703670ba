package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/braid/braid/internal/lines"
)

// layout is the shape of one CSV file.
type layout struct {
	splitter *splitter
	names    []string         // nil if there is no header
	places   map[string][]int // of each folded name
	// width is the number of cells in a row. It differs from the number of
	// names if only the header or only the rows end with a separator.
	width      int
	headerLine int
	firstLine  int // of the rows
}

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
	for {
		if err := l.splitter.next(cur, r); err != nil {
			return err
		}
		// A row that begins with a digit is neither empty nor the header.
		if first := r.cells[0]; first == "" || first[0]-'0' > 9 {
			if l.isEmpty(r) || l.isHeader(r) {
				continue
			}
		}
		if n := len(r.cells); n != l.width || l.names != nil && n > len(l.names) && !blank(r.cells[len(l.names):]) {
			return BadRow{l.widthError(r)}
		}
		return nil
	}
}

// isEmpty reports a row with nothing in it. In a file of one column, "" is a
// missing value.
func (l *layout) isEmpty(r *row) bool {
	return blank(r.cells) && (l.width > 1 || len(r.quoted) == 0)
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
	if len(r.cells) >= l.width {
		cause = fmt.Sprintf("a cell may hold a %q without quotes", l.splitter.separator)
	}
	cells := "cells"
	if len(r.cells) == 1 {
		cells = "cell"
	}
	return fmt.Errorf("%s has %d %s, but %s: %s", quote(r.text), len(r.cells), cells, model, cause)
}

func (f *csvFormat) cell(r *row, c *Column) (cell, error) {
	if c.layout != f.layout {
		c.absent, c.layout = f.layout.find(c), f.layout
	}
	if c.absent != nil {
		return cell{}, c.absent
	}
	return cell{r.cells[c.at], c.at < len(r.quoted) && r.quoted[c.at]}, nil
}

func (f *csvFormat) columns(*row) []Column { return f.layout.columns() }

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
