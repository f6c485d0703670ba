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
func Check[T any]() error { return CheckFresh(new(T)) }

// CheckFresh reports why a value that starts as *v could not be saved, and loaded
// into another that starts so.
func CheckFresh[T any](v *T) error {
	return checker{}.check(reflect.TypeFor[T](), unsafe.Pointer(v))
}

// checker holds the values that have been checked. A nil address stands for the
// zero value of a type.
type checker map[visit]bool

type visit struct {
	typ reflect.Type
	at  unsafe.Pointer
}

func (seen checker) check(t reflect.Type, at unsafe.Pointer) error {
	if seen[visit{t, at}] {
		return nil
	}
	seen[visit{t, at}] = true
	if at == nil {
		at = reflect.New(t).UnsafePointer()
	}
	v := reflect.NewAt(t, at).Elem()
	switch formOf(t) {
	case formRefused:
		return errRefused(t)
	case formCustom:
		if c, ok := v.Addr().Interface().(Checker); ok {
			return c.CheckState()
		}
	case formInterface:
		if v.IsNil() {
			return errNoFresh(t)
		}
		return seen.check(v.Elem().Type(), addressable(v.Elem()).UnsafePointer())
	case formStruct:
		for _, f := range savedFields(t) {
			if err := seen.check(f.Type, unsafe.Add(at, f.Offset)); err != nil {
				return fmt.Errorf("field %s: %w", f.Name, err)
			}
		}
	case formArray, formSlice:
		return seen.elements(v)
	case formMap:
		if err := seen.check(t.Key(), nil); err != nil {
			return err
		}
		return seen.check(t.Elem(), nil)
	case formPointer:
		return seen.check(t.Elem(), v.UnsafePointer())
	}
	return nil
}

func (seen checker) elements(v reflect.Value) error {
	elem := v.Type().Elem()
	if v.Len() == 0 || planFor(elem).raw > 0 {
		return seen.check(elem, nil)
	}
	for i := range v.Len() {
		if err := seen.check(elem, v.Index(i).Addr().UnsafePointer()); err != nil {
			return err
		}
	}
	return nil
}
