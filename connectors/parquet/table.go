package parquet

import (
	"fmt"
	"os"
	"strings"

	pq "github.com/parquet-go/parquet-go"

	"github.com/braid/braid/event"
)

// table is an open file with a reader for each column that is wanted.
type table struct {
	file       *os.File
	footer     *pq.File
	size, rows int64
	kind       event.Kind
	columns    []tableColumn // in the order in which they are read
	scatters   bool          // a column has a [scatterer]
}

type tableColumn struct {
	columnReader
	name    string
	isIndex bool
}

// openTable opens a file and reads its footer.
func openTable(path string) (*table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	t := &table{file: f, kind: event.Positional}
	if t.footer, err = t.readFooter(); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// bind makes the readers, which begin at a row.
func (t *table) bind(file File, members []member, row int64) error {
	pagesOf := func(column *pq.Column) pages {
		return pages{file: t.file, size: t.size, column: column, groups: t.footer.Metadata().RowGroups, skip: row}
	}
	if file.Index != "" {
		column, err := findColumn(t.footer, file.Index)
		if err != nil {
			return err
		}
		var r columnReader
		if r, t.kind, err = newIndexReader(pagesOf(column), file.Unit); err != nil {
			return err
		}
		t.columns = append(t.columns, tableColumn{r, column.Name(), true})
	}
	var nulls []tableColumn
	for _, m := range members {
		column, err := findColumn(t.footer, m.name)
		if err != nil {
			return err
		}
		r, err := newMemberReader(pagesOf(column), m)
		if err != nil {
			return err
		}
		t.columns = append(t.columns, tableColumn{r, column.Name(), false})
		if s, ok := r.(*scatterer); ok {
			nulls = append(nulls, tableColumn{nullFiller{s}, column.Name(), false})
		}
	}
	t.columns, t.scatters = append(t.columns, nulls...), len(nulls) > 0
	return nil
}

func (t *table) readFooter() (_ *pq.File, err error) {
	defer asDamage(&err)
	info, err := t.file.Stat()
	if err != nil {
		return nil, err
	}
	t.size = info.Size()
	footer, err := pq.OpenFile(t.file, t.size, pq.SkipPageIndex(true), pq.SkipBloomFilters(true))
	if err != nil && strings.Contains(err.Error(), "no DecryptionConfig") { // it has no error value for this
		return nil, unsupported("it is encrypted, which cannot be read")
	}
	if err != nil {
		return nil, err
	}
	for _, g := range footer.RowGroups() {
		if g.NumRows() < 0 {
			return nil, fmt.Errorf("a row group claims %d rows", g.NumRows())
		}
		t.rows += g.NumRows()
	}
	// Some writers leave the total at 0.
	if footer.NumRows() != 0 && t.rows != footer.NumRows() || t.rows < 0 {
		return nil, fmt.Errorf("it claims %d rows, and its row groups %d", footer.NumRows(), t.rows)
	}
	return footer, nil
}

func findColumn(footer *pq.File, name string) (*pq.Column, error) {
	var names []string
	var exact, alike []*pq.Column
	for _, c := range footer.Root().Columns() {
		names = append(names, c.Name())
		if c.Name() == name {
			exact = append(exact, c)
		} else if strings.EqualFold(c.Name(), name) {
			alike = append(alike, c)
		}
	}
	if len(exact) > 0 {
		alike = exact
	}
	const listed = 50
	switch {
	case len(alike) == 0 && len(names) > listed:
		return nil, fmt.Errorf("there is no column %q among %q and %d more", name, names[:listed], len(names)-listed)
	case len(alike) == 0:
		return nil, fmt.Errorf("there is no column %q among %q", name, names)
	case len(alike) > 1:
		return nil, fmt.Errorf("column %q could be %q or %q", name, alike[0].Name(), alike[1].Name())
	case !alike[0].Leaf() || alike[0].Repeated():
		return nil, fmt.Errorf("column %q holds lists, maps or structs; only flat columns can be read", name)
	case lacksUnit(alike[0].Type()):
		return nil, fmt.Errorf("column %q holds times in a unit that is not known: the file is damaged, or of a later format", name)
	}
	return alike[0], nil
}

func (t *table) close() {
	_ = t.file.Close() // it was only read
}
