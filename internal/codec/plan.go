package codec

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// plan says how to save and load one type. It is worked out once.
type plan struct {
	layout string
	least  int // the fewest bytes that a saved value takes
	raw    int // if positive, the value's size: it is saved as it lies in memory
	save   func(*Encoder, unsafe.Pointer)
	load   func(*Decoder, unsafe.Pointer)
}

var (
	plans    sync.Map   // of reflect.Type to *plan, complete ones only
	planning sync.Mutex // so that each type has one plan
)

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
	p := &plan{layout: layoutOf(t, nil), least: 1}
	begun[t] = p
	switch formOf(t) {
	case formRefused:
		p.refuse(t)
	case formCustom:
		p.custom(t)
	case formBinary:
		p.binary(t)
	case formTime:
		p.time()
	case formZone:
		p.zone()
	case formError:
		p.errorText()
	case formAny:
		p.basic(t)
	case formInterface:
		p.dynamic(t)
	case formScalar:
		p.scalar(t)
	case formStruct:
		p.fields(t, begun)
	case formArray:
		p.array(t, begun.plan(t.Elem()))
	case formSlice:
		p.slice(t, begun.plan(t.Elem()))
	case formMap:
		p.mapping(t, begun.plan(t.Key()), begun.plan(t.Elem()))
	case formPointer:
		p.pointer(t, begun.plan(t.Elem()))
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
)

type binaryValue interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

func formOf(t reflect.Type) form {
	switch {
	case t == reflect.TypeFor[time.Time]():
		return formTime
	case t == reflect.TypeFor[*time.Location]():
		return formZone
	case t == reflect.TypeFor[error]():
		return formError
	case hasOwn(t, reflect.TypeFor[Custom]()):
		return formCustom
	case hasOwn(t, reflect.TypeFor[binaryValue]()):
		return formBinary
	case t.PkgPath() == "container/list": // its elements point into the list's own struct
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

// savedFields returns a struct's saved fields under their saved names, in order.
func savedFields(t reflect.Type) []reflect.StructField {
	var fields []reflect.StructField
	for f := range t.Fields() {
		name, _ := strings.CutSuffix(f.Tag.Get("checkpoint"), addedOption)
		f.Name = cmp.Or(name, f.Name)
		if f.Name != "-" && f.Name != "_" && f.Type.PkgPath() != "sync" {
			fields = append(fields, f)
		} else if f.Name != "-" && f.Type == reflect.TypeFor[sync.Map]() {
			fields = append(fields, f) // unlike a lock it holds data, so it must be refused
		}
	}
	slices.SortStableFunc(fields, func(a, b reflect.StructField) int { return cmp.Compare(a.Name, b.Name) })
	return fields
}

// layoutOf describes t inside the given types. A type within itself is written
// as the number of levels up at which it stands.
func layoutOf(t reflect.Type, outer []reflect.Type) string {
	if i := slices.Index(outer, t); i >= 0 {
		return "^" + strconv.Itoa(len(outer)-i)
	}
	outer = append(outer, t)
	switch form := formOf(t); form {
	case formScalar:
		return t.Kind().String()
	case formStruct:
		var parts []string
		for _, f := range savedFields(t) {
			if isAdded(f) {
				f.Name = addedMark + f.Name
			}
			parts = append(parts, f.Name+":"+layoutOf(f.Type, outer))
		}
		return "{" + strings.Join(parts, " ") + "}"
	case formArray:
		return fmt.Sprintf("[%d]%s", t.Len(), layoutOf(t.Elem(), outer))
	case formSlice:
		return "[]" + layoutOf(t.Elem(), outer)
	case formMap:
		return "map[" + layoutOf(t.Key(), outer) + "]" + layoutOf(t.Elem(), outer)
	case formPointer:
		return "*" + layoutOf(t.Elem(), outer)
	default:
		return string(form)
	}
}

// Layout describes the saved form of a T.
func Layout[T any]() string { return planFor(reflect.TypeFor[T]()).layout }

// Plain reports whether a T holds nothing but numbers, text and times, so that equal
// values are saved as equal bytes.
func Plain[T any]() bool { return !indirect.MatchString(Layout[T]()) }

var indirect = regexp.MustCompile(`(^|[:\]])(\*|map\[|any|error|interface|custom|binary|refused)`)
