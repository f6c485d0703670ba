package source_test

import (
	"compress/zlib"
	"errors"
	"os"
	"path/filepath"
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
	t         *testing.T
	path      string
	values    chan float64
	bad, gaps chan string
	stall     chan struct{} // the sink waits for a token put here to be taken
}

func newFollower(t *testing.T, name string) *follower {
	return &follower{t, filepath.Join(t.TempDir(), name), make(chan float64, 1e5), make(chan string, 10), make(chan string, 10), make(chan struct{}, 1)}
}

func withFollower(t *testing.T, name string, script func(*follower)) {
	synctest.Test(t, func(t *testing.T) {
		f := newFollower(t, name)
		p := stage.NewPipeline(stage.Capacity(8))
		done := f.start(p, f.onGap())
		script(f)
		p.Drain()
		require.NoError(t, <-done)
		f.expect()
		assert.Empty(t, f.bad)
		assert.Empty(t, f.gaps)
	})
}

func (f *follower) onGap() source.FileOption {
	return source.OnGap(func(e *source.FileError) { f.gaps <- e.Error() })
}

// start runs p until the follower waits for the file to grow.
func (f *follower) start(p *stage.Pipeline, opts ...source.FileOption) <-chan error {
	read := source.CSV
	if filepath.Ext(f.path) == ".jsonl" {
		read = source.JSONL
	}
	s := read(p, f.path, "v", append(opts, source.Follow(), source.OnBadRow(func(e *source.FileError) { f.bad <- e.Text }))...)
	sink.Func(s, func(e event.Event[float64]) error {
		f.stall <- struct{}{}
		<-f.stall
		f.values <- e.Value
		return nil
	})
	done := make(chan error, 1)
	go func() { done <- p.Run(f.t.Context()) }()
	synctest.Wait()
	return done
}

// expectOne checks that there has been just one report.
func (f *follower) expectOne(reports chan string, want string) {
	f.t.Helper()
	require.Len(f.t, reports, 1)
	assert.Contains(f.t, <-reports, want)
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
		f.expectOne(f.gaps, "f.csv: rows may be missing: the file was truncated")
		require.NoError(t, os.Truncate(f.path, 0))
		f.expect()
		f.expectOne(f.gaps, "truncated")
		f.add("v,time\n8,18\n", 8)
	})
}

func TestFollowWaitsForAQuotedRecord(t *testing.T) {
	withFollower(t, "f.csv", func(f *follower) {
		f.add("time,note,v\n1,a,1\n2,\"two\n", 1)
		f.add("more\n")
		f.add("lines\",2\n", 2)
	})
}

func TestFollowReadsGzipAsItGrows(t *testing.T) {
	withFollower(t, "f.csv.gz", func(f *follower) {
		f.add(zipped(t, "time,v\n1,1\n"), 1)
		second := zipped(t, "2,2\n")
		f.add(second[:7])
		f.add(second[7:], 2)
	})
}

func TestFollowPassesOverLeadingNULs(t *testing.T) {
	t.Parallel()
	withFollower(t, "f.csv", func(f *follower) {
		f.add("time,v\n1,1\n", 1)
		// A writer that keeps its offset leaves a hole, here longer than any line may be.
		require.NoError(t, os.Truncate(f.path, 0))
		require.NoError(t, os.Truncate(f.path, 20<<20))
		f.expect()
		f.add("2,2\n3,3\n", 2, 3)
		f.expectOne(f.gaps, "truncated")
		got, err := printFile(f.t, f.path, "2", source.NoIndex())
		require.NoError(t, err)
		assert.Equal(t, "2 3", got, "so does a stored file")
	})
}

func TestFromEnd(t *testing.T) {
	t.Parallel()
	utf16 := func(s string) (out string) {
		for _, c := range s {
			out += string([]byte{byte(c), 0})
		}
		return out
	}
	for name, c := range map[string]struct{ before, after string }{
		"long.csv":   {longCSV(50_000) + "70000,", "7\n70001,8\n"},
		"crlf.csv":   {"\ufeffTitle\r\n\r\ntime;v\r\n1;1\r", "\n2;7\r\n3;8\r\n"},
		"header.csv": {"time,v\n", "1,7\n2,8\n"},
		"absent.csv": {"", "time,v\n1,7\n2,8\n"},
		"f.csv.gz":   {zipped(t, longCSV(50_000)), zipped(t, "70000,7\n70001,8\n")},
		"utf16.csv":  {"\xff\xfe" + utf16("time,v\n1,1\n"), utf16("2,7\n3,8\n")},
		"f.jsonl":    {`{"time":1,"v":1}` + "\n", `{"time":2,"v":7}` + "\n" + `{"time":3,"v":8}` + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFollower(t, name)
				if c.before != "" {
					f.write(f.path, c.before)
				}
				p := stage.NewPipeline()
				done := f.start(p, source.FromEnd())
				f.expect()
				f.add(c.after, 7, 8)
				p.Drain()
				require.NoError(t, <-done)
				assert.Empty(t, f.bad)
			})
		})
	}
}

func TestFollowWaitsForAnIndexToCarry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFollower(t, "f.jsonl")
		p := stage.NewPipeline()
		got := sink.Collect(source.JSONLFunc(p, f.path, func(r *source.Record) (float64, error) {
			if !r.Has("time") {
				r.CarryIndex()
			}
			return r.Float("v"), nil
		}, source.Follow()))
		go func() {
			f.add(`{"v":1}` + "\n")
			f.add(`{"time":5,"v":2}` + "\n")
			p.Drain()
		}()
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, []event.Index{5, 5}, got.Index())
		assert.Equal(t, []float64{1, 2}, got.Values())
	})
}

func TestRotationOptionsAreChecked(t *testing.T) {
	for want, opts := range map[string][]source.FileOption{
		"need source.Follow":   {source.RotatedTo("old")},
		"one or more folders":  {source.Follow(), source.RotatedTo("")},
		"give it an extension": {source.Follow(), source.Decompress("xz", zlib.NewReader)},
		"and a function":       {source.Follow(), source.Decompress(".xz", nil)},
	} {
		p := stage.NewPipeline()
		sink.Discard(source.Lines(p, filepath.Join(t.TempDir(), "app.log"), opts...))
		assert.ErrorContains(t, p.Run(t.Context()), want)
	}
}

func TestFollowDoesNotGuessWhatItsRowsLeaveOpen(t *testing.T) {
	for option, text := range map[string]string{"source.DayFirst": "time,v\n03/04/2024,1\n", "source.Decimal": "time;v\n1;1,234\n"} {
		synctest.Test(t, func(t *testing.T) {
			f, p := newFollower(t, "f.csv"), stage.NewPipeline()
			done := f.start(p)
			f.add(text)
			p.Drain()
			assert.ErrorContains(t, <-done, option)
		})
	}
}
