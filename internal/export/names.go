package export

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"

	"github.com/braid/braid/internal/flat"
)

// names returns the names of the value's columns, and fixes the width of its
// rows by the first value, which is invalid if there is none. known names the
// cells of a row, if the stream has names.
func (e *Encoder[T]) names(first reflect.Value, known []string) ([]string, error) {
	if e.Standard {
		return e.standardNames()
	}
	var names, parents []string
	for i := range e.fields {
		f := &e.fields[i]
		if !f.row {
			names, parents = append(names, f.Name), append(parents, f.Parents)
			continue
		}
		if f.width = len(f.rowIn(first)); !first.IsValid() {
			if f.width = len(known); e.Columns != nil {
				f.width = max(0, len(e.Columns)-len(e.fields)+1)
			}
		}
		for j := range f.width {
			name, parent := "c"+strconv.Itoa(j), f.Parents+f.Name+"_"
			if len(known) == f.width {
				name = known[j]
			}
			if len(f.Path) == 0 {
				parent = ""
			}
			names, parents = append(names, name), append(parents, parent)
		}
	}
	if e.Columns != nil {
		if len(e.Columns) != len(names) && (first.IsValid() || !e.hasRows()) {
			return nil, fmt.Errorf("sink.Columns gives %d names, but the values have %d columns; the index is named by sink.IndexColumn", len(e.Columns), len(names))
		}
		return e.Columns, nil
	}
	flat.Qualify(names, parents)
	return names, nil
}

func (e *Encoder[T]) hasRows() bool {
	for _, f := range e.fields {
		if f.row {
			return true
		}
	}
	return false
}

// checkNames reports a header that could not be read back.
func checkNames(names []string, indexed bool) error {
	if len(names) > flat.MaxColumns {
		return fmt.Errorf("%d columns are more than the limit of %d", len(names), flat.MaxColumns)
	}
	seen := map[string]bool{}
	for _, name := range names {
		switch {
		case name == "":
			return errors.New("a column has no name: name them with sink.Columns")
		case seen[name] && indexed && name == names[0]:
			return indexClash(name)
		case seen[name]:
			return fmt.Errorf("two columns are named %q: rename them with sink.Columns", name)
		}
		seen[name] = true
	}
	return nil
}

func indexClash(name string) error {
	return fmt.Errorf("the index and a column are both named %q: give the option sink.IndexColumn, sink.NoIndex or sink.Columns", name)
}
