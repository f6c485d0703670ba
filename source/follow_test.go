package source_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// follower runs a pipeline that follows the column v of a file.
type follower struct {
	t      *testing.T
	path   string
	values chan float64
	bad    chan string
}

func withFollower(t *testing.T, name string, script func(*follower)) {
	synctest.Test(t, func(t *testing.T) {
		f := &follower{t, filepath.Join(t.TempDir(), name), make(chan float64, 1e5), make(chan string, 10)}
		read := source.CSV
		if filepath.Ext(name) == ".jsonl" {
			read = source.JSONL
		}
		p := stage.NewPipeline()
		s := read(p, f.path, "v", source.Follow(), source.OnBadRow(func(e *source.FileError) { f.bad <- e.Text }))
		sink.Func(s, func(e event.Event[float64]) error {
			f.values <- e.Value
			return nil
		})
		done := make(chan error)
		go func() { done <- p.Run(t.Context()) }()
		script(f)
		p.Drain()
		require.NoError(t, <-done)
		f.expect()
		assert.Empty(t, f.bad)
	})
}

func (f *follower) write(path, text string) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(f.t, err)
	_, err = file.WriteString(text)
	require.NoError(f.t, errors.Join(err, file.Close()))
}

// add appends text, and expects just these values to follow.
func (f *follower) add(text string, want ...float64) {
	f.t.Helper()
	f.write(f.path, text)
	f.expect(want...)
}

func (f *follower) expect(want ...float64) {
	f.t.Helper()
	time.Sleep(100 * time.Millisecond)
	synctest.Wait()
	var got []float64
	for len(f.values) > 0 {
		got = append(got, <-f.values)
	}
	assert.Equal(f.t, want, got)
}

func TestFollowWaitsForWholeLines(t *testing.T) {
	withFollower(t, "f.csv", func(f *follower) {
		f.expect()
		f.add("ti")
		f.add("me,v\n1,12")
		f.add("3.5\r", 123.5)
		f.add("\n2,\"4")
		f.add("\"\r\n3,5", 4)
	})
	withFollower(t, "f.jsonl", func(f *follower) {
		f.add(`{"time":1,"v":1`)
		f.add("2}\n", 12)
	})
}

func TestFollowKeepsUpWithALongFile(t *testing.T) {
	withFollower(t, "f.csv", func(f *follower) {
		want := make([]float64, 50_000)
		for i := range want {
			want[i] = float64(i) + 0.5
		}
		f.add(longCSV(len(want)), want...)
	})
}

func TestFollowSurvivesTruncation(t *testing.T) {
	withFollower(t, "f.csv", func(f *follower) {
		f.add("time,v\n1,1\n2,2", 1)
		require.NoError(t, os.Truncate(f.path, 0))
		f.add("3,3\n4,4\n5,5\n6,6\n7,7\n", 3, 4, 5, 6, 7) // longer than before, and with no header
		assert.Equal(t, "2,2", <-f.bad)
		require.NoError(t, os.Truncate(f.path, 0))
		f.expect()
		f.add("v,time\n8,18\n", 8)
	})
}

func TestFollowSurvivesRotation(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not rename a file that is open")
	}
	withFollower(t, "f.csv", func(f *follower) {
		f.add("time,v\n1,1\n", 1)
		require.NoError(t, os.Rename(f.path, f.path+".1"))
		f.add("")
		f.write(f.path+".1", "2,2\n") // the writer has not reopened yet
		f.add("time,v\n3,3\n", 2, 3)
		require.NoError(t, os.Remove(f.path))
		f.expect()
		f.add("4,4\n", 4)
	})
}
