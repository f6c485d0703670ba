package source

import (
	"fmt"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/table"
	"github.com/braid/braid/stage"
)

func readColumn(p *stage.Pipeline, f *file, name string) stage.Stream[float64] {
	if name != "" {
		f.table.Want = append(f.table.Want, name)
	}
	column := table.Column{Name: name}
	return readFile(p, f, func(r *table.Reader) (float64, error) {
		if column.Name == "" {
			all, err := r.Numeric()
			if err != nil {
				return 0, err
			}
			if len(all) > 1 {
				return 0, fmt.Errorf("%s all hold numbers: name one of them", table.List(all))
			}
			column = all[0]
		}
		return r.Float(&column)
	})
}

// slabCells is how many cells of rows are allocated at once.
const slabCells = 4096

func readRows(p *stage.Pipeline, f *file, names []string) stage.Stream[event.Row] {
	var columns []table.Column
	for _, name := range names {
		columns = append(columns, table.Column{Name: name})
	}
	f.table.Want = append(f.table.Want, names...)
	if f.source.Columns == nil && columns != nil {
		f.source.Columns = slices.Clone(names)
	}
	var slab []float64
	return readFile(p, f, func(r *table.Reader) (row event.Row, err error) {
		if columns == nil {
			if columns, err = r.Numeric(); err != nil {
				return nil, err
			}
			for _, c := range columns {
				f.found = append(f.found, c.Name)
			}
		}
		n := len(columns)
		if len(slab) < n {
			slab = make([]float64, max(n, slabCells))
		}
		row, slab = slab[:n:n], slab[n:]
		for i := range columns {
			if row[i], err = r.Float(&columns[i]); err != nil {
				return nil, err
			}
		}
		return row, nil
	})
}
