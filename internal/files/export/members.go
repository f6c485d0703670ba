package export

import (
	"reflect"
	"slices"

	"github.com/braid/braid/internal/files/flat"
)

// omits reports whether the tag leaves the member out when it is v.
func omits(m flat.Member, v reflect.Value) bool {
	return slices.Contains(m.Options, "omitempty") && isEmpty(v) || slices.Contains(m.Options, "omitzero") && isZero(v)
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Array, reflect.Slice, reflect.Map:
		return v.Len() == 0
	case reflect.Struct:
		return false
	}
	return v.IsZero()
}

func isZero(v reflect.Value) bool {
	type zeroer interface{ IsZero() bool }
	switch {
	case !v.CanInterface():
		return v.IsZero()
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		if v.IsNil() || !v.Type().Implements(reflect.TypeFor[zeroer]()) {
			return v.IsNil()
		}
		held := reflect.ValueOf(v.Interface())
		return held.Kind() == reflect.Pointer && held.IsNil() || v.Interface().(zeroer).IsZero()
	}
	if z, ok := addressable(v).Addr().Interface().(zeroer); ok {
		return z.IsZero()
	}
	return v.IsZero()
}

// quotes reports whether the tag puts text, which is v in JSON, inside a string.
func quotes(m flat.Member, v reflect.Value, text string) bool {
	if !m.Quoted() || text == "null" || marshalsItself(v) {
		return false
	}
	t := m.Type
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	cell := flat.BasicCell(t)
	return cell == flat.String || cell != flat.Other && text[0] != '"'
}
