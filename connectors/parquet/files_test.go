package parquet_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/parquet"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// writeTicks writes the ticks from first to before end, each as its own value too.
func writeTicks(t testing.TB, path string, first, end int, opts ...source.Option) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	var index []event.Index
	var values []int64
	for i := first; i < end; i++ {
		index, values = append(index, event.Index(i)), append(values, int64(i))
	}
	p := stage.NewPipeline()
	parquet.Write(source.Indexed(p, values, index, opts...), path, parquet.IndexColumn("at"))
	require.NoError(t, p.Run(t.Context()))
}

func TestManyFilesAreOneStream(t *testing.T) {
	t.Chdir(t.TempDir())
	writeTicks(t, "table/day=9/part-2.parquet", 0, 2)
	writeTicks(t, "table/day=9/part-3.parquet", 2, 2)
	writeTicks(t, "table/day=9/part-10.parquet", 2, 3)
	writeTicks(t, "table/day=10/part-0.parquet", 3, 5)
	writeTicks(t, "odd[1].parquet", 7, 8)
	for _, litter := range []string{"table/_SUCCESS", "table/day=9/.part-2.parquet.crc"} {
		require.NoError(t, os.WriteFile(litter, []byte("x"), 0o600))
	}
	for path, want := range map[string][]float64{
		"table":                 {0, 1, 2, 3, 4},
		"table/*/*.parquet":     {0, 1, 2, 3, 4},
		"table/day=9/*.parquet": {0, 1, 2},
		"odd[1].parquet":        {7},
		parquet.FromFiles("odd[1].parquet", "table/day=10", "table/day=9/*"): {7, 3, 4, 0, 1, 2},
	} {
		p := stage.NewPipeline()
		s := parquet.ReadColumn(p, parquet.File{Path: path}, "value")
		got := sink.Collect(s)
		require.NoError(t, p.Run(t.Context()), path)
		assert.Equal(t, want, got.Values(), path)
		assert.EqualValues(t, len(want)-1, got.Index()[len(want)-1], "rows are numbered across the files")
		assert.Equal(t, s.Stats().Total, s.Stats().Read)
	}
}

func TestEachFileHasItsOwnSchema(t *testing.T) {
	_, rows := table(300)
	got, err := readStructs[trade](t, parquet.File{Path: parquet.FromFiles("testdata/pandas_int96.parquet", "testdata/polars_?s.parquet")})
	require.NoError(t, err)
	requireTrades(t, slices.Repeat(rows, 3), got.Values())
}

func TestErrorsNameTheFileAmongMany(t *testing.T) {
	t.Chdir(t.TempDir())
	writeTicks(t, "back/1", 5, 9)
	writeTicks(t, "back/2", 0, 2)
	writeTicks(t, "kinds/1", 0, 2)
	writeTicks(t, "kinds/2", 2, 4, source.Times())
	writeTicks(t, "stray/1", 0, 2)
	require.NoError(t, os.WriteFile("stray/notes.txt", nil, 0o600))
	writeTicks(t, "lake/_delta_log/0", 0, 2)
	require.NoError(t, os.Mkdir("empty", 0o700))
	read := func(path string) error { return failure(readColumn(t, parquet.File{Path: path, Index: "at"}, "value")) }
	for path, want := range map[string]string{
		"back":    filepath.Join("back", "2") + ": row 4: the index steps back from 8 to 0",
		"kinds/*": filepath.Join("kinds", "2") + ": its index is times, but that of the files before it is ticks",
		"stray":   filepath.Join("stray", "notes.txt") + ": the file is damaged or is not Parquet",
		"lake":    "lake is a Delta Lake table",
	} {
		assert.ErrorContains(t, read(path), want)
	}
	for _, path := range []string{"empty", "*.parquet", "absent"} {
		err := read(parquet.FromFiles("back/1", path))
		assert.ErrorIs(t, err, fs.ErrNotExist)
		assert.ErrorContains(t, err, path)
	}
}

func TestOneFileIsOpenAtATime(t *testing.T) {
	open := func() int {
		descriptors, err := os.ReadDir("/proc/self/fd")
		if err != nil {
			t.Skip("this system does not list a process's open files")
		}
		return len(descriptors)
	}
	dir := thousandFiles(t)
	before, most := open(), 0
	p := stage.NewPipeline()
	s := parquet.ReadColumn(p, parquet.File{Path: dir}, "value")
	sink.Func(s, func(e event.Event[float64]) error {
		if e.Index%1000 == 0 {
			most = max(most, open())
		}
		return nil
	})
	require.NoError(t, p.Run(t.Context()))
	assert.EqualValues(t, 100_000, s.Stats().Out)
	assert.LessOrEqual(t, most, before+2) // the listing itself may see one file close and the next open
}

// thousandFiles returns a folder of parts with 100 rows each.
func thousandFiles(t testing.TB) string {
	dir := t.TempDir()
	first := filepath.Join(dir, "0.parquet")
	writeTicks(t, first, 0, 100)
	data, err := os.ReadFile(first)
	require.NoError(t, err)
	for i := 1; i < 1000; i++ {
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".parquet")), data, 0o600))
	}
	return dir
}
