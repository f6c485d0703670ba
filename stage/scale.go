package stage

import (
	"reflect"
	"unsafe"
)

// scale estimates the memory that an event of some type keeps alive: its own, that
// of the strings and slices in it, and that of what it points to. It follows no
// pointer, since another goroutine may be writing there.
type scale struct {
	size     uintptr // of a value itself
	fixed    int
	runs     []run
	pointers bool // the garbage collector looks inside a value
}

// run is a string or slice within a value.
type run struct {
	offset uintptr
	each   int // bytes for each element
}

// maxRuns bounds the work of weighing a value that holds an array of strings.
const maxRuns = 64

func newScale(t reflect.Type) scale {
	s := scale{size: t.Size(), fixed: int(t.Size()) + 8} // with the index
	s.add(t, 0)
	return s
}

func (s *scale) add(t reflect.Type, offset uintptr) {
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			s.add(f.Type, offset+f.Offset)
		}
	case reflect.Array:
		for i := range min(t.Len(), maxRuns) {
			s.add(t.Elem(), offset+uintptr(i)*t.Elem().Size())
		}
	case reflect.String:
		s.addRun(run{offset, 1})
	case reflect.Slice:
		s.addRun(run{offset, int(t.Elem().Size())})
	case reflect.Pointer:
		s.pointers = true
		s.fixed += int(t.Elem().Size())
	case reflect.Map, reflect.Interface, reflect.Chan, reflect.Func, reflect.UnsafePointer:
		s.pointers = true
	}
}

func (s *scale) addRun(r run) {
	s.pointers = true
	if len(s.runs) < maxRuns {
		s.runs = append(s.runs, r)
	}
}

// weigh returns the mean bytes of a few of the n values that begin at first.
func (s *scale) weigh(first unsafe.Pointer, n int) int {
	if len(s.runs) == 0 || n == 0 {
		return s.fixed
	}
	const samples = 8
	total, count := 0, 0
	for i := 0; i < n; i += (n + samples - 1) / samples {
		for _, r := range s.runs {
			// A slice's header begins as a string's does, with the length second.
			header := (*string)(unsafe.Add(first, uintptr(i)*s.size+r.offset))
			total += len(*header) * r.each
		}
		count++
	}
	return s.fixed + total/count
}
