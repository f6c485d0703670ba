package structs

import (
	"encoding"
	"encoding/json"
	"reflect"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/flat"
)

// kind says how a part is read.
type kind uint8

const (
	unsupported kind = iota
	text
	double
	whole  // a signed integer of 64 bits
	moment // the last of the kinds that are stored as they were prepared
	single
	signed // any other signed integer
	unsigned
	boolean
	duration
	index
	failure   // an error
	textValue // an encoding.TextUnmarshaler
	jsonValue // whatever else JSON can hold
	pointer
)

var (
	textUnmarshaler = reflect.TypeFor[encoding.TextUnmarshaler]()
	jsonUnmarshaler = reflect.TypeFor[json.Unmarshaler]()
)

// isOneCell reports a struct or an array that is not flattened.
func (d *Decoder) isOneCell(t reflect.Type) bool {
	cell := flat.CellOf(t)
	return cell == flat.Marshaled || cell == flat.Error && t.Size() > 0 ||
		decodesItself(t, textUnmarshaler) || d.json && decodesItself(t, jsonUnmarshaler)
}

// kindOf returns how a value of type t, which is no pointer, is read from one cell.
func (d *Decoder) kindOf(t reflect.Type) kind {
	switch {
	case t == reflect.TypeFor[time.Time]():
		return moment
	case t == reflect.TypeFor[time.Duration]():
		return duration
	case t == reflect.TypeFor[event.Index]():
		return index
	case t == reflect.TypeFor[error]():
		return failure
	case t == reflect.TypeFor[event.Row](): // the sinks give it a column for each number
		return unsupported
	case d.json && decodesItself(t, jsonUnmarshaler):
		return jsonValue
	case decodesItself(t, textUnmarshaler):
		return textValue
	}
	switch cell := flat.BasicCell(t); {
	case cell == flat.String:
		return text
	case cell == flat.Float && t.Bits() == 64:
		return double
	case cell == flat.Float:
		return single
	case cell == flat.Int && t.Bits() == 64:
		return whole
	case cell == flat.Int:
		return signed
	case cell == flat.Uint:
		return unsigned
	case cell == flat.Bool:
		return boolean
	case !d.json:
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Map, t.Kind() == reflect.Interface && t.NumMethod() == 0,
		t.Kind() == reflect.Struct && flat.CellOf(t) == flat.Other: // one that holds itself
		return jsonValue
	}
	return unsupported
}

// decodesItself reports whether t has the method of an unmarshaler. A struct that may
// only have inherited it does not, as the method would leave out its other fields.
func decodesItself(t, unmarshaler reflect.Type) bool {
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			inherits := f.Anonymous && reflect.PointerTo(flat.Pointee(f.Type)).Implements(unmarshaler)
			if inherits && (t.NumField() > 1 || f.Type.Kind() != reflect.Struct) {
				return false
			}
		}
	}
	return reflect.PointerTo(t).Implements(unmarshaler)
}
