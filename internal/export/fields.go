// Package export writes events as lines of CSV or JSON.
package export

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/braid/braid/event"
)

// maxCells bounds the cells of a line, as the sources do.
const maxCells = 1 << 16

// field is one cell of a line, or all those of a row.
type field struct {
	name    string
	parents string // the names of the structs around it, each followed by _
	path    []int  // the fields and elements that lead to it
	write   cellWriter
	row     bool
	width   int // of a row, once it is known
}

var (
	rowType  = reflect.TypeFor[event.Row]()
	timeType = reflect.TypeFor[time.Time]()
	textType = reflect.TypeFor[encoding.TextMarshaler]()
)

// flattener lists the fields of a type.
type flattener struct {
	format *Format
	fields []field
	within []reflect.Type
}

// add appends f, or what it holds. A struct that is anonymous adds nothing to
// the names of its fields.
func (fl *flattener) add(f field, t reflect.Type, anonymous bool) error {
	for range 8 {
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
	}
	f.path, f.row = slices.Clip(f.path), t == rowType
	switch f.write = writerFor(t); {
	case len(fl.fields) >= maxCells:
		return fmt.Errorf("the values have more than the limit of %d columns", maxCells)
	case f.row || f.write != nil:
	case t.Kind() == reflect.Array && !slices.Contains(fl.within, t):
		return fl.addElements(f, t)
	case t.Kind() == reflect.Struct && !slices.Contains(fl.within, t):
		return fl.addMembers(f, t, anonymous)
	case fl.format.json && slices.Contains([]reflect.Kind{reflect.Slice, reflect.Map, reflect.Interface}, t.Kind()):
		f.write = writeJSON
	default:
		return fmt.Errorf("no column holds %q, of type %v: skip the field with the tag `%s:\"-\"`", f.name, t, fl.format.tag)
	}
	fl.fields = append(fl.fields, f)
	return nil
}

func (fl *flattener) enter(t reflect.Type) (leave func()) {
	fl.within = append(fl.within, t)
	return func() { fl.within = fl.within[:len(fl.within)-1] }
}

func (fl *flattener) addElements(f field, t reflect.Type) error {
	defer fl.enter(t)()
	for i := range t.Len() {
		element := field{name: f.name + "_" + strconv.Itoa(i), parents: f.parents, path: append(f.path, i)}
		if err := fl.add(element, t.Elem(), false); err != nil {
			return err
		}
	}
	return nil
}

func (fl *flattener) addMembers(f field, t reflect.Type, anonymous bool) error {
	defer fl.enter(t)()
	if !anonymous {
		f.parents += f.name + "_"
	}
	before := len(fl.fields)
	for member := range t.Fields() {
		tag := member.Tag.Get(fl.format.tag)
		if tag == "-" || !member.IsExported() && (!member.Anonymous || member.Type.Kind() != reflect.Struct) {
			continue
		}
		name, _, _ := strings.Cut(tag, ",")
		if name == "" {
			name = strings.ToLower(member.Name)
		}
		inner := field{name: name, parents: f.parents, path: append(f.path, member.Index...)}
		if err := fl.add(inner, member.Type, member.Anonymous); err != nil {
			return err
		}
	}
	if len(fl.fields) == before && t.Size() > 0 && (!anonymous || len(f.path) == 0) {
		return fmt.Errorf("no column holds %q: type %v has no exported fields", f.name, t)
	}
	return nil
}

// in returns the field's value within v, which is invalid behind a nil pointer.
func (f *field) in(v reflect.Value) reflect.Value {
	for depth := 0; ; depth++ {
		for v.Kind() == reflect.Pointer {
			v = v.Elem()
		}
		switch {
		case depth == len(f.path) || !v.IsValid():
			return v
		case v.Kind() == reflect.Struct:
			v = v.Field(f.path[depth])
		default:
			v = v.Index(f.path[depth])
		}
	}
}

// rowIn returns the row that the field is.
func (f *field) rowIn(v reflect.Value) event.Row {
	if v = f.in(v); !v.IsValid() {
		return nil
	}
	return *v.Addr().Interface().(*event.Row)
}
