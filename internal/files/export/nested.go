package export

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/braid/braid/internal/files/flat"
)

// maxDepth is as deep as encoding/json reads. It also ends a value that holds itself.
const maxDepth = 10_000

var (
	marshalerType = reflect.TypeFor[json.Marshaler]()
	textType      = reflect.TypeFor[encoding.TextMarshaler]()
	errTooDeep    = fmt.Errorf("the value holds itself, or is nested more than %d deep", maxDepth)
)

// nested writes a slice, map or interface as encoding/json does, except that errors,
// indexes, NaN and the infinities are spelt as in a column, however deep they lie.
// That package has no hook for it, so this looks into whatever may hold one of those,
// and leaves the rest to it.
type nested struct {
	*style
	depth  int
	isSpan bool
}

func (n nested) write(dst []byte, v reflect.Value) ([]byte, error) {
	if n.depth++; n.depth > maxDepth {
		return nil, errTooDeep
	}
	if v.Kind() == reflect.Interface && holdsError(v) {
		return writeText(n.style, dst, v, flat.Error)
	}
	switch holds := holdingsOf(v.Type()); {
	case !v.CanInterface(): // an embedded struct that is not exported, but has a tag
	case holds == nothing || marshalsItself(v):
		return marshal(dst, v)
	case holds == floats && n.depth == 1: // they are nearly always finite, and this is faster
		text, err := marshal(dst, v)
		if _, unsupported := errors.AsType[*json.UnsupportedValueError](err); !unsupported {
			return text, err
		}
	}
	switch cell := flat.CellOf(v.Type()); {
	case cell == flat.Index && !n.isSpan:
		return writeIndex(n.style, dst, v)
	case cell == flat.Error:
		return writeError(n.style, dst, addressable(v))
	case v.CanFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)):
		return n.float(dst, v.Float(), 64), nil
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map:
		if v.IsNil() {
			return append(dst, n.null...), nil
		}
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return n.write(dst, v.Elem())
	case reflect.Slice, reflect.Array:
		return n.writeList(dst, v)
	case reflect.Map:
		return n.writeMap(dst, v)
	case reflect.Struct:
		return n.writeStruct(dst, v)
	}
	return marshal(dst, v)
}

// holdsError reports an interface that is written as an error's text. An error in an
// interface of another sort is not, if it has a JSON form of its own.
func holdsError(v reflect.Value) bool {
	if flat.CellOf(v.Type()) == flat.Error {
		return true
	}
	_, isError := v.Interface().(error)
	_, hasForm := v.Interface().(json.Marshaler)
	return isError && !hasForm
}

// marshalsItself reports whether encoding/json would call a method of v.
func marshalsItself(v reflect.Value) bool {
	if v.Kind() == reflect.Interface {
		return v.Type().Implements(marshalerType) || v.Type().Implements(textType)
	}
	t := v.Type()
	if v.CanAddr() && t.Kind() != reflect.Pointer {
		t = reflect.PointerTo(t)
	}
	return t.Implements(marshalerType) || t.Implements(textType)
}

func marshal(dst []byte, v reflect.Value) ([]byte, error) {
	if v.CanAddr() {
		v = v.Addr()
	}
	text, err := json.Marshal(v.Interface())
	return append(dst, text...), err
}

func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

func (n nested) writeList(dst []byte, v reflect.Value) (_ []byte, err error) {
	dst = append(dst, '[')
	for i := range v.Len() {
		if i > 0 {
			dst = append(dst, ',')
		}
		if dst, err = n.write(dst, v.Index(i)); err != nil {
			return nil, err
		}
	}
	return append(dst, ']'), nil
}

func (n nested) writeMap(dst []byte, v reflect.Value) (_ []byte, err error) {
	type entry struct {
		key   string
		value reflect.Value
	}
	entries := make([]entry, 0, v.Len())
	for key, value := range v.Seq2() {
		text, err := n.keyText(key)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry{text, value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	dst = append(dst, '{')
	for i, e := range entries {
		if dst, err = n.write(appendKey(dst, i == 0, e.key), e.value); err != nil {
			return nil, err
		}
	}
	return append(dst, '}'), nil
}

func (n nested) keyText(key reflect.Value) (string, error) {
	switch cell := flat.CellOf(key.Type()); {
	case key.Kind() == reflect.String:
		return key.String(), nil
	case key.Type().Implements(textType):
		if key.Kind() == reflect.Pointer && key.IsNil() {
			return "", nil
		}
		text, err := key.Interface().(encoding.TextMarshaler).MarshalText()
		return string(text), err
	case cell == flat.Index && !n.isSpan:
		text, err := writeIndex(n.style, nil, key)
		return strings.Trim(string(text), `"`), err
	case cell == flat.Error && (!n.numbers || !isNumber(key.Type())):
		text, _, err := flat.Text(addressable(key), cell)
		return text, err
	case key.CanInt():
		return strconv.FormatInt(key.Int(), 10), nil
	case key.CanUint():
		return strconv.FormatUint(key.Uint(), 10), nil
	}
	return "", fmt.Errorf("JSON has no keys of type %v", key.Type())
}

func appendKey(dst []byte, first bool, key string) []byte {
	if !first {
		dst = append(dst, ',')
	}
	text, _ := json.Marshal(key) // a string cannot fail
	return append(append(dst, text...), ':')
}

func (n nested) writeStruct(dst []byte, v reflect.Value) ([]byte, error) {
	dst = append(dst, '{')
	start := len(dst)
	for _, m := range flat.MembersOf(v.Type()) {
		value, err := v.FieldByIndexErr(m.Index)
		if err != nil || omits(m, value) { // the error is for an embedded pointer that is nil
			continue
		}
		dst = appendKey(dst, len(dst) == start, m.Key)
		n.isSpan = flat.IsSpan(m.StructField)
		from := len(dst)
		if dst, err = n.write(dst, value); err != nil {
			return nil, err
		}
		if text := string(dst[from:]); quotes(m, value, text) {
			dst, _ = marshal(dst[:from], reflect.ValueOf(text)) // a string cannot fail
		}
	}
	return append(dst, '}'), nil
}
