package untyped

import "unsafe"

// Field is one field of structs that lie side by side.
type Field struct {
	First  unsafe.Pointer
	Stride uintptr
}

// Field returns the field at an offset in each value of s, which must not be empty.
func (s Slice) Field(offset uintptr) Field { return Field{unsafe.Add(s.first, offset), s.typ.Size} }

// Gather sets to[i] = from[picks[i]] for each pick, where both are fields of type T.
func Gather[T any](to, from Field, picks []int32) {
	for i, pick := range picks {
		*(*T)(unsafe.Add(to.First, uintptr(i)*to.Stride)) = *(*T)(unsafe.Add(from.First, uintptr(pick)*from.Stride))
	}
}
