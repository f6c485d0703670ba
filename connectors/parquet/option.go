package parquet

import (
	"errors"
	"slices"

	"github.com/braid/braid/event"
)

// WriteOption configures [Write], as its namesake in package sink does a CSV file.
type WriteOption struct{ set func(*naming) }

// Columns names the columns that follow the index.
func Columns(names ...string) WriteOption {
	names = slices.Clone(names)
	return WriteOption{func(n *naming) { n.names = names }}
}

// IndexColumn names the column of the index. With it, a positional stream's row
// numbers are written too.
func IndexColumn(name string) WriteOption {
	return WriteOption{func(n *naming) { n.index, n.indexNamed = name, true }}
}

// NoIndex leaves the index out.
func NoIndex() WriteOption { return WriteOption{func(n *naming) { n.noIndex = true }} }

// naming is what a file's columns are to be called.
type naming struct {
	index               string // empty if it is left out, or not yet known
	names               []string
	indexNamed, noIndex bool
}

func (n *naming) configure(opts []WriteOption) error {
	for _, o := range opts {
		if o.set != nil {
			o.set(n)
		}
	}
	switch {
	case n.indexNamed && n.noIndex:
		return errors.New("give only one of parquet.IndexColumn and parquet.NoIndex")
	case n.indexNamed && n.index == "":
		return errors.New("parquet.IndexColumn: the name is empty; parquet.NoIndex leaves the column out")
	}
	return nil
}

// nameIndex gives the index the usual name of its kind, unless an option decides.
func (n *naming) nameIndex(kind event.Kind) {
	if !n.indexNamed && !n.noIndex {
		n.index = map[event.Kind]string{event.Times: "time", event.Ticks: "tick"}[kind]
	}
}
