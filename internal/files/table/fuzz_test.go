package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/files/dialect"
	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// readAll reads a text as a source does that skips bad rows, and returns a line for each
// row. With resume set, each row is read by a new reader, from a saved memory and place.
func readAll(t *testing.T, text string, c dialect.Config, resume bool) (rows []string) {
	r := NewReader(c)
	if err := (lines.Input{Reader: strings.NewReader(text)}).Read(t.Context(), r.Start); err != nil {
		return []string{err.Error()}
	}
	for range 40 {
		if resume {
			r = resumed(t, r, text)
		}
		err := r.Next()
		if errors.Is(err, io.EOF) {
			return append(rows, fmt.Sprint(r.Finish()))
		}
		var row []any
		if err == nil {
			row, err = readRow(r)
		}
		if syntax.IsBadRow(err) {
			err = r.Explain(err)
		} else if err != nil {
			return append(rows, err.Error())
		}
		rows = append(rows, fmt.Sprint(r.Line(), row, err))
	}
	return rows
}

func resumed(t *testing.T, old *Reader, text string) *Reader {
	saved := old.Memory()
	data, err := codec.Marshal(&saved)
	require.NoError(t, err)
	var loaded Memory
	require.NoError(t, codec.Unmarshal(data, &loaded))
	r := NewReader(old.config)
	r.Restore(loaded)
	r.Continue(old.Cursor())
	// Zipped data that is damaged may fail on the way to the place.
	_ = lines.Input{Reader: strings.NewReader(text), From: old.Cursor().Place()}.Read(t.Context(), func(cur lines.Cursor) error {
		r.Continue(cur)
		return nil
	})
	return r
}

// readRow reads all that a source might: the numbers, a second time, an array, the index.
func readRow(r *Reader) (row []any, err error) {
	columns, err := r.Numeric()
	if err != nil {
		return nil, err
	}
	for i := range columns {
		v, err := r.Float(&columns[i])
		if err != nil {
			return nil, err
		}
		row = append(row, v)
	}
	due, _ := r.Time(&syntax.Column{Name: "due"})
	var e syntax.Element
	_ = r.Walk(&syntax.Column{Name: "a"}, &e, func() bool {
		text, _ := r.Text(&syntax.Column{In: &e})
		row = append(row, text)
		return true
	})
	if r.Has(&syntax.Column{Name: "carry"}) {
		r.CarryIndex()
	}
	i, err := r.Index()
	return append(row, due, r.Kind(), i), err
}

func fuzzConfigs(f *testing.F) []dialect.Config {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(f, err)
	return []dialect.Config{
		{}, {NoIndex: true}, {Index: []string{"1", "2"}}, {Where: []dialect.Match{{Column: "2", Values: []string{"1"}}}},
		{Stamp: stamp.Config{Zone: berlin}}, {Stamp: stamp.Config{FirstYear: 1950, Order: stamp.MonthFirst}}, {Quotes: syntax.NoQuotes},
	}
}

func FuzzCSV(f *testing.F) {
	paths, err := filepath.Glob("../../../source/testdata/*/*.*")
	require.NoError(f, err)
	for i, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(string(text[:min(len(text), 400)]), uint8(i%2*i))
	}
	f.Add("time,due,v\n1,01/02/2024,1\n2,13/02/2024,2\x00\x00\x00\x003,,3\n\nwhen,x,y\n4,,4\n", uint8(0))
	configs := fuzzConfigs(f)
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		c := configs[int(choice)%len(configs)]
		require.Equal(t, readAll(t, text, c, false), readAll(t, text, c, true))
		checkCells(t, text)
	})
}

// checkCells holds the cells of a well-formed file to those of encoding/csv.
func checkCells(t *testing.T, text string) {
	standard := csv.NewReader(strings.NewReader(text))
	standard.TrimLeadingSpace = true
	want, err := standard.ReadAll()
	if err != nil || len(want) == 0 || strings.ContainsFunc(text, func(r rune) bool { return r == '\r' || r == 0 || r == 0x1f || r > 0x7f }) {
		return
	}
	format := syntax.NewCSV(syntax.Layout{Separator: ',', Width: len(want[0]), Quotes: syntax.TrustedQuotes})
	cur := cursorOver(text)
	var row syntax.Row
	for _, cells := range slices.DeleteFunc(want, syntax.Blank) {
		for err = format.Read(&cur, &row); syntax.IsNoRow(err) || err == nil && syntax.Blank(row.Cells); {
			err = format.Read(&cur, &row)
		}
		require.NoError(t, err)
		require.Len(t, row.Cells, len(cells))
		for i := range cells {
			require.Equal(t, strings.TrimSpace(cells[i]), strings.TrimSpace(row.Cells[i]))
		}
	}
}

func FuzzJSONL(f *testing.F) {
	f.Add(`{"time":"2024-03-14T09:30:00Z","v":1,"a":[1,{"k":2}]}`+"\n"+`{"v":"1,5","time":"2024-03-15","due":"14/03/2024"}`, uint8(0))
	f.Add(`{"carry":1,"v":0}`+"\n"+`{"ts":1710408600123,"v":NaN}`+"\n"+`{"ts":17`+"\x00\x00\x00\x00"+`{"ts":1710408600124,"v":null}`, uint8(0))
	f.Add(`{"d":{"date":"10/27/24","time":"2:30:00","ampm":"AM","tz":"CET","p":"2.5 EUR"}}`, uint8(4))
	f.Add("[\"x\",\"2024-03-14\",\"09:30\",2.5]\n[1,\"2024-03-14\",\"09:31\",-1e3]\n", uint8(2))
	configs := fuzzConfigs(f)
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		c := configs[int(choice)%len(configs)]
		c.JSON = true
		require.Equal(t, readAll(t, text, c, false), readAll(t, text, c, true))
	})
}
