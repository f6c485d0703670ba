package flat

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/braid/braid/event"
)

// MaxColumns bounds the columns of a file that is written, as the sources bound
// those of one that is read.
const MaxColumns = 1 << 16

// maxPointers ends the search through a type that points to itself.
const maxPointers = 8

// Field is a part of a value that goes into a file.
type Field struct {
	Name    string
	Parents string       // the names of the structs around it, each followed by _
	Type    reflect.Type // as declared, with its pointers
	Path    []int        // the fields and elements that lead to it
	Cell    Cell         // what it is, without its pointers
	Width   int          // of a row, once a [Table] has settled it
	IsSpan  bool         // see the function of that name
}

// In returns the field within v, without its pointers. It is invalid behind a nil one.
func (f *Field) In(v reflect.Value) reflect.Value {
	for depth := 0; ; depth++ {
		for v.Kind() == reflect.Pointer {
			v = v.Elem()
		}
		switch {
		case depth == len(f.Path) || !v.IsValid():
			return v
		case v.Kind() == reflect.Struct:
			v = v.Field(f.Path[depth])
		default:
			v = v.Index(f.Path[depth])
		}
	}
}

// RowIn returns the row that the field is, within a v that is addressable.
func (f *Field) RowIn(v reflect.Value) event.Row {
	if v = f.In(v); !v.IsValid() {
		return nil
	}
	return *v.Addr().Interface().(*event.Row)
}

// Fields lists the parts of a value of type t, which is called "value" if it has
// only itself. A struct's exported fields are named in lower case or by the
// struct tag with the key tag, where "-" skips one.
//
// It looks into structs, arrays and pointers to them, unless whole says that the
// type is one field. What it cannot look into is listed too, for the caller to
// write or refuse.
func Fields(t reflect.Type, tag string, whole func(reflect.Type) bool) ([]Field, error) {
	w := walker{tag: tag, whole: whole}
	err := w.add(Field{Name: "value", Type: t}, true)
	return w.fields, err
}

// Pointee returns t without its pointers.
func Pointee(t reflect.Type) reflect.Type {
	for range maxPointers {
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
	}
	return t
}

type walker struct {
	tag    string
	whole  func(reflect.Type) bool
	fields []Field
	within []reflect.Type // the types being looked into, to stop at a recursive one
}

// add appends f, or what it holds. A struct that is anonymous adds nothing to
// the names of its fields.
func (w *walker) add(f Field, anonymous bool) error {
	if len(w.fields) >= MaxColumns {
		return fmt.Errorf("the values have more than the limit of %d columns", MaxColumns)
	}
	f.Path = slices.Clip(f.Path)
	t := Pointee(f.Type)
	hasParts := t.Kind() == reflect.Array || t.Kind() == reflect.Struct
	if !hasParts || w.whole(f.Type) || slices.Contains(w.within, t) {
		if f.Cell = CellOf(t); f.Cell == Index && f.IsSpan {
			f.Cell = Int
		}
		w.fields = append(w.fields, f)
		return nil
	}
	w.within = append(w.within, t)
	defer func() { w.within = w.within[:len(w.within)-1] }()
	if t.Kind() == reflect.Array {
		return w.addElements(f, t)
	}
	return w.addMembers(f, t, anonymous)
}

func (w *walker) addElements(f Field, t reflect.Type) error {
	for i := range t.Len() {
		element := Field{Name: f.Name + "_" + strconv.Itoa(i), Parents: f.Parents, Type: t.Elem(), Path: append(f.Path, i), IsSpan: f.IsSpan}
		if err := w.add(element, false); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) addMembers(f Field, t reflect.Type, anonymous bool) error {
	if !anonymous {
		f.Parents += f.Name + "_"
	}
	before := len(w.fields)
	for member := range t.Fields() {
		tag := member.Tag.Get(w.tag)
		if tag == "-" || !member.IsExported() && (!member.Anonymous || member.Type.Kind() != reflect.Struct) {
			continue
		}
		name, _, _ := strings.Cut(tag, ",")
		if name == "" {
			name = strings.ToLower(member.Name)
		}
		part := Field{Name: name, Parents: f.Parents, Type: member.Type, Path: append(f.Path, member.Index...), IsSpan: IsSpan(member)}
		if err := w.add(part, member.Anonymous); err != nil {
			return err
		}
	}
	embedded := anonymous && len(f.Path) > 0 // such as a mutex, which may well show nothing
	if len(w.fields) == before && t.Size() > 0 && !embedded {
		return fmt.Errorf("no column holds %q: type %v has no exported fields", f.Name, t)
	}
	return nil
}
