package codec

import (
	"fmt"
	"reflect"
	"time"
	"unsafe"
)

// Canonical returns a function that makes keys equal if a restart could not tell them
// apart, or nil if == does that already. == on times also compares the addresses of
// their zones and their monotonic readings, and neither outlives the process. So
// each time becomes what it would be loaded as.
func Canonical[K comparable]() func(K) K {
	times := TimesIn(reflect.TypeOf((*K)(nil)).Elem())
	if times == nil {
		return nil
	}
	return func(key K) K {
		times.Canonicalize(unsafe.Pointer(&key))
		return key
	}
}

// Times is where the values of a type may hold a time.
type Times struct{ times, anys []uintptr }

// TimesIn returns the Times of a type, or nil if it has none.
func TimesIn(key reflect.Type) *Times {
	found := new(Times)
	eachPart(key, 0, func(t reflect.Type, offset uintptr) {
		if t == timeType {
			found.times = append(found.times, offset)
		} else if t.Kind() == reflect.Interface && t.NumMethod() == 0 {
			found.anys = append(found.anys, offset)
		}
	})
	if found.times == nil && found.anys == nil {
		return nil
	}
	return found
}

// Canonicalize makes a key [Canonical] where it lies.
func (in *Times) Canonicalize(key unsafe.Pointer) {
	for _, offset := range in.times {
		t := (*time.Time)(unsafe.Add(key, offset))
		*t = canonicalTime(*t)
	}
	for _, offset := range in.anys {
		held := (*any)(unsafe.Add(key, offset))
		if t, ok := (*held).(time.Time); ok {
			*held = canonicalTime(t)
		}
	}
}

func canonicalTime(t time.Time) time.Time {
	t = t.Round(0)
	if zone := t.Location(); zone == time.UTC || zone == time.Local {
		return t.In(zone)
	}
	return t.In(zoneOf(t).find(t))
}

// eachPart calls f for a type and for each value that lies within it.
func eachPart(t reflect.Type, offset uintptr, f func(t reflect.Type, offset uintptr)) {
	f(t, offset)
	switch kind := t.Kind(); {
	case kind == reflect.Struct && t != timeType && t.PkgPath() != "unique":
		for part := range t.Fields() {
			eachPart(part.Type, offset+part.Offset, f)
		}
	case kind == reflect.Array && planFor(t.Elem()).raw == 0:
		for i := range t.Len() {
			eachPart(t.Elem(), offset+uintptr(i)*t.Elem().Size(), f)
		}
	}
}

// CheckKey reports why a key of a type, once it is [Canonical], would not be the same
// key after a restart.
func CheckKey(key reflect.Type) (err error) {
	eachPart(key, 0, func(t reflect.Type, _ uintptr) {
		switch p := planFor(t); {
		case t == errorType:
			err = fmt.Errorf("a key of type %v holds an error, which is compared by its address, and a restart changes that: key by its text", key)
		case t.Kind() == reflect.Pointer:
			err = fmt.Errorf("a key of type %v is compared by its address, which a restart changes: key by a name or a number", key)
		case len(p.skipped) > 0:
			err = fmt.Errorf("a key of type %v would be another key without its field %s: remove that field's tag", key, p.skipped[0].name)
		}
	})
	if err != nil {
		return err
	}
	return checker{}.check(planFor(key), nil)
}
