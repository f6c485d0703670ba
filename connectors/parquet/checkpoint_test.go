package parquet_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"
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

// resume goes on from the checkpoint in dir, and suspends at the event stopAt. It
// checks that each value is its own index, and returns the indexes.
func resume(t *testing.T, dir string, file parquet.File, stopAt event.Index) (got []event.Index, err error) {
	p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour), stage.Capacity(500), stage.BatchSize(250))
	sink.Func(parquet.ReadColumn(p, file, "value"), func(e event.Event[float64]) error {
		if e.Value != float64(e.Index) {
			t.Errorf("the value at %d is %v", e.Index, e.Value)
		}
		if e.Index == stopAt {
			p.Suspend()
		}
		got = append(got, e.Index)
		return nil
	})
	err = p.Run(t.Context())
	return got, err
}

func TestResumesAcrossPagesAndFiles(t *testing.T) {
	t.Parallel()
	const rows = 150_000
	folder := t.TempDir()
	writeTicks(t, filepath.Join(folder, "1"), 0, 80_000)
	writeTicks(t, filepath.Join(folder, "2"), 80_000, 80_000)
	writeTicks(t, filepath.Join(folder, "3"), 80_000, rows)
	for _, index := range []string{"", "at"} {
		dir, runs := t.TempDir(), 0
		for next := event.Index(0); next < rows; runs++ {
			got, err := resume(t, dir, parquet.File{Path: folder, Index: index}, next+9_999)
			require.NoError(t, err)
			require.NotEmpty(t, got)
			for _, at := range got {
				if at != next {
					t.Fatalf("event %d stands where %d should", at, next)
				}
				next++
			}
		}
		assert.Greater(t, runs, 2)
	}
}

func TestResumesWithoutTheEarlierPartButRefusesAChangedInput(t *testing.T) {
	overwrite := func(path string, at func([]byte) int) {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		data[at(data)] ^= 0xff
		require.NoError(t, os.WriteFile(path, data, 0o600))
	}
	for want, change := range map[string]func(){
		"": func() {
			overwrite("in/1", func([]byte) int { return 0 })
			overwrite("in/2", func(data []byte) int { // within a page that has been read, and has a checksum
				f, err := pq.OpenFile(bytes.NewReader(data), int64(len(data)))
				require.NoError(t, err)
				return int(f.Metadata().RowGroups[0].Columns[1].MetaData.DataPageOffset) + 1000
			})
			writeTicks(t, "in/3", 400_000, 400_010)
		},
		"2 has changed since the checkpoint": func() { writeTicks(t, "in/2", 11, 400_001) },
		"a file before":                      func() { writeTicks(t, "in/1", 0, 9) },
		"before in" + string(filepath.Separator) + "2": func() { // of the same size
			overwrite("in/1", func(data []byte) int { return len(data) - 20 })
		},
		"when file number 2 was 2": func() { writeTicks(t, "in/0", 0, 0) },
	} {
		t.Chdir(t.TempDir())
		writeTicks(t, "in/1", 0, 10)
		writeTicks(t, "in/2", 10, 400_000)
		file := parquet.File{Path: "in", Index: "at"}
		before, err := resume(t, "state", file, 100_000)
		require.NoError(t, err)
		require.Less(t, len(before), 400_000)
		change()
		after, err := resume(t, "state", file, -1)
		if want != "" {
			assert.ErrorContains(t, err, want)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, 400_010, len(before)+len(after))
		assert.ErrorContains(t, failure(readColumn(t, parquet.File{Path: "in/2"}, "value")), "checksum")
	}
}

func TestWriteCannotResumeOrShareItsPath(t *testing.T) {
	path := tempFile(t)
	p := stage.NewPipeline(stage.Checkpoints(t.TempDir(), time.Hour))
	parquet.Write(source.Slice(p, []float64{1}), path)
	assert.ErrorContains(t, p.Run(t.Context()), "have the sink roll, with parquet.RollHourly")

	p = stage.NewPipeline()
	s := source.Slice(p, []float64{1})
	parquet.Write(s, path)
	sink.CSV(s, path)
	assert.ErrorContains(t, p.Run(t.Context()), "CSV(out.parquet)")
	assert.NoFileExists(t, path)
}

var update = flag.Bool("update", false, "write testdata/suspended anew; never for a released format")

// A checkpoint that a release wrote must open in every later one.
func TestAStoredCheckpointResumes(t *testing.T) {
	const stored, stopAt = "testdata/suspended", 710
	run := func(dir string) (first event.Index, all []int64) {
		p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour), stage.Capacity(10), stage.BatchSize(10))
		file := parquet.File{Path: parquet.FromFiles("testdata/arrow_delta.parquet", "testdata/duckdb_v2.parquet")}
		sink.Func(parquet.ReadStructs[struct{ Wide int64 }](p, file), func(e event.Event[struct{ Wide int64 }]) error {
			if e.Index == stopAt {
				p.Suspend()
				time.Sleep(time.Second)
			}
			if all == nil {
				first = e.Index
			}
			all = append(all, e.Value.Wide)
			return nil
		})
		require.NoError(t, p.Run(t.Context()))
		return first, all
	}
	if *update {
		require.NoError(t, os.RemoveAll(stored))
		run(stored)
		require.NoError(t, os.Remove(filepath.Join(stored, "lock")))
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(stored)))
	first, got := run(dir)
	require.Greater(t, first, event.Index(stopAt))
	var want []int64
	for _, row := range mixedRows()[first-700:] {
		want = append(want, row.Wide)
	}
	assert.Equal(t, want, got)
}
