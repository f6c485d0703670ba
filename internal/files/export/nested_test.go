package export

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/flat"
)

// nestedText returns the cell that v is, on a stream of a kind.
func nestedText(t *testing.T, kind event.Kind, v any) (string, error) {
	e, err := NewEncoder(reflect.TypeFor[any](), JSONL, Options{Naming: flat.Naming{NoIndex: true}})
	require.NoError(t, err)
	_, err = e.Begin(kind, nil, reflect.Value{})
	require.NoError(t, err)
	line, err := e.Append(nil, 0, reflect.ValueOf(&v).Elem())
	return strings.TrimSuffix(strings.TrimPrefix(string(line), `{"value":`), "}\n"), err
}

type byPointer struct{ Any any }

func (*byPointer) MarshalJSON() ([]byte, error) { return []byte(` "by pointer"`), nil }

type neverZero struct{ Any any }

func (*neverZero) IsZero() bool { return false }

func TestWhatHoldsNothingSpecialIsAsEncodingJSONWritesIt(t *testing.T) {
	type Left struct {
		Both, Tagged, Deep any
		Only               int
	}
	type right struct {
		Both any
		X    any `json:"Tagged"`
	}
	type named struct{ N any }
	type Self struct {
		*Self
		S any
	}
	type record struct {
		*Left
		right
		named `json:"named"`
		Self
		Deep     any
		Skipped  any       `json:"-"`
		Odd      any       `json:"a<b c"`
		Empty    []any     `json:",omitempty"`
		Text     string    `json:",omitempty"`
		Struct   named     `json:",omitempty"`
		Zero     time.Time `json:",omitzero"`
		Pointer  *int      `json:",omitzero"`
		Never    neverZero `json:",omitzero"`
		ID       int64     `json:"id,string"`
		Quoted   string    `json:",string"`
		Share    *float32  `json:",string"`
		List     []int     `json:",string"` //nolint:staticcheck // the option must be ignored here
		Bytes    []byte
		Number   json.Number
		Raw      json.RawMessage
		Method   byPointer
		Stringer fmt.Stringer
		Hosts    map[netip.Addr]any
		Counts   map[int8][2]any
		At       event.Index
		hidden   any
	}
	full := record{
		Left: &Left{1, 2, 3, 4}, right: right{5, 6}, named: named{7}, Deep: 1e21, Skipped: 1, Odd: "<&>\xff", Empty: []any{nil, 1e-7},
		Text: "t", Zero: time.Unix(1, 0), Pointer: new(0), ID: 9, Quoted: `"q"`, Share: new(float32(0.1)), List: []int{1}, Bytes: []byte("b"),
		Number: "1.50", Raw: json.RawMessage("[1, 2]"), Stringer: time.Second, Hosts: map[netip.Addr]any{netip.IPv6Loopback(): 1, {}: 2},
		Counts: map[int8][2]any{10: {}, 9: {1, math.Copysign(0, -1)}}, At: 3, hidden: 1,
	}
	for _, v := range []any{full, &full, []record{{}, full}, map[string]record{"b": full, "a": {}}, []any(nil), map[string]any{}, nil} {
		want, err := json.Marshal(v)
		require.NoError(t, err)
		got, err := nestedText(t, event.Ticks, v)
		require.NoError(t, err)
		assert.Equal(t, string(want), got)
	}
}

type opaqueError struct{ text string }

func (e *opaqueError) Error() string { return e.text }

type manyErrors []error

func (e manyErrors) Error() string { return fmt.Sprint(len(e), " errors") }

func TestErrorsIndexesAndNaNAreSpeltAsInAColumn(t *testing.T) {
	type try struct {
		Err  error       `json:"err,omitempty"`
		At   event.Index `json:"at,omitempty"`
		Age  event.Index `json:"age,omitempty" index:"span"`
		Cost float32     `json:"cost,omitempty,string"`
	}
	for want, v := range map[string]any{
		`[{"err":"EOF"},{},{"err":null}]`:           []try{{Err: io.EOF}, {}, {Err: (*opaqueError)(nil)}},
		`{"a":[[{"err":"EOF\nEOF"}]]}`:              map[string]any{"a": [][1]*try{{{Err: errors.Join(io.EOF, io.EOF)}}}},
		`["x",null]`:                                []*opaqueError{{"x"}, nil},
		`{"a":"x"}`:                                 map[string]opaqueError{"a": {"x"}},
		`["1 errors",null]`:                         []manyErrors{{io.EOF}, nil},
		`{"EOF":2}`:                                 map[error]int{io.EOF: 2},
		`[{"Op":"open","Path":"a","Err":"EOF"}]`:    []fs.PathError{{Op: "open", Path: "a", Err: io.EOF}},
		`[{"at":"1970-01-01T00:00:01Z","age":2}]`:   []try{{At: 1e9, Age: 2}},
		`{"1970-01-01T00:00:01Z":null}`:             map[event.Index]*event.Index{1e9: nil},
		`[[1.5,null,"-Infinity"]]`:                  []event.Row{{1.5, math.NaN(), math.Inf(-1)}},
		`[{"cost":"Infinity"},{"cost":null},"1.5"]`: []any{try{Cost: float32(math.Inf(1))}, try{Cost: float32(math.NaN())}, "1.5"},
	} {
		got, err := nestedText(t, event.Times, v)
		require.NoError(t, err, want)
		assert.Equal(t, want, got)
	}
}

func TestWhatJSONCannotHoldFails(t *testing.T) {
	loop := []any{nil, nil}
	loop[0], loop[1] = loop, loop
	for want, v := range map[string]any{
		"holds itself":              loop,
		"unsupported type: func()":  []any{func() {}},
		"JSON has no keys of type ": map[bool]any{true: 1},
	} {
		_, err := nestedText(t, event.Times, v)
		assert.ErrorContains(t, err, want)
	}
}
