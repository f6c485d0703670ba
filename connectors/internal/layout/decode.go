package layout

import (
	"encoding/binary"
	"reflect"
	"time"
	"unsafe"
)

// widths holds the fixed bytes of each form. The others start with a length.
var widths = [...]int{bits8: 1, bits16: 2, bits32: 4, bits64: 8, signed: 8, unsigned: 8, boolean: 1, moment: 12, pointer: 1}

// decoder remembers short strings, which are mostly keys that come again.
type decoder struct{ recent [1 << 10]string }

func (d *decoder) text(b []byte) string {
	var sample uint64 // a collision costs only an allocation
	switch n := len(b); {
	case n == 0 || n > 64:
		return string(b)
	case n < 4:
		sample = uint64(b[0]) | uint64(b[n/2])<<8 | uint64(b[n-1])<<16
	default:
		sample = uint64(le.Uint32(b))<<32 ^ uint64(le.Uint32(b[n/2-2:]))<<13 ^ uint64(le.Uint32(b[n-4:]))
	}
	known := &d.recent[(sample^sample>>29)*0x9e3779b97f4a7c15>>54]
	if *known != string(b) {
		*known = string(b)
	}
	return *known
}

func (d *decoder) decode(data []byte, steps []step, base unsafe.Pointer) (rest []byte, ok bool) {
	for i := range steps {
		s := &steps[i]
		if len(data) < widths[s.form] {
			return nil, false
		}
		b := data
		data, ok = data[widths[s.form]:], true
		switch p := unsafe.Add(base, s.offset); s.form {
		case bits8:
			*(*uint8)(p) = b[0]
		case bits16:
			*(*uint16)(p) = le.Uint16(b)
		case bits32:
			*(*uint32)(p) = le.Uint32(b)
		case bits64:
			*(*uint64)(p) = le.Uint64(b)
		case signed:
			n := int64(le.Uint64(b))
			*(*int)(p), ok = int(n), int64(int(n)) == n
		case unsigned:
			n := le.Uint64(b)
			*(*uint)(p), ok = uint(n), uint64(uint(n)) == n
		case boolean:
			*(*bool)(p), ok = b[0] == 1, b[0] <= 1
		case moment:
			*(*time.Time)(p) = time.Unix(int64(le.Uint64(b)), int64(le.Uint32(b[8:]))).UTC()
		case text:
			var n int
			n, data, ok = length(data)
			*(*string)(p), data = d.text(data[:n]), data[n:]
		case list:
			data, ok = d.list(data, s, reflect.NewAt(s.typ, p).Elem())
		case pointer:
			if *(*unsafe.Pointer)(p), ok = nil, b[0] == 0; b[0] == 1 {
				v := reflect.New(s.typ.Elem()).UnsafePointer()
				*(*unsafe.Pointer)(p) = v
				data, ok = d.decode(data, s.elem, v)
			}
		}
		if !ok {
			return nil, false
		}
	}
	return data, true
}

// length reads a count of things that each take at least a byte of the rest.
func length(data []byte) (n int, rest []byte, ok bool) {
	count, size := binary.Uvarint(data)
	if size <= 0 || count > uint64(len(data)-size) {
		return 0, nil, false
	}
	return int(count), data[size:], true
}

// list gives v new elements, since a reader may keep the old ones.
func (d *decoder) list(data []byte, s *step, v reflect.Value) ([]byte, bool) {
	n, data, ok := length(data)
	v.SetZero()
	v.Grow(n)
	v.SetLen(n)
	v.SetCap(n)
	for j, size := 0, s.typ.Elem().Size(); ok && j < n; j++ {
		data, ok = d.decode(data, s.elem, unsafe.Add(v.UnsafePointer(), uintptr(j)*size))
	}
	return data, ok
}
