package source

import (
	"reflect"
	"unsafe"

	"github.com/braid/braid/internal/files/structs"
	"github.com/braid/braid/internal/files/table"
	"github.com/braid/braid/stage"
)

func readStructs[T any](p *stage.Pipeline, f *file) stage.Stream[T] {
	return fileSource[T](p, f, f.structDecoders(reflect.TypeFor[T]()))
}

// structDecoders returns a function that makes decoders of values of type t.
func (f *file) structDecoders(t reflect.Type) func() decoder {
	fields, err := structs.New(t, f.table.JSON)
	if err != nil {
		refuse(&f.source, "%v", err)
	}
	return func() decoder {
		rows := table.NewReader(f.table)
		rows.Expect(fields.Names())
		return decoder{rows, func(into unsafe.Pointer) error { return fields.Read(rows, into) }}
	}
}
