// Package export writes events as lines of CSV or JSON.
package export

import (
	"encoding"
	"fmt"
	"reflect"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/flat"
)

// field is one cell of a line, or all those of a row.
type field struct {
	flat.Field
	write cellWriter
	row   bool
	width int // of a row, once it is known
}

var (
	rowType   = reflect.TypeFor[event.Row]()
	timeType  = reflect.TypeFor[time.Time]()
	textType  = reflect.TypeFor[encoding.TextMarshaler]()
	errorType = reflect.TypeFor[error]()
)

// fieldsOf lists the fields of a type, and fails if the format cannot hold one.
func fieldsOf(t reflect.Type, format *Format) ([]field, error) {
	parts, err := flat.Fields(t, format.tag, func(t reflect.Type) bool { return writerFor(flat.Pointee(t)) != nil })
	if err != nil {
		return nil, err
	}
	fields := make([]field, len(parts))
	for i, part := range parts {
		t := flat.Pointee(part.Type)
		f := field{Field: part, write: writerFor(t), row: t == rowType}
		if f.write == nil && format.json {
			f.write = jsonWriterFor(t)
		}
		if f.write == nil && !f.row {
			return nil, fmt.Errorf("no column holds %q, of type %v: skip the field with the tag `%s:\"-\"`", f.Name, t, format.tag)
		}
		fields[i] = f
	}
	return fields, nil
}

// in returns the field's value within v, which is invalid behind a nil pointer.
func (f *field) in(v reflect.Value) reflect.Value {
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

// rowIn returns the row that the field is.
func (f *field) rowIn(v reflect.Value) event.Row {
	if v = f.in(v); !v.IsValid() {
		return nil
	}
	return *v.Addr().Interface().(*event.Row)
}
