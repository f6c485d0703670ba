// Package dialect looks at the head of a CSV or JSON Lines file, and says how it is
// written. Every guess about a file is made here, or in the part of package stamp that
// this calls. Where a file could be read in two ways, the answer is an error that names
// the option to give.
//
// [FindLayout] looks at the lines above the rows, and a [Head] at the opening rows.
// Together they fill in a [Dialect], which is plain data. What the head does not show
// stays open, as the decimal mark does among whole numbers. A reader that comes to a
// cell which depends on such a point asks a Head at that row. A point that has been
// settled never changes within a file.
package dialect

import (
	"slices"

	"github.com/braid/braid/internal/files/number"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// Dialect describes how a file is written.
type Dialect struct {
	// Layout is zero for JSON Lines.
	Layout syntax.Layout

	// Decimal is '.' or ',', or 0 while it is open.
	Decimal byte
	// Currencies holds the code beside each number of a column, by the column's key. It
	// is nil until the head has been looked at, and is never changed afterwards.
	Currencies map[string]string
	// Numeric lists the columns of numbers, if they were asked for.
	Numeric []Column

	// Index is nil until a row has needed one.
	Index *Index
}

// Index says where a row's index is, and how it is written.
type Index struct {
	// Columns is empty if the rows have no index. Otherwise it holds the one column, or
	// the parts of a time, and then one column for each of the notation's extras.
	Columns  []Column
	Notation stamp.Notation
}

// Column names a column.
type Column struct {
	Name string
	// Place is its position in a CSV file, from 1, since two may have one name. With 0,
	// the name is looked up.
	Place int
}

// In returns the column, ready to be read from rows of a format.
func (c Column) In(f syntax.Format) syntax.Column {
	if csv, ok := f.(*syntax.CSV); ok {
		return csv.ColumnAt(c.Name, c.Place)
	}
	return syntax.Column{Name: c.Name}
}

// Bind returns [Column.In] of each column.
func Bind(columns []Column, f syntax.Format) []syntax.Column {
	var bound []syntax.Column
	for _, c := range columns {
		bound = append(bound, c.In(f))
	}
	return bound
}

// Config holds the user's options, which override the guesses. The names of its fields
// are part of what a checkpoint compares.
type Config struct {
	JSON bool
	// Live says that no guess may wait for rows that have not arrived.
	Live bool
	// Want names columns that will be read, which helps to find the header.
	Want []string

	Separator  rune
	Quotes     syntax.Quotes
	HeaderLine int // from 1; negative for none
	DataLine   int // from 1
	Index      []string
	NoIndex    bool
	Stamp      stamp.Config
	Numbers    number.Parser
	Where      []Match
}

// Match keeps the rows that have one of Values in Column.
type Match struct {
	Column string
	Values []string
}

// WithLayout returns what a file that is laid out as l inherits from d, the dialect of
// the file before it.
func (d Dialect) WithLayout(l syntax.Layout, c *Config) Dialect {
	// A file with another separator was saved under other regional settings.
	if d.Layout.Separator != 0 && d.Layout.Separator != l.Separator {
		d.Decimal = c.Numbers.Decimal
	}
	if d.Index != nil && d.keepsIndex(l) {
		d.Index = &Index{Columns: byName(d.Index.Columns), Notation: d.Index.Notation}
	} else {
		d.Index = nil
	}
	d.Layout, d.Numeric = l, byName(d.Numeric)
	return d
}

// keepsIndex reports whether d's index holds for a file that is laid out as l. It does not
// if its columns are gone, as when their name states another offset, or if a new one
// could change the time.
func (d Dialect) keepsIndex(l syntax.Layout) bool {
	csv := syntax.NewCSV(l)
	for _, column := range d.Index.Columns {
		if csv.Find(&syntax.Column{Name: column.Name}) != nil {
			return false
		}
	}
	if d.Index.Columns == nil {
		return true
	}
	old := syntax.NewCSV(d.Layout)
	return !slices.ContainsFunc(l.Names, func(name string) bool {
		return mayChangeTime(name) && old.Find(&syntax.Column{Name: name}) != nil
	})
}

// byName returns the columns without their places.
func byName(columns []Column) []Column {
	var named []Column
	for _, c := range columns {
		named = append(named, Column{Name: c.Name})
	}
	return named
}
