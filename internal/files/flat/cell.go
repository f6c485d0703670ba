package flat

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"github.com/braid/braid/event"
)

// Cell says what a part of a value is to a file.
type Cell uint8

// The cells. Structs and arrays that are none of these are flattened.
const (
	Other Cell = iota // such as a slice, a map or an interface, which only JSON can hold
	Float
	Int
	Uint
	Bool
	String
	Time
	Index     // a time on a stream of times, and otherwise an Int
	Marshaled // the text of an [encoding.TextMarshaler]
	Error     // an error's text
	Row       // a Float for each of its numbers
)

var (
	timeType      = reflect.TypeFor[time.Time]()
	indexType     = reflect.TypeFor[event.Index]()
	rowType       = reflect.TypeFor[event.Row]()
	textType      = reflect.TypeFor[encoding.TextMarshaler]()
	marshalerType = reflect.TypeFor[json.Marshaler]()
	errorType     = reflect.TypeFor[error]()
)

// CellOf returns what a value of type t, which is no pointer, is to a file.
func CellOf(t reflect.Type) Cell {
	switch {
	case t == timeType:
		return Time
	case t == indexType:
		return Index
	case t == rowType:
		return Row
	case reflect.PointerTo(t).Implements(textType) && !embedsText(t):
		return Marshaled
	case isError(t):
		return Error
	}
	return BasicCell(t)
}

// BasicCell is [CellOf] by the type's kind alone.
func BasicCell(t reflect.Type) Cell {
	switch zero := reflect.Zero(t); {
	case zero.CanFloat():
		return Float
	case zero.CanInt():
		return Int
	case zero.CanUint():
		return Uint
	case t.Kind() == reflect.Bool:
		return Bool
	case t.Kind() == reflect.String:
		return String
	}
	return Other
}

// IsSpan reports a field whose indexes are distances, and so never times.
func IsSpan(f reflect.StructField) bool { return f.Tag.Get("index") == "span" }

// embedsText reports a struct that may only have inherited MarshalText, as from
// an embedded time, so that the method would drop its other fields.
func embedsText(t reflect.Type) bool {
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Anonymous && (f.Type.Implements(textType) || reflect.PointerTo(f.Type).Implements(textType)) {
				return true
			}
		}
	}
	return false
}

// isError reports a type that is written as an error's text. One that has parts to
// show is not, even if it has the method: a struct with exported fields, an array,
// or a slice or map with a JSON form of its own.
func isError(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Interface:
		return t.Implements(errorType)
	case reflect.Array:
		return false
	case reflect.Slice, reflect.Map:
		if reflect.PointerTo(t).Implements(marshalerType) {
			return false
		}
	case reflect.Struct:
		if slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported) {
			return false
		}
	}
	return reflect.PointerTo(t).Implements(errorType)
}

// Text returns the text of v, which is addressable and is a Marshaled or an Error.
// It reports false for a nil error, and for a nil pointer in an error, whose method
// would most likely panic.
func Text(v reflect.Value, cell Cell) (text string, ok bool, err error) {
	if cell == Marshaled {
		text, err := v.Addr().Interface().(encoding.TextMarshaler).MarshalText()
		return string(text), true, err
	}
	if v.Kind() == reflect.Interface {
		if v = v.Elem(); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
			return "", false, nil
		}
		return v.Interface().(error).Error(), true, nil
	}
	switch v.Kind() {
	case reflect.Slice, reflect.Map, reflect.Func:
		if v.IsNil() {
			return "", false, nil
		}
	}
	return v.Addr().Interface().(error).Error(), true, nil
}
