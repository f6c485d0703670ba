package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
)

var (
	marshalerType = reflect.TypeFor[json.Marshaler]()
	optionalText  = reflect.TypeFor[*string]()
)

// jsonWriterFor returns the writer of a type that only JSON can hold in one
// cell, or nil.
func jsonWriterFor(t reflect.Type) cellWriter {
	switch t.Kind() {
	case reflect.Interface:
		return writeDynamic
	case reflect.Slice, reflect.Map:
		if t.Elem() == errorType && !reflect.PointerTo(t).Implements(marshalerType) {
			return writeErrors
		}
		return writeJSON
	}
	return nil
}

func writeJSON(_ *Format, dst []byte, v reflect.Value) ([]byte, error) {
	text, err := json.Marshal(v.Addr().Interface())
	return append(dst, text...), err
}

// writeDynamic writes what an interface holds. An error is its text, unless it
// has a JSON form of its own.
func writeDynamic(f *Format, dst []byte, v reflect.Value) ([]byte, error) {
	switch v.Interface().(type) {
	case json.Marshaler:
	case error:
		return writeError(f, dst, v)
	}
	return writeJSON(f, dst, v)
}

// writeErrors writes a slice or map of errors as one of their texts.
func writeErrors(f *Format, dst []byte, v reflect.Value) ([]byte, error) {
	if v.IsNil() {
		return append(dst, f.null...), nil
	}
	var texts reflect.Value
	var set func(key, text reflect.Value)
	if v.Kind() == reflect.Map {
		texts = reflect.MakeMap(reflect.MapOf(v.Type().Key(), optionalText))
		set = texts.SetMapIndex
	} else {
		texts = reflect.ValueOf(make([]*string, v.Len()))
		set = func(i, text reflect.Value) { texts.Index(int(i.Int())).Set(text) }
	}
	for key, element := range v.Seq2() {
		text, ok := errorText(element)
		if ok {
			set(key, reflect.ValueOf(&text))
		} else {
			set(key, reflect.Zero(optionalText))
		}
	}
	text, err := json.Marshal(texts.Interface())
	return append(dst, text...), err
}

// standardNames is [Encoder.names] where encoding/json writes the whole value.
// The one name is the key of a value that needs one.
func (e *Encoder[T]) standardNames() ([]string, error) {
	switch {
	case e.Columns == nil:
		return []string{"value"}, nil
	case len(e.Columns) == 1:
		return e.Columns, nil
	}
	return nil, errors.New("with sink.StandardJSON the value is one column, so sink.Columns takes one name")
}

// appendStandard ends a line, which holds the index if there is one, with the
// value as encoding/json writes it. lead is the key for a value that needs one.
func (e *Encoder[T]) appendStandard(dst []byte, lead string, value *T) ([]byte, error) {
	text, err := json.Marshal(value)
	switch {
	case err != nil:
		return nil, err
	case e.Columns != nil || e.indexed && text[0] != '{':
		dst = append(append(dst, lead...), text...)
		return append(dst, e.format.end...), nil
	case !e.indexed:
		return append(append(dst, text...), '\n'), nil
	case e.hasIndexKey(text):
		return nil, indexClash(e.indexName)
	}
	members := text[1 : len(text)-1]
	if len(members) > 0 {
		dst = append(append(dst, ','), members...)
	}
	return append(dst, e.format.end...), nil
}

// hasIndexKey reports whether an object has a member named as the index is.
func (e *Encoder[T]) hasIndexKey(object []byte) bool {
	if !bytes.Contains(object, e.indexKey) {
		return false // as nearly always, and with no parsing
	}
	var members map[string]json.RawMessage
	_ = json.Unmarshal(object, &members) // json.Marshal has checked it
	return members[e.indexName] != nil
}
