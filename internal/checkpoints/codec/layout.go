package codec

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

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
		saved, _ := fieldsOf(t)
		for _, f := range saved {
			part := f.name + ":once"
			if f.typ != onceType {
				part = f.name + ":" + layoutOf(f.typ, outer)
			}
			parts = append(parts, part)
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

// Layout describes the saved form of a type.
func Layout(t reflect.Type) string { return planFor(t).layout }

// Plain reports whether a T holds nothing but numbers, text and times, so that equal
// values are saved as equal bytes.
func Plain[T any]() bool { return !indirect.MatchString(Layout(reflect.TypeOf((*T)(nil)).Elem())) }

var indirect = regexp.MustCompile(`(^|[:\]])(\*|map\[|any|error|interface|custom|binary|refused)`)
