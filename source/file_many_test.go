package source_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// saveFiles returns a new folder, ending in a separator, that holds the files.
func saveFiles(t *testing.T, files map[string]string) string {
	folder := t.TempDir() + string(filepath.Separator)
	for name, text := range files {
		require.NoError(t, os.WriteFile(folder+name, []byte(text), 0o600))
	}
	return folder
}

func TestManyFilesAreOneStream(t *testing.T) {
	folder := saveFiles(t, map[string]string{
		"day-1.csv":    "time,v\n1,1.5",
		"day-2.csv.gz": zipped(t, "A title\n\nV;Time\n2,5;2\n"),
		"day-3.csv":    "",
		"day-4.csv":    "time,v\n",
		"day-10.csv":   "timestamp,other,v\n3,x,3.5\n",
		"a.jsonl":      `{"time":1,"v":1}`,
		"b.jsonl":      `{"v":2,"time":2}`,
	})
	got, err := printFile(t, folder+"day-*", "v")
	require.NoError(t, err)
	assert.Equal(t, "1,1.5 2,2.5 3,3.5", got)

	got, err = printFile(t, folder+"?.jsonl", "v")
	require.NoError(t, err)
	assert.Equal(t, "1,1 2,2", got)

	backwards := source.FromFiles(folder+"day-10.csv", folder+"day-[12].*")
	got, err = printFile(t, "days", "v", backwards, source.NoIndex())
	require.NoError(t, err)
	assert.Equal(t, "3.5 1.5 2.5", got)
	got, err = printFile(t, "days", "v", backwards, source.Sort())
	require.NoError(t, err)
	assert.Equal(t, "1,1.5 2,2.5 3,3.5", got)

	p := stage.NewPipeline()
	s := source.Lines(p, folder+"*.jsonl")
	lines := sink.Collect(s)
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, []string{`{"time":1,"v":1}`, `{"v":2,"time":2}`}, lines.Values())
	assert.Equal(t, []int64{32, 32}, []int64{s.Stats().Read, s.Stats().Total})
}

func TestManyFilesKeepTheColumnsOfTheFirst(t *testing.T) {
	folder := saveFiles(t, map[string]string{"1.csv": "time,a,b\n1,1,2\n", "2.csv": "b,c,time,a\n4,9,2,3\n"})
	got, err := printed(t, func(p *stage.Pipeline) stage.Stream[event.Row] { return source.CSVRows(p, folder+"*", nil) })
	require.NoError(t, err)
	assert.Equal(t, "1,1,2 2,3,4", got)
}

func TestErrorsNameTheOneOfManyFiles(t *testing.T) {
	for text, want := range map[string]string{
		"time,v\n6,1\n7,x\n": `2.csv: line 3: column "v"`,
		"time,v\n4,1\n":      "2.csv: line 2: the index steps back from 5 to 4",
		"time,w\n6,1\n":      `2.csv: no column "v"`,
	} {
		_, err := printFile(t, saveFiles(t, map[string]string{"1.csv": "time,v\n5,1\n", "2.csv": text})+"*.csv", "v")
		assert.ErrorContains(t, err, want)
	}

	folder := saveFiles(t, map[string]string{"1.csv": "time,v\n5,1\n"})
	_, err := printFile(t, folder+"*.tsv", "v")
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, err, "*.tsv: file does not exist, and as a pattern it matches no file")
	got, err := printFile(t, "list", "v", source.FromFiles(folder+"1.csv", folder+"2.csv"))
	assert.ErrorContains(t, err, "2.csv: ")
	assert.Empty(t, got, "a missing file is found before any is read")
	_, err = printFile(t, folder+"*.csv", "v", source.Follow())
	assert.ErrorContains(t, err, "follows one name, not a pattern")
}

func TestAFileMayBeNamedLikeAPattern(t *testing.T) {
	folder := saveFiles(t, map[string]string{"a[1].csv": "v\n7\n", "a1.csv": "v\n8\n", "b[.csv": "v\n9\n"})
	for name, want := range map[string]string{"a[1].csv": "7", "b[.csv": "9"} {
		got, err := printFile(t, folder+name, "v")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestOneOfManyFilesIsOpenAtATime(t *testing.T) {
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		t.Skip("this system does not list a process's open files")
	}
	files := map[string]string{}
	for i := range 200 {
		files[fmt.Sprint(i, ".csv")] = fmt.Sprintf("time,v\n%d,1\n", i)
	}
	folder := saveFiles(t, files)
	p := stage.NewPipeline()
	open := sink.Collect(source.CSVFunc(p, folder+"*", func(*source.Record) (n int, err error) {
		fds, err := filepath.Glob("/proc/self/fd/*")
		for _, fd := range fds {
			if target, _ := os.Readlink(fd); strings.HasPrefix(target, folder) {
				n++
			}
		}
		return n, err
	}))
	require.NoError(t, p.Run(t.Context()))
	require.Len(t, open.Values(), 200)
	for _, n := range open.Values() {
		require.Equal(t, 1, n)
	}
}
