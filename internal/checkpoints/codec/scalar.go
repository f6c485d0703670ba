package codec

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

func bytesAt(at unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(at), n) }

func (p *plan) scalar() {
	p.flat = true
	switch t := p.typ; t.Kind() {
	case reflect.String:
		p.save = func(e *Encoder, at unsafe.Pointer) { e.text(*(*string)(at)) }
		p.load = func(d *Decoder, at unsafe.Pointer) { *(*string)(at) = d.text() }
	case reflect.Bool:
		p.save = func(e *Encoder, at unsafe.Pointer) { e.flag(*(*bool)(at)) }
		p.load = func(d *Decoder, at unsafe.Pointer) { *(*bool)(at) = d.flag() }
	case reflect.Int:
		p.save = func(e *Encoder, at unsafe.Pointer) { e.signed(int64(*(*int)(at))) }
		p.load = func(d *Decoder, at unsafe.Pointer) { *(*int)(at) = narrowed[int](d, d.signed()) }
	case reflect.Uint:
		p.save = func(e *Encoder, at unsafe.Pointer) { e.buf = binary.AppendUvarint(e.buf, uint64(*(*uint)(at))) }
		p.load = func(d *Decoder, at unsafe.Pointer) { *(*uint)(at) = narrowed[uint](d, d.number()) }
	case reflect.Complex64, reflect.Complex128:
		p.sized(int(t.Size()), int(t.Size())/2)
	default:
		p.sized(int(t.Size()), int(t.Size()))
	}
}

// sized plans a value of one or two numbers, each a word long.
func (p *plan) sized(size, word int) {
	p.least = size
	if littleEndian {
		p.asInMemory(size)
		return
	}
	swap := func(b []byte) {
		for number := range slices.Chunk(b, word) {
			slices.Reverse(number)
		}
	}
	p.save = func(e *Encoder, at unsafe.Pointer) {
		e.buf = append(e.buf, bytesAt(at, size)...)
		swap(e.buf[len(e.buf)-size:])
	}
	p.load = func(d *Decoder, at unsafe.Pointer) {
		copy(bytesAt(at, size), d.take(size))
		swap(bytesAt(at, size))
	}
}

// asInMemory plans a value whose saved form is its own bytes.
func (p *plan) asInMemory(size int) {
	p.raw, p.least = size, size
	p.save = func(e *Encoder, at unsafe.Pointer) { e.buf = append(e.buf, bytesAt(at, size)...) }
	p.load = func(d *Decoder, at unsafe.Pointer) { copy(bytesAt(at, size), d.take(size)) }
}

func (e *Encoder) flag(set bool) {
	if set {
		e.Len(1)
	} else {
		e.Len(0)
	}
}

func (d *Decoder) flag() bool {
	n := d.number()
	if n > 1 {
		d.Fail(errCutOff)
	}
	return n == 1
}

func (e *Encoder) signed(n int64) { e.buf = binary.AppendVarint(e.buf, n) }

// signed undoes the zigzag of binary.AppendVarint.
func (d *Decoder) signed() int64 {
	n := d.number()
	return int64(n>>1) ^ -int64(n&1)
}

// narrowed converts a number that a 64-bit machine may have saved.
func narrowed[To int | uint, From int64 | uint64](d *Decoder, n From) To {
	if From(To(n)) != n {
		d.Fail(fmt.Errorf("the saved number %d is too large for this machine's %T", n, To(0)))
	}
	return To(n)
}
