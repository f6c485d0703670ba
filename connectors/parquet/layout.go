package parquet

import (
	"fmt"
	"reflect"
	"time"
	"unsafe"

	"github.com/braid/braid/internal/flat"
)

// field is the place of one column's value within a Go value.
type field struct {
	name     string
	typ      reflect.Type // without the pointer
	nullable bool         // the field is a pointer
	offset   uintptr
}

var (
	timeType  = reflect.TypeFor[time.Time]()
	floatType = reflect.TypeFor[float64]()
	errorType = reflect.TypeFor[error]()
)

// fieldsOf lists the columns of t, named as in a CSV file. Only structs held by
// value are flattened, so every field lies at a fixed offset.
func fieldsOf(t reflect.Type) ([]field, error) {
	parts, err := flat.Fields(t, "parquet", func(t reflect.Type) bool { return t.Kind() != reflect.Struct || t == timeType })
	if err != nil {
		return nil, err
	}
	if len(parts) == 0 {
		return nil, fmt.Errorf("type %v has no exported fields", t)
	}
	var names, parents []string
	for _, part := range parts {
		names, parents = append(names, part.Name), append(parents, part.Parents)
	}
	flat.Qualify(names, parents)
	fields := make([]field, len(parts))
	for i, part := range parts {
		f := field{name: names[i], typ: part.Type, offset: offsetOf(t, part.Path)}
		if f.typ.Kind() == reflect.Pointer {
			f.typ, f.nullable = f.typ.Elem(), true
		}
		if !f.fitsAColumn() {
			return nil, fmt.Errorf("no column holds %q, of type %v: use numbers, bools, strings, times, "+
				"pointers to those, errors, or structs of them; the tag `parquet:\"-\"` skips a field", f.name, part.Type)
		}
		fields[i] = f
	}
	return fields, nil
}

func offsetOf(t reflect.Type, path []int) (offset uintptr) {
	for _, i := range path {
		offset += t.Field(i).Offset
		t = t.Field(i).Type
	}
	return offset
}

func (f field) fitsAColumn() bool {
	kind := f.typ.Kind()
	number := kind >= reflect.Int && kind <= reflect.Float64 && kind != reflect.Uintptr
	return number || kind == reflect.Bool || kind == reflect.String || f.typ == timeType || f.typ == errorType && !f.nullable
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
