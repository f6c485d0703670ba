// Package records views Go values as the rows of a table, so that one column can be
// moved at a time without reflection for each value.
package records

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/braid/braid/internal/base/untyped"
)

// View is Len records that lie Stride bytes apart.
type View struct {
	base   unsafe.Pointer
	Stride uintptr
	Len    int
}

// Of views s as records of width elements each.
func Of[T any](s []T, width int) View {
	var zero T
	return View{unsafe.Pointer(unsafe.SliceData(s)), unsafe.Sizeof(zero) * uintptr(width), len(s) / width}
}

// OfUntyped views each value of s as a record.
func OfUntyped(s untyped.Slice) View { return View{s.First(), s.Type().Size, s.Len()} }

// Cell returns the field at offset in record i. F must have that field's
// memory layout.
func Cell[F any](v View, i int, offset uintptr) *F {
	return (*F)(unsafe.Add(v.base, uintptr(i)*v.Stride+offset))
}

// Field is the place of one column's value within a record.
type Field struct {
	Name     string
	Type     reflect.Type // without the pointer
	Nullable bool         // the field is a pointer
	Offset   uintptr
}

// GoType returns the type of the field, with its pointer.
func (f Field) GoType() reflect.Type {
	if f.Nullable {
		return reflect.PointerTo(f.Type)
	}
	return f.Type
}

// Integer is the types of a field that holds a whole number.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Resize gives *s the length n, in the memory that it has if that is enough, and
// returns it. The values are arbitrary.
func Resize[T any](s *[]T, n int) []T {
	*s = slices.Grow((*s)[:0], n)[:n]
	return *s
}
