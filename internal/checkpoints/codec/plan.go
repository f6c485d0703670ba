package codec

import (
	"encoding"
	"reflect"
	"sync"
	"time"
	"unsafe"
)

// plan says how to save and load one type. It is worked out once.
type plan struct {
	typ    reflect.Type
	form   form
	layout string
	least  int // the fewest bytes that a saved value takes
	raw    int // if positive, the value's size: it is saved as it lies in memory

	// These treat a value as data. A user's state goes through a [saver] instead.
	save func(*Encoder, unsafe.Pointer)
	load func(*Decoder, unsafe.Pointer)

	fields, skipped []field // of a struct
	key, elem       *plan
	convert         func(from, to unsafe.Pointer) error // of formConverted, from an elem

	flat   bool // it can share no memory, and leaves out no field
	named  bool // it holds a zone or an error, which the initial state may hold too
	locked bool // see hasLock
	own    bool // it is one of braid's private structs; see isOwn

	reached     []*plan // see reach
	reachedOnce sync.Once
}

// sealed reports whether a value of the type is saved the same way in a user's state
// as anywhere else.
func (p *plan) sealed() bool { return p.flat || p.own || p.form == formCustom || p.form == formRefused }

// at returns the value of the type that lies at an address.
func (p *plan) at(at unsafe.Pointer) reflect.Value { return reflect.NewAt(p.typ, at).Elem() }

// nth returns the address of one of the values that lie side by side.
func (p *plan) nth(first unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(first, uintptr(i)*p.typ.Size())
}

// reach returns the plan and those of all its parts, however deep.
func (p *plan) reach() []*plan {
	p.reachedOnce.Do(func() {
		seen := map[*plan]bool{nil: true}
		for todo := []*plan{p}; len(todo) > 0; todo = todo[1:] {
			next := todo[0]
			if seen[next] {
				continue
			}
			seen[next] = true
			p.reached = append(p.reached, next)
			todo = append(todo, next.key, next.elem)
			for _, f := range next.fields {
				todo = append(todo, f.plan)
			}
		}
	})
	return p.reached
}

var (
	plans    sync.Map   // of reflect.Type to *plan, complete ones only
	planning sync.Mutex // so that each type has one plan
)

// targetOf returns the plan and the address of what a pointer leads to.
func targetOf(pointer any) (*plan, unsafe.Pointer) {
	v := reflect.ValueOf(pointer)
	return planFor(v.Type().Elem()), v.UnsafePointer()
}

func planFor(t reflect.Type) *plan {
	if p, ok := plans.Load(t); ok {
		return p.(*plan)
	}
	planning.Lock()
	defer planning.Unlock()
	begun := planner{}
	p := begun.plan(t)
	for t, p := range begun {
		plans.Store(t, p)
	}
	return p
}

// planner holds the plans under way, which a recursive type refers to before
// they are complete.
type planner map[reflect.Type]*plan

func (begun planner) plan(t reflect.Type) *plan {
	if p, ok := plans.Load(t); ok {
		return p.(*plan)
	}
	if p := begun[t]; p != nil {
		return p
	}
	p := &plan{typ: t, form: formOf(t), layout: layoutOf(t, nil), least: 1, locked: hasLock(t), own: isOwn(t)}
	begun[t] = p
	switch p.form {
	case formRefused:
		p.refuse()
	case formCustom:
		p.custom()
	case formBinary:
		p.binary()
	case formTime:
		p.time()
	case formZone:
		p.zone()
	case formError:
		p.error()
	case formAny:
		p.basic()
	case formInterface:
		p.dynamic()
	case formScalar:
		p.scalar()
	case formStruct:
		p.structure(begun)
		p.amend()
	case formArray:
		p.array(begun.plan(t.Elem()))
	case formSlice:
		p.slice(begun.plan(t.Elem()))
	case formMap:
		p.mapping(begun.plan(t.Key()), begun.plan(t.Elem()))
	case formPointer:
		p.pointer(begun.plan(t.Elem()))
	}
	return p
}

// form is the way in which a type is saved. For those without parts, it is also
// the layout.
type form string

const (
	formRefused   form = "refused"
	formCustom    form = "custom"
	formBinary    form = "binary"
	formTime      form = "time"
	formZone      form = "zone"
	formError     form = "error"
	formAny       form = "any"
	formInterface form = "interface"
	formScalar    form = "scalar"
	formStruct    form = "struct"
	formArray     form = "array"
	formSlice     form = "slice"
	formMap       form = "map"
	formPointer   form = "pointer"
	formConverted form = "converted" // only an [Evolution] has such plans
)

type binaryValue interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

var (
	timeType  = reflect.TypeFor[time.Time]()
	zoneType  = reflect.TypeFor[*time.Location]()
	errorType = reflect.TypeFor[error]()
)

func formOf(t reflect.Type) form {
	switch {
	case t == timeType:
		return formTime
	case t == zoneType:
		return formZone
	case t == errorType:
		return formError
	case hasOwn(t, reflect.TypeFor[Custom]()):
		return formCustom
	case hasOwn(t, reflect.TypeFor[binaryValue]()):
		return formBinary
	case belongsToTheProcess(t):
		return formRefused
	}
	switch t.Kind() {
	case reflect.Func, reflect.Chan, reflect.UnsafePointer, reflect.Uintptr:
		return formRefused
	case reflect.Interface:
		if t.NumMethod() == 0 {
			return formAny
		}
		return formInterface
	case reflect.Struct:
		return formStruct
	case reflect.Array:
		return formArray
	case reflect.Slice:
		return formSlice
	case reflect.Map:
		return formMap
	case reflect.Pointer:
		return formPointer
	}
	return formScalar
}

// hasOwn reports whether *t has the methods, and cannot have them from a field
// that it embeds. Those would save that field and lose the others.
func hasOwn(t, methods reflect.Type) bool {
	if !reflect.PointerTo(t).Implements(methods) {
		return false
	}
	if t.Kind() != reflect.Struct {
		return true
	}
	for f := range t.Fields() {
		if f.Anonymous && (f.Type.Implements(methods) || reflect.PointerTo(f.Type).Implements(methods)) {
			return false
		}
	}
	return true
}
