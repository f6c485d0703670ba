package source_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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

// realFile returns the path and the text of a file of real data.
func realFile(t *testing.T, name string) (path string, text []byte) {
	t.Helper()
	path = filepath.Join("..", "..", "shared", "data", name)
	text, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		t.Skipf("the real data is absent: %v", err)
	}
	require.NoError(t, err)
	if strings.HasSuffix(name, ".gz") {
		z, err := gzip.NewReader(bytes.NewReader(text))
		require.NoError(t, err)
		text, err = io.ReadAll(z)
		require.NoError(t, err)
	}
	return path, text
}

// realCSV says how the standard library alone reads a file.
type realCSV struct {
	name      string
	rows      int
	layout    string // empty for milliseconds since 1970
	timeCells int
	header    int
	opts      []source.FileOption
}

func (f realCSV) events(t *testing.T, text []byte) (events []event.Event[event.Row]) {
	r := csv.NewReader(bytes.NewReader(text))
	if bytes.ContainsRune(text, '\t') {
		r.Comma = '\t'
	}
	records, err := r.ReadAll()
	require.NoError(t, err)
	for _, cells := range records[f.header:] {
		stamp := strings.Join(cells[:f.timeCells], " ")
		ms, err := strconv.ParseInt(stamp, 10, 64)
		at := time.UnixMilli(ms)
		if f.layout != "" {
			at, err = time.Parse(f.layout, stamp)
		}
		require.NoError(t, err)
		e := event.Event[event.Row]{Index: event.Index(at.UnixNano())}
		for _, cell := range cells[f.timeCells:] {
			if v, err := strconv.ParseFloat(cell, 64); err == nil {
				e.Value = append(e.Value, v)
			} else if cell == "null" || cell == "" {
				e.Value = append(e.Value, math.NaN())
			}
		}
		events = append(events, e)
	}
	slices.SortStableFunc(events, func(a, b event.Event[event.Row]) int { return a.Index.Time().Compare(b.Index.Time()) })
	return events
}

func TestCSVReadsRealFilesCellForCell(t *testing.T) {
	t.Parallel()
	const pandas = "20060102 15:04:05.000"
	for _, f := range []realCSV{
		{"deribit_btc_trades.csv", 33411, "", 1, 1, nil},
		{"deribit_eth_trades.csv", 38207, "", 1, 1, nil},
		{"machine_temperature_system_failure.csv", 22695, time.DateTime, 1, 1, []source.FileOption{source.Lateness(time.Hour)}},
		{"mt4_bars.csv", 14, "2006.01.02 15:04", 2, 0, nil},
		{"mt5_bars.csv", 9, "2006.01.02 15:04:05", 2, 1, nil},
		{"occupancy_6005.csv", 2380, time.DateTime, 1, 1, nil},
		{"speed_6005.csv", 2500, time.DateTime, 1, 1, nil},
		{"pandas_asof.csv", 27, pandas, 1, 1, nil},
		{"pandas_quotes.csv", 16, pandas, 1, 1, nil},
		{"pandas_trades.csv", 27, pandas, 1, 1, nil},
		{"want_bars_btc_1m.csv.gz", 1227, "", 1, 1, nil},
		{"want_pairs_btc_eth_w20.csv.gz", 43340, "", 1, 1, nil},
		{"yahoo_gdaxi_null.csv", 7639, time.DateOnly, 1, 1, nil},
	} {
		t.Run(f.name, func(t *testing.T) {
			path, text := realFile(t, f.name)
			p := stage.NewPipeline()
			rows := sink.Collect(source.CSVRows(p, path, nil, f.opts...))
			require.NoError(t, p.Run(t.Context()))
			assert.Equal(t, event.Times, rows.Kind())
			want, got := f.events(t, text), slices.Collect(rows.All())
			require.Equal(t, []int{f.rows, f.rows}, []int{len(want), len(got)})
			for i, e := range got {
				if e.Index != want[i].Index || slices.Compare(e.Value, want[i].Value) != 0 {
					require.Equal(t, want[i], e, "row %d", i)
				}
			}
		})
	}
}

func TestCSVStopsAtARealStepBack(t *testing.T) {
	path, _ := realFile(t, "machine_temperature_system_failure.csv")
	_, err := printFile(t, path, "value")
	assert.ErrorContains(t, err, "line 10151: the index steps back from 2014-01-07T02:55:00Z to 2014-01-07T02:00:00Z, by 55m0s")
	var order *stage.OrderError
	assert.ErrorAs(t, err, &order)
}

func TestJSONLReadsARealFeed(t *testing.T) {
	t.Parallel()
	path, text := realFile(t, "coinbase_ws.jsonl")
	for _, c := range []struct {
		kind, field string
		rows        int
	}{{"match", "price", 97}, {"ticker", "price", 107}, {"l2update", "changes.0.1", 9719}} {
		var want []event.Event[float64]
		for line := range bytes.Lines(text) {
			var m struct {
				Type, Price string
				Time        time.Time
				Changes     [][]string
			}
			require.NoError(t, json.Unmarshal(line, &m))
			if m.Changes != nil {
				m.Price = m.Changes[0][1]
			}
			if price, _ := strconv.ParseFloat(m.Price, 64); m.Type == c.kind {
				want = append(want, event.Event[float64]{Index: event.Index(m.Time.UnixNano()), Value: price})
			}
		}
		slices.SortStableFunc(want, func(a, b event.Event[float64]) int { return a.Index.Time().Compare(b.Index.Time()) })

		p := stage.NewPipeline()
		got := sink.Collect(source.JSONL(p, path, c.field, source.Where("type", c.kind), source.Sort()))
		require.NoError(t, p.Run(t.Context()))
		assert.Len(t, want, c.rows)
		assert.Equal(t, want, slices.Collect(got.All()))
	}
	_, err := printFile(t, path, "price")
	assert.ErrorContains(t, err, "source.Where")
}
