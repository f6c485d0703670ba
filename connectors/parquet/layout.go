package parquet

import (
	"fmt"
	"reflect"
	"strings"
	"time"
	"unsafe"
)

// field is the place of one column's value within a Go value.
type field struct {
	name     string
	parents  string       // the names of the structs around it, each followed by _
	typ      reflect.Type // without the pointer
	nullable bool         // the field is a pointer
	offset   uintptr
}

var (
	timeType  = reflect.TypeFor[time.Time]()
	floatType = reflect.TypeFor[float64]()
)

// fieldsOf lists the columns of t. Nested structs are flattened, and fields
// that would share a name get those of their parents in front.
func fieldsOf(t reflect.Type) ([]field, error) {
	fields, err := appendFields(nil, field{name: "value", typ: t}, true)
	if err != nil {
		return nil, err
	}
	if len(fields) == 0 {
		return nil, fmt.Errorf("type %v has no exported fields", t)
	}
	count := map[string]int{}
	for _, f := range fields {
		count[f.name]++
	}
	for i, f := range fields {
		if count[f.name] > 1 {
			fields[i].name = f.parents + f.name
		}
	}
	return fields, nil
}

func appendFields(fields []field, f field, unnamed bool) ([]field, error) {
	if f.typ.Kind() == reflect.Pointer {
		f.typ, f.nullable = f.typ.Elem(), true
	}
	switch kind := f.typ.Kind(); {
	case f.typ == timeType, kind == reflect.String, kind >= reflect.Bool && kind <= reflect.Float64 && kind != reflect.Uintptr:
		return append(fields, f), nil
	case kind != reflect.Struct || f.nullable:
		return nil, fmt.Errorf("no column holds %q, of type %v: use numbers, bools, strings, times, "+
			"pointers to those, or structs of them; the tag `parquet:\"-\"` skips a field", f.name, f.goType())
	}
	if !unnamed {
		f.parents += f.name + "_"
	}
	before := len(fields)
	for member := range f.typ.Fields() {
		tag := member.Tag.Get("parquet")
		if tag == "-" || !member.IsExported() && (!member.Anonymous || member.Type.Kind() != reflect.Struct) {
			continue
		}
		name, _, _ := strings.Cut(tag, ",")
		if name == "" {
			name = strings.ToLower(member.Name)
		}
		var err error
		fields, err = appendFields(fields, field{name, f.parents, member.Type, false, f.offset + member.Offset}, member.Anonymous)
		if err != nil {
			return nil, err
		}
	}
	if len(fields) == before && !unnamed && f.typ.Size() > 0 {
		return nil, fmt.Errorf("no column holds %q: type %v has no exported fields", f.name, f.typ)
	}
	return fields, nil
}

func (f field) goType() reflect.Type {
	if f.nullable {
		return reflect.PointerTo(f.typ)
	}
	return f.typ
}

// rowFields lays out named numbers side by side, as in an event.Row.
func rowFields(names []string) []field {
	fields := make([]field, len(names))
	for i, name := range names {
		fields[i] = field{name: name, typ: floatType, offset: uintptr(i) * floatType.Size()}
	}
	return fields
}

// records views a slice as n values that lie stride bytes apart, so that one
// column can be moved at a time without reflection for each value.
type records struct {
	base   unsafe.Pointer
	stride uintptr
	n      int
}

// recordsOf views s as records of width elements each.
func recordsOf[T any](s []T, width int) records {
	var zero T
	return records{unsafe.Pointer(unsafe.SliceData(s)), unsafe.Sizeof(zero) * uintptr(width), len(s) / width}
}

// cell returns the field at offset in record i. F must have that field's
// memory layout.
func cell[F any](r records, i int, offset uintptr) *F {
	return (*F)(unsafe.Add(r.base, uintptr(i)*r.stride+offset))
}
