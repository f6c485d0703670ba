package parquet_test

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/parquet"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func tempFile(t testing.TB) string { return filepath.Join(t.TempDir(), "out.parquet") }

func writeSlice[T any](t *testing.T, values []T, index string, columns ...string) (string, error) {
	path, p := tempFile(t), stage.NewPipeline()
	opts := []parquet.WriteOption{parquet.Columns(columns...)}
	if index != "" {
		opts = append(opts, parquet.IndexColumn(index))
	}
	parquet.Write(source.Slice(p, values), path, opts...)
	return path, p.Run(t.Context())
}

// describe returns the columns of a file, and how many row groups it has.
func describe(t *testing.T, path string) (columns string, groups int) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	f, err := pq.OpenFile(strings.NewReader(string(data)), int64(len(data)))
	require.NoError(t, err)
	for _, c := range f.Root().Columns() {
		columns += c.Name() + ":" + c.Type().String() + " "
	}
	return strings.TrimSpace(columns), len(f.RowGroups())
}

func TestStructsRoundTrip(t *testing.T) {
	index, rows := table(20_000)
	path, p := tempFile(t), stage.NewPipeline(stage.BatchSize(777))
	parquet.Write(source.Indexed(p, rows, index, source.Times()), path, parquet.IndexColumn("at"))
	require.NoError(t, p.Run(t.Context()))

	got, err := readStructs[trade](t, parquet.File{Path: path, Index: "at"})
	require.NoError(t, err)
	assert.Equal(t, index, got.Index())
	requireTrades(t, rows, got.Values())

	type plain struct {
		At     time.Time `parquet:"at"`
		Symbol string    `parquet:"symbol"`
		Note   *string   `parquet:"note"`
	}
	byLibrary, err := pq.ReadFile[plain](path)
	require.NoError(t, err)
	require.Len(t, byLibrary, len(rows))
	for i, row := range byLibrary {
		require.Equal(t, plain{rows[i].Time, rows[i].Ticker, rows[i].Note}, plain{row.At.UTC(), row.Symbol, row.Note})
	}
}

func TestEveryFieldTypeRoundTrips(t *testing.T) {
	type side string
	type small struct {
		I8  int8
		I16 int16
		I32 int32
		U8  uint8
		U16 uint16
		U32 uint32
	}
	type all struct {
		small
		I    int
		U    uint
		I64  *int64
		U64  uint64
		F32  float32
		F64  *float64
		Flag *bool
		Side side
		Wait time.Duration
		When *time.Time
	}
	want := []all{
		{small{math.MinInt8, math.MinInt16, math.MinInt32, math.MaxUint8, math.MaxUint16, math.MaxUint32},
			math.MinInt, math.MaxUint, new(int64(math.MinInt64)), math.MaxUint64, 0.1, new(5e-324), new(true), "buy", time.Hour, new(time.Unix(0, -1).UTC())},
		{},
	}
	path, err := writeSlice(t, want, "")
	require.NoError(t, err)
	got, err := readStructs[all](t, parquet.File{Path: path})
	require.NoError(t, err)
	assert.Equal(t, want, got.Values())
}

func TestRowsRoundTripAcrossRowGroups(t *testing.T) {
	t.Parallel()
	const n = 600_000
	index, rows := make([]event.Index, n), make([]event.Row, n)
	for i := range rows {
		index[i], rows[i] = event.Index(i/3), event.Row{float64(i), math.Sqrt(float64(i)), -float64(i)}
	}
	path, p := tempFile(t), stage.NewPipeline()
	parquet.Write(source.Indexed(p, rows, index, source.Columns("z", "y", "x")), path)
	require.NoError(t, p.Run(t.Context()))
	columns, groups := describe(t, path)
	assert.Equal(t, "tick:INT(64,true) z:DOUBLE y:DOUBLE x:DOUBLE", columns)
	assert.Equal(t, 3, groups)

	p = stage.NewPipeline()
	got := sink.Collect(parquet.ReadRows(p, parquet.File{Path: path, Index: "tick"}, []string{"x", "y"}))
	require.NoError(t, p.Run(t.Context()))
	require.Len(t, got.Values(), n)
	for i, row := range got.Values() {
		if got.Index()[i] != index[i] || row[0] != rows[i][2] || row[1] != rows[i][1] || cap(row) != 2 {
			require.Failf(t, "rows differ", "row %d is %v at %d", i, row, got.Index()[i])
		}
	}
}

