package codec

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// custom plans a type that saves itself.
func (p *plan) custom() {
	p.least = 0
	p.save = func(e *Encoder, at unsafe.Pointer) {
		if e.descend() {
			reflect.NewAt(p.typ, at).Interface().(Custom).SaveState(e)
			e.ascend()
		}
	}
	p.load = func(d *Decoder, at unsafe.Pointer) {
		if d.descend() {
			reflect.NewAt(p.typ, at).Interface().(Custom).LoadState(d)
			d.ascend()
		}
	}
}

// binary plans a type with the methods of package encoding.
func (p *plan) binary() {
	p.flat = true
	p.save = func(e *Encoder, at unsafe.Pointer) {
		data, err := reflect.NewAt(p.typ, at).Interface().(binaryValue).MarshalBinary()
		if err != nil {
			e.Fail(fmt.Errorf("saving a %v: %w", p.typ, err))
		}
		e.Len(len(data))
		e.buf = append(e.buf, data...)
	}
	p.load = func(d *Decoder, at unsafe.Pointer) {
		data := slices.Clone(d.take(d.Len()))
		if d.err != nil {
			return
		}
		detach(p.at(at), 0)
		if err := reflect.NewAt(p.typ, at).Interface().(binaryValue).UnmarshalBinary(data); err != nil {
			d.Fail(fmt.Errorf("loading a %v: %w", p.typ, err))
		}
	}
}

// detach gives a value its own copy of the data that it refers to, since its
// UnmarshalBinary may write there. A pointer to more than data, such as a client,
// is a setting and stays.
func detach(v reflect.Value, depth int) {
	const deepest = 8                                            // which also ends a cycle
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // an unexported field too
	if v.IsZero() || depth == deepest || v.Type() == zoneType || v.Type().PkgPath() == "unique" {
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, part := range v.Fields() {
			detach(part, depth)
		}
	case reflect.Slice:
		clone := reflect.MakeSlice(v.Type(), v.Len(), v.Cap())
		reflect.Copy(clone, v)
		v.Set(clone)
		fallthrough
	case reflect.Array:
		for i := 0; i < v.Len() && planFor(v.Type().Elem()).raw == 0; i++ {
			detach(v.Index(i), depth+1)
		}
	case reflect.Map:
		v.Set(cloneMap(v))
	case reflect.Pointer:
		if isData(planFor(v.Type().Elem())) {
			v.Set(addressable(v.Elem()))
			detach(v.Elem(), depth+1)
		}
	}
}

// isData reports whether a type holds no function, channel, interface or lock.
func isData(p *plan) bool {
	return !slices.ContainsFunc(p.reach(), func(part *plan) bool {
		hasLock := part.form == formStruct && len(part.fields) < part.typ.NumField()
		return hasLock || part.form == formRefused || part.form == formInterface
	})
}

// refuse plans a type that cannot be saved.
func (p *plan) refuse() {
	p.save = func(e *Encoder, _ unsafe.Pointer) { e.Fail(errRefused(p.typ)) }
	p.load = func(d *Decoder, _ unsafe.Pointer) { d.Fail(errRefused(p.typ)) }
}

func errRefused(t reflect.Type) error {
	return fmt.Errorf("a %v cannot be saved: tag its field `checkpoint:\"-\"` if it holds no state, "+
		"or give the type that holds it the methods MarshalBinary and UnmarshalBinary", t)
}
