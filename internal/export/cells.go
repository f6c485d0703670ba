package export

import (
	"encoding"
	"reflect"
	"strconv"
	"time"

	"github.com/braid/braid/internal/flat"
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
	case isError(t):
		return writeError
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

// isError reports a type that is written as an error's text. A struct with
// fields to show is not one, even if it has the method: its fields are columns.
func isError(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return t.Kind() == reflect.Interface && t.Implements(errorType)
	}
	for _, f := range reflect.VisibleFields(t) {
		if f.IsExported() {
			return false
		}
	}
	return t.Size() > 0 && reflect.PointerTo(t).Implements(errorType)
}

func writeError(f *Format, dst []byte, v reflect.Value) ([]byte, error) {
	text, ok := errorText(v)
	if !ok {
		return append(dst, f.null...), nil
	}
	return f.text(dst, text), nil
}

// errorText reports false if v holds no error.
func errorText(v reflect.Value) (string, bool) {
	if v.Kind() == reflect.Struct {
		v = v.Addr()
	}
	err, _ := v.Interface().(error)
	return flat.ErrorText(err)
}
