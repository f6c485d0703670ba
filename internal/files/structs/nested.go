package structs

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/flat"
)

// unmarshal is [json.Unmarshal] into v, but it also reads NaN, the infinities, indexes and
// errors as the sinks write them, however deep they lie.
func unmarshal(text string, v reflect.Value) error {
	err := json.Unmarshal([]byte(text), v.Addr().Interface())
	// encoding/json skips the strings that it cannot store, and takes null for 0.
	_, skipped := errors.AsType[*json.UnmarshalTypeError](err)
	if !skipped && (err != nil || !strings.Contains(text, "null")) {
		return err
	}
	return mend(json.RawMessage(text), v)
}

// mend goes over a value that encoding/json has filled from text, and stores what that could not.
func mend(text json.RawMessage, v reflect.Value) error {
	t := v.Type()
	switch {
	case !v.CanSet():
		return nil
	case decodesItself(t, jsonUnmarshaler), decodesItself(t, textUnmarshaler):
	case v.CanFloat():
		if special, ok := specialFloats[string(text)]; ok {
			v.SetFloat(special)
			return nil
		}
	case string(text) == "null":
		return nil
	case t == reflect.TypeFor[event.Index]() && text[0] == '"':
		var at time.Time
		if err := json.Unmarshal(text, &at); err != nil {
			return err
		}
		i, err := event.FromTime(at)
		v.SetInt(int64(i))
		return err
	case t == reflect.TypeFor[error]():
		var s string
		err := json.Unmarshal(text, &s)
		v.Set(reflect.ValueOf(errors.New(s)))
		return err
	case t.Kind() == reflect.Pointer && !v.IsNil():
		return mend(text, v.Elem())
	case (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && text[0] == '[':
		return mendList(text, v)
	case t.Kind() == reflect.Map && text[0] == '{':
		return mendMap(text, v)
	case t.Kind() == reflect.Struct && text[0] == '{':
		return mendStruct(text, v)
	}
	v.SetZero()
	return json.Unmarshal(text, v.Addr().Interface())
}

var specialFloats = map[string]float64{"null": math.NaN(), `"Infinity"`: math.Inf(1), `"-Infinity"`: math.Inf(-1)}

func mendList(text json.RawMessage, v reflect.Value) error {
	var elements []json.RawMessage
	err := json.Unmarshal(text, &elements)
	for i := 0; err == nil && i < min(len(elements), v.Len()); i++ {
		err = mend(elements[i], v.Index(i))
	}
	return err
}

func mendMap(text json.RawMessage, v reflect.Value) error {
	members := reflect.New(reflect.MapOf(v.Type().Key(), reflect.TypeFor[json.RawMessage]()))
	if err := json.Unmarshal(text, members.Interface()); err != nil {
		return err
	}
	for key, member := range members.Elem().Seq2() {
		value := reflect.New(v.Type().Elem()).Elem()
		if filled := v.MapIndex(key); filled.IsValid() {
			value.Set(filled)
		}
		if err := mend(member.Bytes(), value); err != nil {
			return err
		}
		v.SetMapIndex(key, value)
	}
	return nil
}

func mendStruct(text json.RawMessage, v reflect.Value) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return err
	}
	for _, m := range flat.MembersOf(v.Type()) {
		member, ok := members[m.Key]
		for key, other := range members {
			if !ok && strings.EqualFold(key, m.Key) {
				member = other
			}
		}
		field, err := v.FieldByIndexErr(m.Index)
		if member == nil || err != nil { // the error is for an embedded pointer that is nil
			continue
		}
		if m.Quoted() && member[0] == '"' && flat.BasicCell(flat.Pointee(m.Type)) != flat.Other {
			var inner string
			_ = json.Unmarshal(member, &inner) // the text has been checked
			if json.Valid([]byte(inner)) {
				member = json.RawMessage(inner)
			}
		}
		if err := mend(member, field); err != nil {
			return err
		}
	}
	return nil
}
