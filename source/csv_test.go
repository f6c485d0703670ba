package source_test

import (
	"os"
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

// printed runs a source and returns its events as CSV, without the header.
func printed[T any](t *testing.T, wire func(*stage.Pipeline) stage.Stream[T]) (string, error) {
	t.Helper()
	var out strings.Builder
	p := stage.NewPipeline()
	sink.CSVTo(wire(p), &out)
	err := p.Run(t.Context())
	_, rows, _ := strings.Cut(out.String(), "\n")
	return strings.ReplaceAll(strings.TrimSpace(rows), "\n", " "), err
}

func printFile(t *testing.T, path, column string, opts ...source.FileOption) (string, error) {
	t.Helper()
	return printed(t, func(p *stage.Pipeline) stage.Stream[float64] {
		if strings.Contains(path, ".jsonl") {
			return source.JSONL(p, path, column, opts...)
		}
		return source.CSV(p, path, column, opts...)
	})
}

func saveFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func fromText(text string) source.FileOption { return source.FromReader(strings.NewReader(text)) }

const cleanRows = "2024-03-14T09:30:00Z,1234.5 2024-03-14T16:30:15Z,1236.25 2024-03-14T23:30:30Z,1231.75 " +
	"2024-03-15T06:30:45Z,1240.5 2024-03-15T13:31:00Z,1238.125 2024-03-15T20:31:15Z,1242.5"

func TestCSVSpellingsReadTheSame(t *testing.T) {
	paths, err := filepath.Glob("testdata/same/*")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		for _, column := range []string{"price", ""} {
			got, err := printFile(t, path, column)
			assert.NoError(t, err, path)
			assert.Equal(t, cleanRows, got, path)
		}
	}
}

func TestCSVRefusalsNameTheWayOut(t *testing.T) {
	for name, c := range map[string]struct {
		line int
		want string
	}{
		"cut-off.csv":        {7, "cut off"},
		"day-or-month.csv":   {2, "source.DayFirst or source.MonthFirst"},
		"newest-first.csv":   {3, "source.Sort"},
		"no-such-column.csv": {0, `no column "price": the header on line 1 has "time", "last"`},
		"steps-back.csv":     {5, "by 7h0m15s: allow for that with the option source.Lateness"},
		"text-in-number.csv": {4, `"12x1.75" is not a number`},
	} {
		path := filepath.Join("testdata", "refused", name)
		_, err := printFile(t, path, "price")
		var fileErr *source.FileError
		require.ErrorAs(t, err, &fileErr, name)
		assert.Equal(t, c.line, fileErr.Line, name)
		assert.ErrorContains(t, err, path)
		assert.ErrorContains(t, err, c.want)
	}
	for name, option := range map[string]source.FileOption{
		"newest-first.csv": source.Sort(),
		"steps-back.csv":   source.Lateness(8 * time.Hour),
	} {
		got, err := printFile(t, "testdata/refused/"+name, "price", option)
		require.NoError(t, err)
		assert.Equal(t, cleanRows, got)
	}
}

func TestCSVRowsCarryTheirNames(t *testing.T) {
	const text = "time,Bid,venue,Ask\n1,10,x,11\n2,,y,12\n"
	p := stage.NewPipeline()
	all := sink.Collect(source.CSVRows(p, "all", nil, fromText(text)))
	asked := sink.Collect(source.CSVRows(p, "asked", []string{"ask", "4"}, fromText(text)))
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, []string{"Bid", "Ask"}, all.Columns())
	assert.Equal(t, event.Row{10, 11}, all.Values()[0])
	assert.Equal(t, event.Ticks, all.Kind())
	assert.Equal(t, []string{"ask", "4"}, asked.Columns())
	assert.Equal(t, []event.Row{{11, 11}, {12, 12}}, asked.Values())
}