func TestColumnNames(t *testing.T) {
	columns := func(path string, err error) string {
		require.NoError(t, err)
		got, _ := describe(t, path)
		return strings.ReplaceAll(got, ":DOUBLE", "")
	}
	type span struct{ Min, Max float64 }
	assert.Equal(t, "value", columns(writeSlice(t, []float64{1}, "")))
	assert.Equal(t, "row:INT(64,true) mid price", columns(writeSlice(t, []float64{}, "row", "mid price")))
	assert.Equal(t, "c0 c1", columns(writeSlice(t, []event.Row{{1, 2}}, "")))
	assert.Equal(t, "b a", columns(writeSlice(t, []event.Row{}, "", "b", "a")))
	assert.Equal(t, "key:STRING open high low close volume", columns(writeSlice(t, make([]event.Keyed[string, event.Bar], 1), "")))
	assert.Equal(t, "a_min a_max b_min b_max", columns(writeSlice(t, make([]event.Pair[span, span], 1), "")))
	assert.Equal(t, "btc eth", columns(writeSlice(t, make([]event.Pair[float64, float64], 1), "", "btc", "eth")))

	path, err := writeSlice(t, []event.Row{{1, 2}}, "", "Bid", "BID")
	require.NoError(t, err)
	assert.ErrorContains(t, failure(readColumn(t, parquet.File{Path: path}, "bid")), `"bid" could be "Bid" or "BID"`)
	got, err := readColumn(t, parquet.File{Path: path}, "BID")
	require.NoError(t, err)
	assert.Equal(t, []float64{2}, got.Values())
}

func TestWriteRefusals(t *testing.T) {
	check := func(want string) func(string, error) {
		return func(path string, err error) {
			assert.ErrorContains(t, err, want)
			left, _ := os.ReadDir(filepath.Dir(path))
			assert.Empty(t, left)
		}
	}
	check("WriteParquet(out.parquet): parquet.Columns gives 2 names, but the values have 1 columns")(writeSlice(t, []float64{1}, "", "a", "b"))
	check(`the index and a column are both named "time": give the option parquet.IndexColumn`)(writeSlice(t, []trade{}, "time"))
	check(`two columns are named "a"`)(writeSlice(t, []event.Row{{1, 2}}, "", "a", "a"))
	check("row 1: the row has 1 columns, but the first had 2")(writeSlice(t, []event.Row{{1, 2}, {3}}, ""))
	check("there is no column to write")(writeSlice(t, []event.Row{}, ""))
	check(`no column holds "value", of type []int`)(writeSlice(t, []event.Keyed[int, []int]{}, ""))
	check(`row 1, column "value": "\xff" is not UTF-8`)(writeSlice(t, []string{"", "\xff"}, ""))
	check(`row 3, column "value": "\xff" is not UTF-8`)(writeSlice(t, []*string{nil, new(""), nil, new("\xff"), nil}, ""))
	check(`row 0, column "time": time 0001-01-01T00:00:00Z is outside`)(writeSlice(t, []trade{{}}, ""))

	to := func(path string) error {
		p := stage.NewPipeline()
		parquet.Write(source.Slice(p, []float64{1}), path)
		return p.Run(t.Context())
	}
	assert.ErrorIs(t, to(filepath.Join(t.TempDir(), "missing", "a.parquet")), fs.ErrNotExist)
	assert.ErrorContains(t, to(t.TempDir()), "is a directory")
	assert.ErrorContains(t, to(""), "the path is empty")
}

