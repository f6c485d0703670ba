package codec

import (
	"fmt"
	"reflect"
	"unsafe"
)

// Checker is a [Custom] type that can tell, while it is still empty, whether
// what it will hold can be saved.
type Checker interface{ CheckState() error }

// Check reports why a T could not be saved, and loaded into its zero value.
func Check[T any]() error { return CheckType(reflect.TypeOf((*T)(nil)).Elem()) }

// CheckType is Check for a type that is known at run time.
func CheckType(t reflect.Type) error { return checker{}.check(planFor(t), nil) }

// CheckFresh reports why a value that starts as *v could not be saved, and loaded
// into another that starts so.
func CheckFresh(v any) error { return checker{}.check(targetOf(v)) }

// CheckState is CheckFresh for a user's state that has been surveyed.
func CheckState(v any, initial *Initial) error {
	return checker{initial: &initial.outline}.check(targetOf(v))
}

type checker struct {
	initial *outline        // nil outside a user's state
	seen    map[target]bool // a nil address stands for the zero value of a type
}

func (c checker) check(p *plan, at unsafe.Pointer) error {
	if c.seen[target{at, p}] || p.flat {
		return nil
	}
	put(&c.seen, target{at, p}, true)
	if at == nil {
		at = reflect.New(p.typ).UnsafePointer()
	}
	if p.own {
		c.initial = nil
	}
	v := p.at(at)
	switch p.form {
	case formRefused:
		return errRefused(p.typ)
	case formCustom:
		if custom, ok := v.Addr().Interface().(Checker); ok {
			return custom.CheckState()
		}
	case formInterface:
		return c.dynamic(v)
	case formStruct:
		for _, f := range p.fields {
			if err := c.field(f, at); err != nil {
				return fmt.Errorf("field %s: %w", f.name, err)
			}
		}
	case formArray, formSlice:
		return c.elements(p.elem, v)
	case formMap:
		if err := c.check(p.key, nil); err != nil {
			return err
		}
		return c.check(p.elem, nil)
	case formPointer:
		return c.check(p.elem, v.UnsafePointer())
	}
	return nil
}

func (c checker) field(f field, parent unsafe.Pointer) error {
	if f.option == keyed {
		return CheckKey(f.typ.Key())
	}
	return c.check(f.plan, f.in(parent))
}

func (c checker) dynamic(v reflect.Value) error {
	if v.IsNil() {
		if c.initial != nil {
			for _, t := range c.initial.types {
				if t != nil && t.Implements(v.Type()) {
					return nil
				}
			}
		}
		return errNoFresh(v.Type())
	}
	inner, at := contents(v.Elem())
	noteStepper(inner, at)
	if c.initial == nil {
		c.initial = stepperOf(inner)
	}
	return c.check(planFor(v.Elem().Type()), addressable(v.Elem()).UnsafePointer())
}

func (c checker) elements(elem *plan, v reflect.Value) error {
	if v.Len() == 0 || elem.flat {
		return c.check(elem, nil)
	}
	for i := range v.Len() {
		if err := c.check(elem, v.Index(i).Addr().UnsafePointer()); err != nil {
			return err
		}
	}
	return nil
}
