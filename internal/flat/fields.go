package flat

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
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

// Qualify puts its parents in front of each name that occurs more than once.
func Qualify(names, parents []string) {
	count := map[string]int{}
	for _, name := range names {
		count[name]++
	}
	for i, name := range names {
		if count[name] > 1 {
			names[i] = parents[i] + name
		}
	}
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
		element := Field{f.Name + "_" + strconv.Itoa(i), f.Parents, t.Elem(), append(f.Path, i)}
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
		if err := w.add(Field{name, f.Parents, member.Type, append(f.Path, member.Index...)}, member.Anonymous); err != nil {
			return err
		}
	}
	embedded := anonymous && len(f.Path) > 0 // such as a mutex, which may well show nothing
	if len(w.fields) == before && t.Size() > 0 && !embedded {
		return fmt.Errorf("no column holds %q: type %v has no exported fields", f.Name, t)
	}
	return nil
}

// ErrorText returns the text of err. It reports false for nil, and for a nil
// pointer in an error, whose method would most likely panic.
func ErrorText(err error) (string, bool) {
	v := reflect.ValueOf(err)
	if err == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return "", false
	}
	return err.Error(), true
}
