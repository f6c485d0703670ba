package parquet

import (
	"errors"

	"github.com/braid/braid/internal/files/flat"
)

// WriteOption configures [Write], as its namesake in package sink does a CSV file.
type WriteOption struct{ set func(*naming) }

// Columns names the columns that follow the index.
func Columns(names ...string) WriteOption {
	names = append([]string(nil), names...) // nil if there are none
	return WriteOption{func(n *naming) { n.Columns = names }}
}

// IndexColumn names the column of the index. With it, a positional stream's row
// numbers are written too.
func IndexColumn(name string) WriteOption {
	return WriteOption{func(n *naming) { n.Index, n.indexNamed = name, true }}
}

// NoIndex leaves the index out.
func NoIndex() WriteOption { return WriteOption{func(n *naming) { n.NoIndex = true }} }

// naming is what a file's columns are to be called.
type naming struct {
	flat.Naming
	indexNamed bool
}

func configure(opts []WriteOption) (flat.Naming, error) {
	var n naming
	for _, o := range opts {
		if o.set != nil {
			o.set(&n)
		}
	}
	switch {
	case n.indexNamed && n.NoIndex:
		return n.Naming, errors.New("give only one of parquet.IndexColumn and parquet.NoIndex")
	case n.indexNamed && n.Index == "":
		return n.Naming, errors.New("parquet.IndexColumn: the name is empty; parquet.NoIndex leaves the column out")
	}
	return n.Naming, nil
}
