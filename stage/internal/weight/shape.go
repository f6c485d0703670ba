package weight

import (
	"reflect"
	"sync"
	"time"
)

// shape is where a type keeps memory alive beyond its own bytes.
type shape struct {
	typ   reflect.Type
	parts []part
	deep  bool // a part leads to more than a run of plain values
}

// part is a string, slice, pointer, map or interface within a value.
type part struct {
	offset uintptr
	typ    reflect.Type
	each   uintptr // bytes for each element of a string or slice
}

// maxParts bounds the work of weighing a value that holds an array of strings.
const maxParts = 64

var shapes sync.Map // of reflect.Type to *shape

func shapeOf(t reflect.Type) *shape {
	if s, known := shapes.Load(t); known {
		return s.(*shape)
	}
	s := &shape{typ: t}
	s.add(t, 0)
	shapes.Store(t, s)
	return s
}

func (s *shape) add(t reflect.Type, offset uintptr) {
	switch kind := t.Kind(); kind {
	case reflect.Struct:
		if t == reflect.TypeFor[time.Time]() { // its zone is shared
			return
		}
		for f := range t.Fields() {
			s.add(f.Type, offset+f.Offset)
		}
	case reflect.Array:
		for i := range min(t.Len(), maxParts) {
			s.add(t.Elem(), offset+uintptr(i)*t.Elem().Size())
		}
	case reflect.String, reflect.Slice, reflect.Pointer, reflect.Map, reflect.Interface:
		s.deep = s.deep || kind != reflect.String && (kind != reflect.Slice || t.Elem().Kind() > reflect.Complex128)
		next := part{offset: offset, typ: t}
		switch kind {
		case reflect.String:
			next.each = 1
		case reflect.Slice:
			next.each = t.Elem().Size()
		}
		if len(s.parts) < maxParts {
			s.parts = append(s.parts, next)
		}
	}
}
