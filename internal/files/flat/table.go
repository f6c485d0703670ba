package flat

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"

	"github.com/braid/braid/event"
)

// Naming overrides the names that a [Table] would choose.
type Naming struct {
	Index   string
	NoIndex bool
	Columns []string // those after the index
}

// Table is the one rule by which every file names and flattens a stream's values.
type Table struct {
	Fields []Field
	// IndexName is that of the first column, or empty if the index is left out.
	IndexName string
	// Provisional says that a first event could change the columns.
	Provisional bool

	naming       Naming
	tag, options string
}

// NewTable returns the table for values of type t. tag is the key of the struct tags
// that name fields, and options the package whose options the errors recommend.
func NewTable(t reflect.Type, tag, options string, naming Naming) (*Table, error) {
	fields, err := Fields(t, tag, func(t reflect.Type) bool { return isOneCell(Pointee(t)) })
	return &Table{Fields: fields, naming: naming, tag: tag, options: options}, err
}

// isOneCell reports a type that is not flattened. An error that has no size has
// nothing to say that differs from row to row, and gets no column.
func isOneCell(t reflect.Type) bool {
	cell := CellOf(t)
	return cell != Other && (cell != Error || t.Size() > 0)
}

// Settle returns the names of the columns, and fixes the width of rows by the first
// value. That is invalid if there is none yet, and Settle may be called again when
// there is. rowNames names the cells of a row, if the stream has names.
func (t *Table) Settle(kind event.Kind, rowNames []string, first reflect.Value) ([]string, error) {
	t.settleWidths(rowNames, first)
	names := Names(t.Fields, rowNames)
	if given := t.naming.Columns; given != nil {
		if len(given) != len(names) {
			return nil, fmt.Errorf("%s.Columns gives %d names, but the values have %d columns; the index is named by %[1]s.IndexColumn",
				t.options, len(given), len(names))
		}
		names = given
	}
	t.IndexName = t.indexName(kind)
	mayBeRenamed := t.IndexName != "" && t.naming.Index == "" && kind == event.Unknown
	t.Provisional = t.Provisional || mayBeRenamed
	if err := t.checkNames(names, !mayBeRenamed); err != nil {
		return nil, err
	}
	if t.IndexName != "" {
		names = append([]string{t.IndexName}, names...)
	}
	if len(names) == 0 && first.IsValid() {
		return nil, errors.New("there is no column to write")
	}
	return names, nil
}

func (t *Table) settleWidths(rowNames []string, first reflect.Value) {
	var rows []*Field
	for i := range t.Fields {
		if t.Fields[i].Cell == Row {
			rows = append(rows, &t.Fields[i])
		}
	}
	t.Provisional = len(rows) > 0 && !first.IsValid() && t.naming.Columns == nil && len(rowNames) == 0
	spare := max(0, len(t.naming.Columns)-(len(t.Fields)-len(rows)))
	for i, f := range rows {
		switch {
		case first.IsValid():
			f.Width = len(f.RowIn(first))
		case t.naming.Columns != nil: // the rows share the names that are left
			f.Width = spare / (len(rows) - i)
			spare -= f.Width
		default:
			f.Width = len(rowNames)
		}
	}
}

// Names returns a name for each field, and for each cell of a row. One that would
// occur more than once gets its parents' in front.
func Names(fields []Field, rowNames []string) []string {
	var names, parents []string
	for _, f := range fields {
		if f.Cell != Row {
			names, parents = append(names, f.Name), append(parents, f.Parents)
			continue
		}
		for j := range f.Width {
			name, parent := "c"+strconv.Itoa(j), f.Parents+f.Name+"_"
			if len(rowNames) == f.Width {
				name = rowNames[j]
			}
			if len(f.Path) == 0 {
				parent = ""
			}
			names, parents = append(names, name), append(parents, parent)
		}
	}
	count := map[string]int{}
	for _, name := range names {
		count[name]++
	}
	for i, name := range names {
		if count[name] > 1 {
			names[i] = parents[i] + name
		}
	}
	return names
}

func (t *Table) indexName(kind event.Kind) string {
	switch {
	case t.naming.NoIndex:
		return ""
	case t.naming.Index != "" || kind == event.Positional:
		return t.naming.Index
	case kind == event.Ticks:
		return "tick"
	}
	return "time"
}

// checkNames reports names that could not be read back.
func (t *Table) checkNames(names []string, withIndex bool) error {
	if len(names) > MaxColumns || len(names) == MaxColumns && t.IndexName != "" {
		return fmt.Errorf("the columns are more than the limit of %d", MaxColumns)
	}
	seen := map[string]bool{}
	for _, name := range names {
		switch {
		case name == "":
			return fmt.Errorf("a column has no name: name them with %s.Columns", t.options)
		case name == t.IndexName && withIndex:
			return t.IndexClash()
		case seen[name]:
			return fmt.Errorf("two columns are named %q: rename them with %s.Columns", name, t.options)
		}
		seen[name] = true
	}
	return nil
}

// IndexClash is the error for a column that is named as the index is.
func (t *Table) IndexClash() error {
	return fmt.Errorf("the index and a column are both named %q: give the option %s.IndexColumn, %[2]s.NoIndex or %[2]s.Columns", t.IndexName, t.options)
}

// NoColumnHolds is the error for a field that a format cannot write.
func (t *Table) NoColumnHolds(f Field) error {
	return fmt.Errorf("no column holds %q, of type %v: skip the field with the tag `%s:\"-\"`", f.Name, Pointee(f.Type), t.tag)
}

// WrongWidth is the error for a row that does not fit the field's columns.
func (f *Field) WrongWidth(row event.Row) error {
	return fmt.Errorf("the row has %d columns, but the first had %d", len(row), f.Width)
}
