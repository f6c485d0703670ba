package source

import (
	"fmt"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/slab"
	"github.com/braid/braid/internal/files/syntax"
	"github.com/braid/braid/internal/files/table"
	"github.com/braid/braid/stage"
)

func readColumn(p *stage.Pipeline, f *file, name string) stage.Stream[float64] {
	if name != "" {
		f.table.Want = append(f.table.Want, name)
	}
	column := syntax.Column{Name: name}
	return readFile(p, f, func(r *table.Reader) (float64, error) {
		if column.Name == "" {
			all, err := r.Numeric()
			if err != nil {
				return 0, err
			}
			if len(all) > 1 {
				return 0, fmt.Errorf("%s all hold numbers: name one of them", syntax.List(all))
			}
			column = all[0]
		}
		return r.Float(&column)
	})
}

func readRows(p *stage.Pipeline, f *file, names []string) stage.Stream[event.Row] {
	columns := columnsNamed(names)
	f.table.Want = append(f.table.Want, names...)
	f.findsColumns = columns == nil
	if f.source.Columns == nil && columns != nil {
		f.source.Columns = slices.Clone(names)
	}
	var rows slab.Rows
	return readFile(p, f, func(r *table.Reader) (row event.Row, err error) {
		if columns == nil {
			if columns, err = f.findColumns(r); err != nil {
				return nil, err
			}
		}
		row = rows.Next(len(columns))
		for i := range columns {
			if row[i], err = r.Float(&columns[i]); err != nil {
				return nil, err
			}
		}
		return row, nil
	})
}

func columnsNamed(names []string) []syntax.Column {
	var columns []syntax.Column
	for _, name := range names {
		columns = append(columns, syntax.Column{Name: name})
	}
	return columns
}

func namesOf(columns []syntax.Column) []string {
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

// findColumns returns the columns that hold numbers, or those that the stream was
// given by a checkpoint or by a header with no rows.
func (f *file) findColumns(r *table.Reader) ([]syntax.Column, error) {
	columns, err := r.Numeric()
	if err != nil {
		return nil, err
	}
	names := namesOf(columns)
	if f.found == nil || slices.Equal(f.found, names) {
		f.found = names
		return columns, nil
	}
	for _, name := range f.found {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("the column %q was taken for one of numbers before there was a row, but is not: name the columns to read", name)
		}
	}
	return columnsNamed(f.found), nil
}
