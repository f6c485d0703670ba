package source_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"path/filepath"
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

// structsIn reads text as CSV or, if it begins with a brace, as JSON Lines.
func structsIn[T any](t *testing.T, text string, opts ...source.FileOption) ([]T, error) {
	read := source.CSVStructs[T]
	if strings.HasPrefix(text, "{") {
		read = source.JSONLStructs[T]
	}
	p := stage.NewPipeline()
	got := sink.Collect(read(p, "text", append(opts, source.FromReader(strings.NewReader(text)))...))
	err := p.Run(t.Context())
	return got.Values(), err
}

type (
	colour string
	corner struct{ X, Y int16 }
	common struct{ Region string }
)

type everything struct {
	common
	Name     string `csv:"who" json:"who"`
	Colour   colour
	Small    int8
	Large    uint64
	Ratio    float32
	Price    float64
	Paid     bool
	Due      time.Time
	Wait     time.Duration
	Since    event.Index
	Age      event.Index `index:"span"`
	Host     netip.Addr
	Count    *int
	Note     *string
	From     corner
	To       *corner
	Pair     [2]float64
	Err      error
	Internal chan int `csv:"-" json:"-"`
}

func TestStructsReadBackWhatTheSinksWrite(t *testing.T) {
	want := []everything{{
		common: common{"north"}, Name: "=a, \"b\"\nc ", Colour: "red", Small: -128, Large: math.MaxUint64, Ratio: 7.038531e-26,
		Price: math.Inf(-1), Paid: true, Due: time.Date(2024, 3, 14, 9, 30, 0, 5, time.UTC), Wait: time.Minute, Since: 1710408600e9, Age: 12,
		Host: netip.MustParseAddr("192.0.2.1"), Count: new(0), Note: new("NA"), From: corner{1, 2}, To: &corner{3, 4},
		Pair: [2]float64{0.1, 1e300}, Err: errors.New("late"),
	}, {}}
	index := []event.Index{1710408600e9, 1710408601e9}
	for _, format := range []string{"csv", "jsonl"} {
		path, write, read := filepath.Join(t.TempDir(), "all"), sink.CSV[everything], source.CSVStructs[everything]
		if format == "jsonl" {
			write, read = sink.JSONL[everything], source.JSONLStructs[everything]
		}
		p := stage.NewPipeline()
		write(source.Indexed(p, want, index, source.Times()), path)
		require.NoError(t, p.Run(t.Context()))

		p = stage.NewPipeline()
		got := sink.Collect(read(p, path))
		require.NoError(t, p.Run(t.Context()), format)
		assert.Equal(t, want, got.Values(), format)
		assert.Equal(t, index, got.Index(), format)
	}
}

func TestJSONStructsReadNestedValues(t *testing.T) {
	type level struct {
		Price float64 `json:"p"`
		At    event.Index
		Size  int `json:",string"`
	}
	type book struct {
		UserID int
		Small  string `json:"e"`
		Big    string `json:"E,omitempty"`
		Venue  *struct{ Name, City string }
		Bid    float64 `json:"best.bid"`
		Levels []level
		Sums   map[string]float64
		Raw    json.RawMessage
		Extra  any
	}
	got, err := structsIn[book](t, `{"user_id":1,"e":"a","E":"b","name":"no","venue":{"name":"x","CITY":"y"},"best":{"bid":2},`+
		`"levels":[{"p":null,"At":"1970-01-01T00:00:01Z","Size":"3"}],"sums":{"a":"Infinity","b":1},"raw":"\n","extra":[1]}`+"\n"+
		`{"UserID":"2","e":"c","venue":null,"best":{"bid":3},"sums":{"c":2}}`)
	require.NoError(t, err)
	require.Len(t, got, 2)
	assert.Equal(t, "&{x y} [{NaN 1000000000 3}]", fmt.Sprint(got[0].Venue, got[0].Levels))
	got[0].Venue, got[0].Levels = nil, nil
	assert.Equal(t, []book{
		{UserID: 1, Small: "a", Big: "b", Bid: 2, Sums: map[string]float64{"a": math.Inf(1), "b": 1}, Raw: []byte(`"\n"`), Extra: []any{1.0}},
		{UserID: 2, Small: "c", Bid: 3, Sums: map[string]float64{"c": 2}},
	}, got)

	_, err = structsIn[struct{ Levels []level }](t, `{"levels":[{"p":"high"}]}`)
	assert.ErrorContains(t, err, `line 1: field "levels"`)
}

func TestStructsNameTheCellThatDoesNotFit(t *testing.T) {
	type row struct {
		A int8
		B uint16
		C float32
		D bool
		E time.Duration
		F netip.Addr
		G int `csv:",omitempty"`
	}
	const head = "a,b,c,d,e,f,g\n1,2,3.5,yes,1m30s,::1,\n"
	got, err := structsIn[row](t, head)
	require.NoError(t, err)
	assert.Equal(t, []row{{1, 2, 3.5, true, 90 * time.Second, netip.IPv6Loopback(), 0}}, got)
	for text, want := range map[string]string{
		head + "128,2,3,true,4,::1,5":                 `line 3: column "a": "128" does not fit a field of type int8`,
		head + ",2,3,true,4,::1,5":                    `line 3: column "a": "" is no value, but a field of type int8 needs one`,
		head + "1,-1,3,true,4,::1,5":                  `column "b": "-1" does not fit`,
		head + "1,65536,3,true,4,::1,5":               `column "b": "65536" does not fit`,
		head + "1,2,1e39,true,4,::1,5":                `column "c": "1e39" does not fit`,
		head + "1,2,3,maybe,4,::1,5":                  `column "d": "maybe" is neither true nor false`,
		head + "1,2,3,true,1.5,::1,5":                 `column "e": "1.5" is neither a whole number of nanoseconds`,
		head + "1,2,3,true,4,here,5":                  `column "f": "here" cannot be read as netip.Addr`,
		head + "1,2,3,true,4,::1,x":                   `column "g": "x" is not a number`,
		"a,b,c,d,e,f\n":                               `no column "g"`,
		`{"a":1,"b":2,"c":3,"d":true,"e":4,"f":null}`: `line 1: no field "g"`,
	} {
		_, err := structsIn[row](t, text)
		assert.ErrorContains(t, err, want)
	}
	_, err = structsIn[struct{ Tags []string }](t, "tags\na\n")
	assert.ErrorContains(t, err, `no cell can fill the field "tags", of type []string`)
}
