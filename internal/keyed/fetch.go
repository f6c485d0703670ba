package keyed

import (
	"reflect"
	"strings"
	"unsafe"
)

// pointersIn adds the places of the first few saved pointers in a value that lies at an offset.
func pointersIn(t reflect.Type, offset uintptr, places []uintptr) []uintptr {
	const few = 4
	switch kind := t.Kind(); {
	case len(places) == few:
	case kind == reflect.Pointer && t.Elem().Size() > 0 || kind == reflect.Map:
		return append(places, offset)
	case kind == reflect.Interface: // its type comes first
		return append(places, offset+unsafe.Sizeof(uintptr(0)))
	case kind == reflect.Struct:
		for f := range t.Fields() {
			if !strings.HasPrefix(f.Tag.Get("checkpoint"), "-") {
				places = pointersIn(f.Type, offset+f.Offset, places)
			}
		}
	}
	return places
}

// fetch reads a little of all that saving some keys will. Changed keys lie all over memory, and
// as in lookUp, the processor then waits for many at once. What it reads may be anyone's, and is
// not used.
//
//go:norace
func (e *Engine) fetch(keys []keyRef) {
	for _, ref := range keys {
		s := e.shards[ref.shard]
		key := s.slotAt(ref.id)
		for _, place := range s.pointersAt {
			if first := *(**byte)(unsafe.Add(unsafe.Pointer(key), place)); first != nil {
				s.warmth += uint32(*first)
			}
		}
		if s.keys.kind == stringKey {
			if text := *(*string)(s.keyOf(key)); text != "" {
				s.warmth += uint32(text[0])
			}
		}
		if _, timer := s.timers.of(ref.id); timer != 0 {
			s.warmth += uint32(s.timers.timer(timer).turn)
		}
	}
}
