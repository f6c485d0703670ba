package parquet

import (
	"errors"

	"github.com/braid/braid/internal/files/flat"
	"github.com/braid/braid/internal/files/rolling"
)

// WriteOption configures [Write], as its namesake in package sink does a CSV file.
type WriteOption struct{ set func(*options) }

// Columns names the columns that follow the index.
func Columns(names ...string) WriteOption {
	names = append([]string(nil), names...) // nil if there are none
	return WriteOption{func(o *options) { o.Columns = names }}
}

// IndexColumn names the column of the index. With it, a positional stream's row
// numbers are written too.
func IndexColumn(name string) WriteOption {
	return WriteOption{func(o *options) { o.Index, o.indexNamed = name, true }}
}

// NoIndex leaves the index out.
func NoIndex() WriteOption { return WriteOption{func(o *options) { o.NoIndex = true }} }

// options is what a file's columns are to be called, and when a new file begins.
type options struct {
	flat.Naming
	indexNamed bool
	roll       rolling.Rule
}

func configure(opts []WriteOption) (options, error) {
	var n options
	for _, o := range opts {
		if o.set != nil {
			o.set(&n)
		}
	}
	switch {
	case n.indexNamed && n.NoIndex:
		return n, errors.New("give only one of parquet.IndexColumn and parquet.NoIndex")
	case n.indexNamed && n.Index == "":
		return n, errors.New("parquet.IndexColumn: the name is empty; parquet.NoIndex leaves the column out")
	}
	return n, n.roll.Err()
}
