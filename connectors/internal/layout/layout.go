// Package layout turns Go values into bytes and back without changing a bit,
// which JSON cannot do for NaN, nor gob for a negative zero.
package layout

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"
)

// Layout encodes values of type T.
type Layout[T any] struct {
	name  string
	steps []step
}

// step moves one field that is not itself a struct of fields.
type step struct {
	form   form
	offset uintptr
	typ    reflect.Type
	elem   []step // of a slice or pointer
}

type form uint8

const (
	bits8 form = iota
	bits16
	bits32
	bits64
	signed   // an int, always sent as 64 bits
	unsigned // a uint, likewise
	boolean
	text
	moment
	list
	pointer
)

var scalars = map[reflect.Kind]form{
	reflect.Int8: bits8, reflect.Uint8: bits8, reflect.Int16: bits16, reflect.Uint16: bits16,
	reflect.Int32: bits32, reflect.Uint32: bits32, reflect.Float32: bits32,
	reflect.Int64: bits64, reflect.Uint64: bits64, reflect.Float64: bits64,
	reflect.Int: signed, reflect.Uint: unsigned, reflect.Bool: boolean, reflect.String: text,
}

// Of returns the layout of T, or the reason why it has none.
func Of[T any]() (*Layout[T], error) {
	steps, name, err := plan(reflect.TypeFor[T](), 0, nil)
	return &Layout[T]{name, steps}, err
}

// String describes the encoding, as in "{Key:string,Value:[]float64}".
func (l *Layout[T]) String() string { return l.name }

// Append appends the encoding of *v.
func (l *Layout[T]) Append(dst []byte, v *T) []byte { return encode(dst, l.steps, unsafe.Pointer(v)) }

// Decoder returns a function that sets *v from the whole of data, and keeps no
// part of data. It is for one goroutine.
func (l *Layout[T]) Decoder() func(data []byte, v *T) error {
	d, steps := new(decoder), l.steps
	return func(data []byte, v *T) error {
		if rest, ok := d.decode(data, steps, unsafe.Pointer(v)); !ok || len(rest) > 0 {
			return errors.New("the bytes are not a value of type " + reflect.TypeFor[T]().String())
		}
		return nil
	}
}

func plan(t reflect.Type, offset uintptr, within []reflect.Type) (steps []step, name string, err error) {
	if slices.Contains(within, t) {
		return nil, "", fmt.Errorf("type %v contains itself", t)
	}
	within = append(within, t)
	switch f, scalar := scalars[t.Kind()]; {
	case scalar:
		return []step{{f, offset, t, nil}}, t.Kind().String(), nil
	case t == reflect.TypeFor[time.Time]():
		return []step{{moment, offset, t, nil}}, "time", nil
	case t.Kind() == reflect.Slice && t.Elem().Size() > 0:
		steps, name, err = plan(t.Elem(), 0, within)
		return []step{{list, offset, t, steps}}, "[]" + name, err
	case t.Kind() == reflect.Pointer:
		steps, name, err = plan(t.Elem(), 0, within)
		return []step{{pointer, offset, t, steps}}, "*" + name, err
	case t.Kind() != reflect.Struct:
		return nil, "", fmt.Errorf("type %v has no built-in encoding", t)
	}
	var names []string
	for field := range t.Fields() {
		if !field.IsExported() && (!field.Anonymous || field.Type.Kind() != reflect.Struct) {
			return nil, "", fmt.Errorf("field %s of type %v is not exported", field.Name, t)
		}
		more, name, err := plan(field.Type, offset+field.Offset, within)
		if err != nil {
			return nil, "", err
		}
		steps, names = append(steps, more...), append(names, field.Name+":"+name)
	}
	return steps, "{" + strings.Join(names, ",") + "}", nil
}
