package codec

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"
)

// errorText plans an error. Its type and what it wraps are lost.
func (p *plan) errorText() {
	p.save = func(e *Encoder, at unsafe.Pointer) {
		err := *(*error)(at)
		e.flag(err != nil)
		if err != nil {
			e.text(err.Error())
		}
	}
	p.load = func(d *Decoder, at unsafe.Pointer) {
		var err error
		if d.flag() {
			err = errors.New(d.text())
		}
		*(*error)(at) = err
	}
}

// basicTypes are those that an empty interface may hold: the ones that can be
// made again from a number. A type's place in the list is part of the format.
var basicTypes = []reflect.Type{
	nil,
	reflect.TypeFor[bool](), reflect.TypeFor[string](), reflect.TypeFor[float32](), reflect.TypeFor[float64](),
	reflect.TypeFor[int](), reflect.TypeFor[int8](), reflect.TypeFor[int16](), reflect.TypeFor[int32](), reflect.TypeFor[int64](),
	reflect.TypeFor[uint](), reflect.TypeFor[uint8](), reflect.TypeFor[uint16](), reflect.TypeFor[uint32](), reflect.TypeFor[uint64](),
	reflect.TypeFor[[]byte](), reflect.TypeFor[[]string](), reflect.TypeFor[[]float64](), reflect.TypeFor[[]any](),
	reflect.TypeFor[map[string]any](), reflect.TypeFor[json.Number](), reflect.TypeFor[time.Time](), reflect.TypeFor[time.Duration](),
}

// basic plans an empty interface.
func (p *plan) basic(t reflect.Type) {
	p.save = func(e *Encoder, at unsafe.Pointer) {
		v := *(*any)(at)
		number := slices.Index(basicTypes, reflect.TypeOf(v))
		if number < 0 {
			e.Fail(fmt.Errorf("a value of type any holds a %T, which could not be made again: give the field that type", v))
			return
		}
		e.Len(number)
		if v != nil {
			planFor(basicTypes[number]).save(e, addressable(reflect.ValueOf(v)).UnsafePointer())
		}
	}
	p.load = func(d *Decoder, at unsafe.Pointer) {
		field := reflect.NewAt(t, at).Elem()
		switch number := d.number(); {
		case number == 0:
			field.SetZero()
		case number >= uint64(len(basicTypes)):
			d.Fail(errCutOff)
		default:
			v := reflect.New(basicTypes[number])
			planFor(basicTypes[number]).load(d, v.UnsafePointer())
			field.Set(v.Elem())
		}
	}
}

// addressable returns a pointer to a copy of v.
func addressable(v reflect.Value) reflect.Value {
	pointer := reflect.New(v.Type())
	pointer.Elem().Set(v)
	return pointer
}

// dynamic plans an interface with methods. It is loaded into the value that the
// fresh one holds, since no type can be made from its name.
func (p *plan) dynamic(t reflect.Type) {
	p.save = func(e *Encoder, at unsafe.Pointer) {
		field := reflect.NewAt(t, at).Elem()
		e.flag(!field.IsNil())
		if field.IsNil() || !e.descend() {
			return
		}
		held := field.Elem()
		if held.Kind() != reflect.Pointer || held.IsNil() {
			held = addressable(held)
		}
		e.put(held.Type().Elem(), held.UnsafePointer())
		e.ascend()
	}
	p.load = func(d *Decoder, at unsafe.Pointer) {
		field := reflect.NewAt(t, at).Elem()
		switch held := field.Elem(); {
		case !d.flag():
			field.SetZero()
		case field.IsNil():
			d.Fail(errNoFresh(t))
		case held.Kind() == reflect.Pointer && !held.IsNil():
			d.get(held.Type().Elem(), held.UnsafePointer())
		default:
			loaded := addressable(held)
			d.get(held.Type(), loaded.UnsafePointer())
			field.Set(loaded.Elem())
		}
	}
}

func errNoFresh(t reflect.Type) error {
	return fmt.Errorf("a %v is an interface that starts as nil, so there is nothing to load into: "+
		"use a concrete type, or give it its value in the initial state", t)
}
