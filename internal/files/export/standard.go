package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
)

func (e *Encoder) checkStandard() error {
	switch {
	case !e.style.json:
		return errors.New("sink.StandardJSON is for JSON Lines")
	case e.Columns != nil && len(e.Columns) != 1:
		return errors.New("with sink.StandardJSON the value is one column, so sink.Columns takes one name")
	}
	return nil
}

// appendStandard ends a line, which holds the index if there is one, with the
// value as encoding/json writes it. lead is the key for a value that needs one.
func (e *Encoder) appendStandard(dst []byte, lead string, value reflect.Value) ([]byte, error) {
	indexed := e.table.IndexName != ""
	text, err := json.Marshal(value.Addr().Interface())
	switch {
	case err != nil:
		return nil, err
	case e.Columns != nil || indexed && text[0] != '{':
		dst = append(append(dst, lead...), text...)
		return append(dst, e.style.end...), nil
	case !indexed:
		return append(append(dst, text...), '\n'), nil
	case e.hasIndexKey(text):
		return nil, e.table.IndexClash()
	}
	members := text[1 : len(text)-1]
	if len(members) > 0 {
		dst = append(append(dst, ','), members...)
	}
	return append(dst, e.style.end...), nil
}

// hasIndexKey reports whether an object has a member named as the index is.
func (e *Encoder) hasIndexKey(object []byte) bool {
	if !bytes.Contains(object, e.indexKey) {
		return false // as nearly always, and with no parsing
	}
	var members map[string]json.RawMessage
	_ = json.Unmarshal(object, &members) // json.Marshal has checked it
	return members[e.table.IndexName] != nil
}
