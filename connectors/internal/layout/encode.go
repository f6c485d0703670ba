package layout

import (
	"encoding/binary"
	"reflect"
	"time"
	"unsafe"
)

var le = binary.LittleEndian

func encode(dst []byte, steps []step, base unsafe.Pointer) []byte {
	for i := range steps {
		s := &steps[i]
		switch p := unsafe.Add(base, s.offset); s.form {
		case bits8, boolean:
			dst = append(dst, *(*uint8)(p))
		case bits16:
			dst = le.AppendUint16(dst, *(*uint16)(p))
		case bits32:
			dst = le.AppendUint32(dst, *(*uint32)(p))
		case bits64:
			dst = le.AppendUint64(dst, *(*uint64)(p))
		case signed:
			dst = le.AppendUint64(dst, uint64(*(*int)(p)))
		case unsigned:
			dst = le.AppendUint64(dst, uint64(*(*uint)(p)))
		case text:
			v := *(*string)(p)
			dst = append(binary.AppendUvarint(dst, uint64(len(v))), v...)
		case moment:
			v := (*time.Time)(p)
			dst = le.AppendUint32(le.AppendUint64(dst, uint64(v.Unix())), uint32(v.Nanosecond()))
		case list:
			v, size := reflect.NewAt(s.typ, p).Elem(), s.typ.Elem().Size()
			dst = binary.AppendUvarint(dst, uint64(v.Len()))
			for j := range uintptr(v.Len()) {
				dst = encode(dst, s.elem, unsafe.Add(v.UnsafePointer(), j*size))
			}
		case pointer:
			if v := *(*unsafe.Pointer)(p); v == nil {
				dst = append(dst, 0)
			} else {
				dst = encode(append(dst, 1), s.elem, v)
			}
		}
	}
	return dst
}
