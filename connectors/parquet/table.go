package parquet

import (
	"github.com/braid/braid/connectors/parquet/internal/decode"
	"github.com/braid/braid/event"
)

// table is a reader for each column of a file that is wanted.
type table struct {
	kind     event.Kind
	columns  []tableColumn // in the order in which they are read
	scatters bool          // a column has a [scatterer]
}

type tableColumn struct {
	decode.Reader
	name    string
	isIndex bool
}

// bindTable makes the readers, which begin at a row.
func bindTable(from *decode.File, file File, members []member, row int64) (*table, error) {
	t := &table{kind: event.Positional}
	if file.Index != "" {
		column, err := from.Column(file.Index, row)
		if err != nil {
			return nil, err
		}
		var r decode.Reader
		if r, t.kind, err = column.AsIndex(file.Unit); err != nil {
			return nil, err
		}
		t.columns = append(t.columns, tableColumn{r, column.Name(), true})
	}
	var nulls []tableColumn
	for _, m := range members {
		column, err := from.Column(m.name, row)
		if err != nil {
			return nil, err
		}
		r, err := newMemberReader(column, m)
		if err != nil {
			return nil, err
		}
		t.columns = append(t.columns, tableColumn{r, column.Name(), false})
		if s, ok := r.(*scatterer); ok {
			nulls = append(nulls, tableColumn{nullFiller{s}, column.Name(), false})
		}
	}
	t.columns, t.scatters = append(t.columns, nulls...), len(nulls) > 0
	return t, nil
}
