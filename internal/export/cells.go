package export

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"time"

	"github.com/braid/braid/internal/number"
)

// cellWriter appends v, which is addressable, as one cell.
type cellWriter func(f *Format, dst []byte, v reflect.Value) ([]byte, error)

// writerFor returns nil if t is not the type of one cell.
func writerFor(t reflect.Type) cellWriter {
	switch zero := reflect.Zero(t); {
	case t == timeType:
		return writeTime
	case reflect.PointerTo(t).Implements(textType) && !embedsText(t):
		return writeMarshaled
	case zero.CanFloat():
		bits := t.Bits()
		return func(f *Format, dst []byte, v reflect.Value) ([]byte, error) {
			return f.float(dst, v.Float(), bits), nil
		}
	case zero.CanInt():
		return func(_ *Format, dst []byte, v reflect.Value) ([]byte, error) {
			return number.AppendInt(dst, v.Int()), nil
		}
	case zero.CanUint():
		return func(_ *Format, dst []byte, v reflect.Value) ([]byte, error) {
			return strconv.AppendUint(dst, v.Uint(), 10), nil
		}
	case t.Kind() == reflect.Bool:
		return func(_ *Format, dst []byte, v reflect.Value) ([]byte, error) {
			return strconv.AppendBool(dst, v.Bool()), nil
		}
	case t.Kind() == reflect.String:
		return func(f *Format, dst []byte, v reflect.Value) ([]byte, error) { return f.text(dst, v.String()), nil }
	}
	return nil
}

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

func writeTime(f *Format, dst []byte, v reflect.Value) ([]byte, error) {
	t := v.Addr().Interface().(*time.Time)
	if t.IsZero() {
		return append(dst, f.null...), nil
	}
	return append(t.UTC().AppendFormat(append(dst, f.quote...), time.RFC3339Nano), f.quote...), nil
}

func writeMarshaled(f *Format, dst []byte, v reflect.Value) ([]byte, error) {
	text, err := v.Addr().Interface().(encoding.TextMarshaler).MarshalText()
	return f.text(dst, string(text)), err
}

func writeJSON(_ *Format, dst []byte, v reflect.Value) ([]byte, error) {
	text, err := json.Marshal(v.Addr().Interface())
	return append(dst, text...), err
}
