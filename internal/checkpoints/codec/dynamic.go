package codec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"
)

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
func (p *plan) basic() {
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
		switch number := d.number(); {
		case number == 0:
			p.at(at).SetZero()
		case number >= uint64(len(basicTypes)):
			d.Fail(errCutOff)
		default:
			v := reflect.New(basicTypes[number])
			planFor(basicTypes[number]).load(d, v.UnsafePointer())
			p.at(at).Set(v.Elem())
		}
	}
}

// addressable returns a pointer to a copy of v.
func addressable(v reflect.Value) reflect.Value {
	pointer := reflect.New(v.Type())
	pointer.Elem().Set(v)
	return pointer
}

// contents returns the value that an interface holds or, if that is a pointer, its target.
func contents(held reflect.Value) (*plan, unsafe.Pointer) {
	if held.Kind() != reflect.Pointer || held.IsNil() {
		held = addressable(held)
	}
	return planFor(held.Type().Elem()), held.UnsafePointer()
}

// dynamic plans an interface with methods in one of braid's own structs. It holds the
// state of a window function, which is always of the type that its constructor makes,
// and is loaded into the one that the constructor has made. A user's function has a
// user's state.
func (p *plan) dynamic() {
	p.save = func(e *Encoder, at unsafe.Pointer) {
		field := p.at(at)
		e.flag(!field.IsNil())
		if field.IsNil() || !e.descend() {
			return
		}
		inner, innerAt := contents(field.Elem())
		e.putState(inner, innerAt, start{initial: cmp.Or(e.initial, noInitial), outline: stepperOf(inner)})
		e.ascend()
	}
	p.load = func(d *Decoder, at unsafe.Pointer) {
		field := p.at(at)
		switch held := field.Elem(); {
		case !d.flag():
			field.SetZero()
		case field.IsNil():
			d.Fail(errNoFresh(p.typ))
		default:
			inner, innerAt := contents(held)
			d.getState(inner, innerAt, start{initial: cmp.Or(d.initial, noInitial), outline: stepperOf(inner)}, d.owned)
			if inner.typ == held.Type() {
				field.Set(inner.at(innerAt))
			}
		}
	}
}

func errNoFresh(t reflect.Type) error {
	return fmt.Errorf("a %v is an interface that starts as nil, so there is nothing to load into: "+
		"use a concrete type, or give it its value in the initial state", t)
}

// typeName tells a type from the others of a program.
func typeName(t reflect.Type) string {
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		return "*" + typeName(t.Elem())
	}
	if t.Name() == "" {
		return t.String()
	}
	return t.PkgPath() + "." + t.Name()
}
