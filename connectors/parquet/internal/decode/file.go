// Package decode reads the flat columns of a Parquet file into fields of Go values.
//
// [Open] a file, find a [Column], and ask that for a [Reader]. Below a reader, a cursor
// decodes a few rows at a time from the column's pages, so memory does not grow with
// the file. Only the footer is left to the Parquet library. A damaged file gives an
// error, never a panic.
package decode

import (
	"fmt"
	"os"
	"strings"

	pq "github.com/parquet-go/parquet-go"
)

// File is an open Parquet file.
type File struct {
	Size, Rows int64

	file   *os.File
	footer *pq.File
}

// Open opens a file and reads its footer.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if f.footer, err = f.readFooter(); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Close ends the use of the file and of its readers.
func (f *File) Close() {
	_ = f.file.Close() // it was only read
}

// ReadAt reads the file's bytes as they are stored.
func (f *File) ReadAt(p []byte, offset int64) (int, error) { return f.file.ReadAt(p, offset) }

func (f *File) readFooter() (_ *pq.File, err error) {
	defer asDamage(&err)
	info, err := f.file.Stat()
	if err != nil {
		return nil, err
	}
	f.Size = info.Size()
	footer, err := pq.OpenFile(f.file, f.Size, pq.SkipPageIndex(true), pq.SkipBloomFilters(true))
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
		f.Rows += g.NumRows()
	}
	// Some writers leave the total at 0.
	if footer.NumRows() != 0 && f.Rows != footer.NumRows() || f.Rows < 0 {
		return nil, fmt.Errorf("it claims %d rows, and its row groups %d", footer.NumRows(), f.Rows)
	}
	return footer, nil
}

// Names returns the names of the columns.
func (f *File) Names() (names []string) {
	for _, c := range f.footer.Root().Columns() {
		names = append(names, c.Name())
	}
	return names
}

// Column is a flat column of a file, from some row on.
type Column struct{ pages pages }

// Name returns the name as the file spells it.
func (c Column) Name() string { return c.pages.column.Name() }

// Column returns the column of a name, or else the only one whose name differs from it
// in case. Its readers begin at a row.
func (f *File) Column(name string, row int64) (Column, error) {
	column, err := f.find(name)
	if err != nil {
		return Column{}, err
	}
	return Column{pages{file: f.file, size: f.Size, column: column, groups: f.footer.Metadata().RowGroups, skip: row}}, nil
}

func (f *File) find(name string) (*pq.Column, error) {
	var exact, alike []*pq.Column
	for _, c := range f.footer.Root().Columns() {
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
	switch names := f.Names(); {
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