func TestTargetIsReplacedOnlyOnACleanEnd(t *testing.T) {
	broken := errors.New("broken")
	for _, want := range []error{nil, broken, context.Canceled} {
		synctest.Test(t, func(t *testing.T) {
			path := tempFile(t)
			require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			p := stage.NewPipeline()
			parquet.Write(source.Slice(p, make([]float64, 50_000)), path)
			sink.Discard(source.Push(p, func(context.Context, func(event.Index, int) error) error {
				synctest.Wait() // the file is complete, but this branch still runs
				if errors.Is(want, context.Canceled) {
					cancel()
					synctest.Wait()
					return nil
				}
				return want
			}))
			require.ErrorIs(t, p.Run(ctx), want)

			data, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, want != nil, string(data) == "old")
			left, err := os.ReadDir(filepath.Dir(path))
			require.NoError(t, err)
			assert.Len(t, left, 1)
		})
	}
}

func TestRewritingAFileKeepsItsModeAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("modes and links differ on Windows")
	}
	path, err := writeSlice(t, []float64{1, 2}, "")
	require.NoError(t, err)
	require.NoError(t, os.Chmod(path, 0o660))
	link := tempFile(t)
	require.NoError(t, os.Symlink(path, link))

	p := stage.NewPipeline()
	parquet.Write(parquet.ReadColumn(p, parquet.File{Path: link}, "value"), link, parquet.Columns("renamed"))
	require.NoError(t, p.Run(t.Context()))
	got, err := readColumn(t, parquet.File{Path: path}, "renamed")
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 2}, got.Values())
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o660), info.Mode())
}

func TestALinkToNoFileYetStaysALink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links differ on Windows")
	}
	path, link := tempFile(t), tempFile(t)
	require.NoError(t, os.Symlink(path, link))
	p := stage.NewPipeline()
	parquet.Write(source.Slice(p, []float64{1}), link)
	require.NoError(t, p.Run(t.Context()))
	columns, _ := describe(t, path)
	assert.Equal(t, "value:DOUBLE", columns)
}

func TestTheIndexIsNamedAsInACSVFile(t *testing.T) {
	write := func(opts ...parquet.WriteOption) (string, error) {
		path, p := tempFile(t), stage.NewPipeline()
		parquet.Write(source.Indexed(p, []float64{1}, []event.Index{2}, source.Times()), path, opts...)
		if err := p.Run(t.Context()); err != nil {
			return "", err
		}
		columns, _ := describe(t, path)
		return columns, nil
	}
	columns, err := write()
	require.NoError(t, err)
	assert.Regexp(t, `^time:TIMESTAMP.* value:DOUBLE$`, columns)
	columns, err = write(parquet.NoIndex(), parquet.Columns("time"))
	require.NoError(t, err)
	assert.Equal(t, "time:DOUBLE", columns)

	_, err = write(parquet.Columns("time"))
	require.ErrorContains(t, err, `the index and a column are both named "time": give the option parquet.IndexColumn`)
	_, err = write(parquet.IndexColumn(""))
	require.ErrorContains(t, err, "the name is empty")
	_, err = write(parquet.IndexColumn("at"), parquet.NoIndex())
	require.ErrorContains(t, err, "give only one")
}

func TestErrorsAreWrittenAsTheirText(t *testing.T) {
	type failed struct {
		URL string
		Err error
	}
	path, err := writeSlice(t, []failed{{"a", fs.ErrClosed}, {"b", nil}, {"c", errors.New("bad \xff")}, {"d", (*fs.PathError)(nil)}}, "")
	require.NoError(t, err)
	got, err := readStructs[failed](t, parquet.File{Path: path})
	require.NoError(t, err)
	assert.Equal(t, []failed{{"a", errors.New("file already closed")}, {"b", nil}, {"c", errors.New("bad \ufffd")}, {"d", nil}}, got.Values())
}
