package sink_test

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func asJSONL[T any](t *testing.T, values []T, opts ...sink.FileOption) (string, error) {
	var out strings.Builder
	p := stage.NewPipeline()
	sink.JSONLTo(source.Slice(p, values), &out, opts...)
	err := p.Run(t.Context())
	return out.String(), err
}

type opaqueError struct{ text string }

func (e *opaqueError) Error() string { return e.text }

func TestErrorsAreWrittenAsTheirText(t *testing.T) {
	type failed struct {
		Err    error
		Opaque *opaqueError
	}
	checkLines(t, []failed{{&fs.PathError{Op: "open", Path: "a,b", Err: io.EOF}, &opaqueError{"=1"}}, {}, {Err: (*opaqueError)(nil)}},
		`tick,err,opaque|1,"open a,b: EOF",'=1|2,,|3,,|`,
		`{"tick":1,"err":"open a,b: EOF","opaque":"=1"}|{"tick":2,"err":null,"opaque":null}|{"tick":3,"err":null,"opaque":null}|`)
	checkLines(t, []error{io.EOF}, "tick,value|1,EOF|", `{"tick":1,"value":"EOF"}|`)
	checkLines(t, []fs.PathError{{Op: "open", Path: "a", Err: io.EOF}}, "op,path,err|open,a,EOF|", `{"op":"open","path":"a","err":"EOF"}|`, sink.NoIndex())

	type several struct {
		Any   any
		Tries []error
		Hosts map[string]error
	}
	got, err := asJSONL(t, []several{{io.EOF, []error{io.EOF, nil}, map[string]error{"b": nil, "a": io.EOF}}, {Any: 1}})
	require.NoError(t, err)
	assert.Equal(t, `{"any":"EOF","tries":["EOF",null],"hosts":{"a":"EOF","b":null}}
{"any":1,"tries":null,"hosts":null}
`, got)

	got, err = asJSONL(t, [][]failed{{{Err: io.EOF}, {Opaque: &opaqueError{"x"}}}})
	require.NoError(t, err)
	assert.Equal(t, `{"value":[{"Err":"EOF","Opaque":null},{"Err":null,"Opaque":"x"}]}`+"\n", got)
}

func TestStandardJSONIsWhatMarshalGives(t *testing.T) {
	type order struct {
		ID     int64  `json:"id,string"`
		Note   string `json:",omitempty"`
		Placed time.Time
		Raw    json.RawMessage
		Next   *order
	}
	values := []any{
		order{1, "<b>", time.Unix(0, 0).In(time.FixedZone("", 3600)), json.RawMessage("[1,\n2]"), &order{}},
		map[string]int{}, nil, 1e21, "text", event.Row{1, 2}, errors.New("no fields"),
	}
	var want string
	for _, v := range values {
		text, err := json.Marshal(v)
		require.NoError(t, err)
		want += string(text) + "\n"
	}
	got, err := asJSONL(t, values, sink.StandardJSON())
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestStandardJSONBesideAnIndex(t *testing.T) {
	values := []any{map[string]any{"A": map[string]int{"n": 7}}, struct{}{}, 1.5}
	got, err := asJSONL(t, values, sink.StandardJSON(), sink.IndexColumn("n"))
	require.NoError(t, err)
	assert.Equal(t, `{"n":0,"A":{"n":7}} {"n":1} {"n":2,"value":1.5} `, strings.ReplaceAll(got, "\n", " "))
	got, err = asJSONL(t, values[1:], sink.StandardJSON(), sink.Columns("data"))
	require.NoError(t, err)
	assert.Equal(t, `{"data":{}} {"data":1.5} `, strings.ReplaceAll(got, "\n", " "))

	_, err = asJSONL(t, values, sink.StandardJSON(), sink.IndexColumn("A"))
	assert.ErrorContains(t, err, `the index and a column are both named "A"`)
	_, err = asJSONL(t, values, sink.StandardJSON(), sink.Columns("a", "b"))
	assert.ErrorContains(t, err, "takes one name")
	_, err = asJSONL(t, []float64{1, math.NaN()}, sink.StandardJSON())
	assert.ErrorContains(t, err, "at index 1: json: unsupported value: NaN")
	_, _, err = asLines(t, []float64{1}, sink.StandardJSON())
	assert.ErrorContains(t, err, "CSVTo: sink.StandardJSON is for JSON Lines")
}
