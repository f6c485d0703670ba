package sink_test

import (
	"math"
	"math/rand/v2"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// asLines writes values at the ticks 1, 2 and so on, in both formats.
func asLines[T any](t *testing.T, values []T, opts ...sink.FileOption) (csv, jsonl string, err error) {
	var c, j strings.Builder
	p := stage.NewPipeline()
	s := source.Indexed(p, values, []event.Index{1, 2, 3, 4, 5, 6}[:len(values)])
	sink.CSVTo(s, &c, opts...)
	sink.JSONLTo(s, &j, opts...)
	err = p.Run(t.Context())
	return c.String(), j.String(), err
}

func checkLines[T any](t *testing.T, values []T, wantCSV, wantJSONL string, opts ...sink.FileOption) {
	t.Helper()
	csv, jsonl, err := asLines(t, values, opts...)
	require.NoError(t, err)
	assert.Equal(t, wantCSV, strings.ReplaceAll(csv, "\n", "|"))
	assert.Equal(t, wantJSONL, strings.ReplaceAll(jsonl, "\n", "|"))
}

func TestLinesOfEachShape(t *testing.T) {
	checkLines(t, []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e21}, "value|NaN|Inf|-Inf|1e+21|",
		`{"value":null}|{"value":"Infinity"}|{"value":"-Infinity"}|{"value":1e+21}|`, sink.NoIndex())
	checkLines(t, []float64{}, "tick,value|", "")
	checkLines(t, []event.Row{}, "tick,x,y|", "", sink.Columns("x", "y"))
	checkLines(t, []event.Row{{1, 2.5}}, "n,c0,c1|1,1,2.5|", `{"n":1,"c0":1,"c1":2.5}|`, sink.IndexColumn("n"))
	checkLines(t, []string{"", "a;b", "=1+1"}, `value|""|"a;b"|'=1+1|`, `{"value":""}|{"value":"a;b"}|{"value":"=1+1"}|`, sink.NoIndex())
	checkLines(t, []float32{0.1}, "tick,'@x|1,0.1|", `{"tick":1,"@x":0.1}|`, sink.Columns("@x"))
	checkLines(t, []event.Keyed[string, event.Row]{{Key: "k", Value: event.Row{7}}}, "tick,key,c0|1,k,7|", `{"tick":1,"key":"k","c0":7}|`)

	type side struct{ Price float64 }
	type quote struct {
		time.Time
		Bid, Ask *side
		Host     netip.Addr `csv:"ip" json:"addr,omitempty"`
		Sizes    [2]uint8
		Firm     bool
		Secret   func() `csv:"-" json:"-"`
	}
	checkLines(t, []*quote{{Time: time.Unix(1, 5e8), Bid: &side{9}, Host: netip.IPv6Loopback()}},
		"time,bid_price,ask_price,ip,sizes_0,sizes_1,firm|1970-01-01T00:00:01.5Z,9,,::1,0,0,false|",
		`{"time":"1970-01-01T00:00:01.5Z","bid_price":9,"ask_price":null,"addr":"::1","sizes_0":0,"sizes_1":0,"firm":false}|`, sink.NoIndex())
}

func TestLinesRefuseWhatWouldNotReadBack(t *testing.T) {
	type list struct{ Next *list }
	message := func(_, _ string, err error) error { return err }
	for want, err := range map[string]error{
		`no column holds "value", of type chan int`: message(asLines(t, []chan int{nil})),
		`no column holds "next"`:                    message(asLines(t, []list{{}})),
		"has no exported fields":                    message(asLines(t, []struct{ n int }{{1}})),
		"at index 2: the row has 1 columns":         message(asLines(t, []event.Row{{1, 2}, {1}})),
		"gives 2 names, but the values have 1":      message(asLines(t, []float64{1}, sink.Columns("a", "b"))),
		`two columns are named "a"`:                 message(asLines(t, []event.Row{{1, 2}}, sink.Columns("a", "a"))),
		`the index and a column are both named`:     message(asLines(t, []struct{ Tick int }{{1}})),
		"needs a path":                              message(asLines(t, []float64{1}, sink.Append())),
	} {
		assert.ErrorContains(t, err, want)
	}
}

func TestJSONLKeepsSlicesAndMaps(t *testing.T) {
	var out strings.Builder
	p := stage.NewPipeline()
	sink.JSONLTo(source.Slice(p, []event.Pair[[]string, map[string]int]{{A: []string{"x"}}}), &out)
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, `{"a":["x"],"b":null}`+"\n", out.String())
}

// roundTrip writes a stream to a file of that name and reads it back.
func roundTrip[T any](t *testing.T, name string, from func(*stage.Pipeline) stage.Stream[T], read func(*stage.Pipeline, string) stage.Stream[T]) (want, got *sink.Collected[T]) {
	path := filepath.Join(t.TempDir(), name)
	p := stage.NewPipeline()
	s := from(p)
	if want = sink.Collect(s); strings.Contains(name, ".csv") {
		sink.CSV(s, path)
	} else {
		sink.JSONL(s, path)
	}
	require.NoError(t, p.Run(t.Context()))
	p = stage.NewPipeline()
	got = sink.Collect(read(p, path))
	require.NoError(t, p.Run(t.Context()))
	require.Equal(t, want.Kind(), got.Kind())
	require.True(t, slices.Equal(want.Index(), got.Index()), "%s: the indexes differ", name)
	return want, got
}

