package parquet

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/braid/braid/connectors/parquet/internal/decode"
	"github.com/braid/braid/connectors/parquet/internal/records"
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/flat"
)

var unmarshalerType = reflect.TypeFor[encoding.TextUnmarshaler]()

// checkReadable fails for a member whose text cannot be turned back into its type.
func (m member) checkReadable() error {
	switch {
	case m.cell == flat.Marshaled && !reflect.PointerTo(m.typ).Implements(unmarshalerType):
		return fmt.Errorf("column %q is text, and type %v has no method UnmarshalText: make the field a string", m.name, m.typ)
	case m.cell == flat.Error && m.typ != errorType && flat.BasicCell(m.typ) == flat.Other:
		return fmt.Errorf("column %q is an error's text, which gives no %v: make the field an error or a string", m.name, m.typ)
	}
	return nil
}

// newMemberReader returns the reader of a column into a member of the values.
func newMemberReader(from decode.Column, m member) (decode.Reader, error) {
	if m.cell == flat.Error && m.typ != errorType {
		m.cell = flat.BasicCell(m.typ) // its text gives no value, but another column may
	}
	if f, ok := m.field(); ok {
		return from.Into(f)
	}
	f := records.Field{Name: m.name, Type: m.typ, Nullable: true}
	switch m.cell {
	case flat.Row:
		f.Type = floatType
	case flat.Marshaled, flat.Error:
		f.Type = stringType
	}
	values, err := from.Into(f)
	return &scatterer{member: m, values: values}, err
}

// scatterer is the decode.Reader of a member that is no field. It reads the column into
// records of its own, and then puts each value in its place in records that were clear.
type scatterer struct {
	member
	values   decode.Reader
	pointers []unsafe.Pointer // to the values last read; nil for a null
}

func (s *scatterer) Read(dst records.View) (int, error) {
	if n, err := s.values.Read(records.Of(records.Resize(&s.pointers, dst.Len), 1)); err != nil {
		return n, err
	}
	for i, value := range s.pointers {
		if value == nil {
			continue
		}
		if err := s.store(s.reach(dst, i), value); err != nil {
			return i, err
		}
	}
	return dst.Len, nil
}

func (s *scatterer) store(at, value unsafe.Pointer) error {
	switch s.cell {
	case flat.Row:
		row := (*event.Row)(at)
		if *row == nil {
			*row = make(event.Row, s.width)
		}
		(*row)[s.at] = *(*float64)(value)
	case flat.Error:
		*(*error)(at) = errors.New(*(*string)(value))
	case flat.Marshaled:
		return reflect.NewAt(s.typ, at).Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(*(*string)(value)))
	default:
		reflect.NewAt(s.typ, at).Elem().Set(reflect.NewAt(s.typ, value).Elem())
	}
	return nil
}

// nullFiller goes over a scatterer's nulls, once all columns have been read. A null is
// a nil pointer on the way, unless another column has given that pointer a target.
type nullFiller struct{ *scatterer }

func (s nullFiller) Read(dst records.View) (int, error) {
	for i, value := range s.pointers {
		at := s.find(dst, i)
		switch {
		case value != nil || at == nil || s.cell == flat.Error:
		case s.cell == flat.Row:
			_ = s.store(at, unsafe.Pointer(new(math.NaN()))) // only a text can fail
		case s.cell == flat.Float:
			reflect.NewAt(s.typ, at).Elem().SetFloat(math.NaN())
		default:
			return i, decode.NullDoesNotFit(s.typ)
		}
	}
	return dst.Len, nil
}
