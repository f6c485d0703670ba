package codec

import (
	"reflect"
	"strings"
	"sync"
	"unique"
	"unsafe"
)

// These types of the standard library would not work if their fields were only copied.

var (
	onceType   = reflect.TypeFor[sync.Once]()
	handleType = reflect.TypeFor[unique.Handle[string]]()
)

// belongsToTheProcess reports whether a type means nothing to another process.
func belongsToTheProcess(t reflect.Type) bool {
	switch t.PkgPath() {
	case "container/list", "weak":
		return true
	case "unique":
		return t != handleType
	}
	return false
}

// oncePlan saves whether a field of type sync.Once has run.
var oncePlan = &plan{
	typ: onceType, form: formScalar, least: 1, flat: true,
	save: func(e *Encoder, at unsafe.Pointer) { e.flag(hasRun(at)) },
	load: func(d *Decoder, at unsafe.Pointer) {
		once := (*sync.Once)(at)
		*once = sync.Once{}
		if d.flag() {
			once.Do(func() {})
		}
	},
}

func hasRun(once unsafe.Pointer) bool {
	return !reflect.NewAt(onceType, once).Elem().FieldByName("done").IsZero()
}

// isLock reports whether the type holds only what goroutines wait on.
func (p *plan) isLock() bool {
	return p.typ == reflect.TypeFor[sync.Mutex]() || p.typ == reflect.TypeFor[sync.RWMutex]() || p.typ == reflect.TypeFor[sync.WaitGroup]()
}

// amend changes the plan of a struct that needs more than its fields.
func (p *plan) amend() {
	save, load := p.save, p.load
	switch {
	case p.isLock(): // behind a pointer. Whoever holds it does not outlive the process.
		p.raw, p.flat = 0, true
		p.save = func(e *Encoder, _ unsafe.Pointer) { save(e, reflect.New(p.typ).UnsafePointer()) }
		p.load = func(d *Decoder, _ unsafe.Pointer) { load(d, reflect.New(p.typ).UnsafePointer()) }
	case p.typ == reflect.TypeFor[strings.Builder](): // it points to itself, to notice a copy
		p.flat = true
		self, _ := p.typ.FieldByName("addr")
		forget := func(at unsafe.Pointer) { *(*unsafe.Pointer)(unsafe.Add(at, self.Offset)) = nil }
		p.save = func(e *Encoder, at unsafe.Pointer) {
			clone := addressable(p.at(at)).UnsafePointer()
			forget(clone)
			save(e, clone)
		}
		p.load = func(d *Decoder, at unsafe.Pointer) {
			load(d, at)
			forget(at)
		}
	case p.typ == handleType:
		p.flat = true
		p.load = func(d *Decoder, at unsafe.Pointer) {
			load(d, at)
			if handle := (*unique.Handle[string])(at); *handle != (unique.Handle[string]{}) {
				*handle = unique.Make(handle.Value())
			}
		}
	}
}

// hasLock reports whether a struct holds a lock, or a pointer to one.
func hasLock(t reflect.Type) bool {
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if part := t.Field(i).Type; part.PkgPath() == "sync" || part.Kind() == reflect.Pointer && part.Elem().PkgPath() == "sync" {
			return true
		}
	}
	return false
}
