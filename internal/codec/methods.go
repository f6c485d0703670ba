package codec

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// custom plans a type that saves itself.
func (p *plan) custom(t reflect.Type) {
	p.least = 0
	p.save = func(e *Encoder, at unsafe.Pointer) {
		if e.descend() {
			reflect.NewAt(t, at).Interface().(Custom).SaveState(e)
			e.ascend()
		}
	}
	p.load = func(d *Decoder, at unsafe.Pointer) {
		if d.descend() {
			reflect.NewAt(t, at).Interface().(Custom).LoadState(d)
			d.ascend()
		}
	}
}

// binary plans a type with the methods of package encoding.
func (p *plan) binary(t reflect.Type) {
	p.save = func(e *Encoder, at unsafe.Pointer) {
		data, err := reflect.NewAt(t, at).Interface().(binaryValue).MarshalBinary()
		if err != nil {
			e.Fail(fmt.Errorf("saving a %v: %w", t, err))
		}
		e.Len(len(data))
		e.buf = append(e.buf, data...)
	}
	p.load = func(d *Decoder, at unsafe.Pointer) {
		data := slices.Clone(d.take(d.Len()))
		if d.err != nil {
			return
		}
		if err := reflect.NewAt(t, at).Interface().(binaryValue).UnmarshalBinary(data); err != nil {
			d.Fail(fmt.Errorf("loading a %v: %w", t, err))
		}
	}
}

// refuse plans a type that cannot be saved.
func (p *plan) refuse(t reflect.Type) {
	p.save = func(e *Encoder, _ unsafe.Pointer) { e.Fail(errRefused(t)) }
	p.load = func(d *Decoder, _ unsafe.Pointer) { d.Fail(errRefused(t)) }
}

func errRefused(t reflect.Type) error {
	return fmt.Errorf("a %v cannot be saved: tag its field `checkpoint:\"-\"` if it holds no state, "+
		"or give the type that holds it the methods MarshalBinary and UnmarshalBinary", t)
}