func TestNumbersReadBackBitForBit(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(1, 2))
	rows := []event.Row{{1.234, 20240314}, {math.NaN(), math.Inf(1)}, {math.Inf(-1), math.Copysign(0, -1)}, {math.MaxFloat64, 5e-324}}
	for range 10_000 {
		rows = append(rows, event.Row{math.Float64frombits(rng.Uint64() &^ (1 << 52)), rng.NormFloat64() * 1e3})
	}
	index := []event.Index{math.MinInt64, math.MaxInt64, 20240314, 1710408600}
	for len(index) < len(rows) {
		index = append(index, event.Index(rng.Uint64()))
	}
	slices.Sort(index)
	names := source.Columns("price", "0.5")
	for name, read := range map[string]func(*stage.Pipeline, string, []string, ...source.FileOption) stage.Stream[event.Row]{
		"f.csv": source.CSVRows, "f.csv.gz": source.CSVRows, "f.jsonl": source.JSONLRows,
	} {
		for _, from := range []func(*stage.Pipeline) stage.Stream[event.Row]{
			func(p *stage.Pipeline) stage.Stream[event.Row] { return source.Indexed(p, rows, index, names) },
			func(p *stage.Pipeline) stage.Stream[event.Row] {
				return source.Indexed(p, rows, index, names, source.Times())
			},
			func(p *stage.Pipeline) stage.Stream[event.Row] {
				return source.Slice(p, rows[1:], source.Columns("a", "b"))
			},
		} {
			want, got := roundTrip(t, name, from, func(p *stage.Pipeline, path string) stage.Stream[event.Row] { return read(p, path, nil) })
			require.Equal(t, want.Columns(), got.Columns())
			for i, row := range got.Values() {
				for j, v := range row {
					require.Equal(t, math.Float64bits(want.Values()[i][j]), math.Float64bits(v), "%s, row %d", name, i)
				}
			}
		}
	}
}

func TestRowsOfNilsKeepTheirPlace(t *testing.T) {
	type reading struct {
		Note  string
		Level *float64
	}
	written := []reading{{}, {"a", new(1.5)}, {}, {Note: " "}, {"b", new(2.5)}, {}}
	decode := func(r *source.Record) (reading, error) {
		v := reading{Note: r.Text("note")}
		if r.Text("level") != "" {
			v.Level = new(r.Float("level"))
		}
		return v, nil
	}
	for name, read := range map[string]func(*stage.Pipeline, string, func(*source.Record) (reading, error), ...source.FileOption) stage.Stream[reading]{
		"f.csv": source.CSVFunc[reading], "f.jsonl": source.JSONLFunc[reading],
	} {
		_, got := roundTrip(t, name,
			func(p *stage.Pipeline) stage.Stream[reading] { return source.Slice(p, written) },
			func(p *stage.Pipeline, path string) stage.Stream[reading] { return read(p, path, decode) })
		assert.Equal(t, written, got.Values(), name)
	}
}

func TestStructsReadBack(t *testing.T) {
	type note struct {
		Text string
		ID   int64
		Due  time.Time
	}
	var notes []note
	for i, text := range []string{"", " padded ", "=cmd|' /C calc'!A0", "'=quoted", "'plain", "-1", "\t@x", " +1", "a,\"b\"\n\nc", "null", "ü\u2028", "tick"} {
		notes = append(notes, note{text, math.MaxInt64 - int64(i), time.Date(1+900*i%9000, 1, 1, 0, 0, 0, i, time.UTC)})
	}
	decode := func(r *source.Record) (note, error) { return note{r.Text("text"), r.Int("id"), r.Time("due")}, nil }
	for name, read := range map[string]func(*stage.Pipeline, string, func(*source.Record) (note, error), ...source.FileOption) stage.Stream[note]{
		"f.csv": source.CSVFunc[note], "f.jsonl": source.JSONLFunc[note],
	} {
		_, got := roundTrip(t, name,
			func(p *stage.Pipeline) stage.Stream[note] {
				return source.Indexed(p, notes, make([]event.Index, len(notes)))
			},
			func(p *stage.Pipeline, path string) stage.Stream[note] { return read(p, path, decode) })
		assert.Equal(t, notes, got.Values())
	}
}

func TestIndexesInAValueFollowTheStream(t *testing.T) {
	values := []operators.Match[int, operators.Quiet]{{Right: operators.Quiet{Since: 15e8}, Age: 7}}
	checkLines(t, values, "left,silent,since,found,age|0,false,1500000000,false,7|",
		`{"left":0,"silent":false,"since":1500000000,"found":false,"age":7}|`, sink.NoIndex())

	var csv, jsonl strings.Builder
	p := stage.NewPipeline()
	s := source.Indexed(p, values, []event.Index{2e9}, source.Times())
	sink.CSVTo(s, &csv)
	sink.JSONLTo(s, &jsonl, sink.NoIndex())
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, "time,left,silent,since,found,age\n1970-01-01T00:00:02Z,0,false,1970-01-01T00:00:01.5Z,false,7\n", csv.String())
	assert.Equal(t, `{"left":0,"silent":false,"since":"1970-01-01T00:00:01.5Z","found":false,"age":7}`+"\n", jsonl.String())
}
