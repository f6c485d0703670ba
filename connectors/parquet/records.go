package parquet

import "unsafe"

// records views a slice as n values that lie stride bytes apart, so that one
// column can be moved at a time without reflection for each value.
type records struct {
	base   unsafe.Pointer
	stride uintptr
	n      int
}

// recordsOf views s as records of width elements each.
func recordsOf[T any](s []T, width int) records {
	var zero T
	return records{unsafe.Pointer(unsafe.SliceData(s)), unsafe.Sizeof(zero) * uintptr(width), len(s) / width}
}

// cell returns the field at offset in record i. F must have that field's
// memory layout.
func cell[F any](r records, i int, offset uintptr) *F {
	return (*F)(unsafe.Add(r.base, uintptr(i)*r.stride+offset))
}
