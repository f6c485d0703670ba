package source_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// resumable is a job that prints a stream as CSV, over several runs.
type resumable struct {
	t      *testing.T
	folder string
	out    strings.Builder
	wire   func(*stage.Pipeline) stage.Stream[event.Row]
}

func newResumable(t *testing.T, wire func(*stage.Pipeline) stage.Stream[event.Row]) *resumable {
	return &resumable{t: t, folder: t.TempDir(), wire: wire}
}

// run goes on, and asks for a suspend after so many events.
func (r *resumable) run(events int) (completed bool, err error) {
	synctest.Test(r.t, func(t *testing.T) {
		p := stage.NewPipeline(stage.Checkpoints(r.folder, time.Hour), stage.BatchSize(32), stage.Capacity(32))
		s := r.wire(p)
		sink.CSVTo(s, &r.out)
		sink.Func(s, func(event.Event[event.Row]) error {
			events--
			if events == 0 {
				p.Suspend()
				synctest.Wait() // or a busy machine might get to the end first
			}
			return nil
		})
		err = p.Run(t.Context())
		completed = p.Completed()
	})
	return completed, err
}

func asRow(s stage.Stream[float64]) stage.Stream[event.Row] {
	return operators.Map(s, func(v float64) event.Row { return event.Row{v} })
}

// regionalRows has n rows that can be read only with what the first has shown: the
// decimal mark, the order of day and month, and which pass of a repeated hour it is.
func regionalRows(t *testing.T, n int) (string, *time.Location) {
	zone, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	text := []byte("A title\r\n\r\nZeit;note;v\r\n13.10.2024 00:00:00;a;1,5\r\n")
	for i := range n {
		at := time.Date(2024, 10, 27, 0, 0, 3*i, 0, time.UTC)
		if i > n*2/3 {
			at = at.AddDate(0, 0, 7)
		}
		text = fmt.Appendf(text, "%s;\"two\r\nlines\";1.%03d\r\n", at.In(zone).Format("02.01.2006 15:04:05"), i%1000)
	}
	return string(text), zone
}

func TestFilesGoOnFromACheckpoint(t *testing.T) {
	t.Parallel()
	const n = 3000
	regional, zone := regionalRows(t, n)
	var json, log, unsorted []byte
	files := map[string]string{"regional.csv": regional, "regional.csv.gz": zipped(t, regional), "day-0.csv": ""}
	for i := range n {
		json = fmt.Appendf(json, `{"ts":%d,"v":%d}`+"\n", 1710408600+i, i)
		log = fmt.Appendf(log, "%d %d\n", i^1, i)
		unsorted = fmt.Appendf(unsorted, "%d,%d\n", i*7919%n, i)
		day := fmt.Sprintf("day-%d.csv", 1+i/200)
		if files[day] == "" {
			files[day] = "time,v\n"
		}
		files[day] += fmt.Sprintf("%d,%d\n", i, i)
	}
	files["f.jsonl"], files["f.log"], files["unsorted.csv"] = string(json), string(log), "time,v\n"+string(unsorted)
	folder := saveFiles(t, files)
	rows := func(name string, opts ...source.FileOption) func(*stage.Pipeline) stage.Stream[event.Row] {
		return func(p *stage.Pipeline) stage.Stream[event.Row] { return source.CSVRows(p, folder+name, nil, opts...) }
	}

	for name, wire := range map[string]func(*stage.Pipeline) stage.Stream[event.Row]{
		"regional":   rows("regional.csv", source.TimeZone(zone)),
		"gzip":       rows("regional.csv.gz", source.TimeZone(zone)),
		"many":       rows("day-*.csv"),
		"positional": rows("day-*.csv", source.NoIndex()),
		"sorted":     rows("unsorted.csv", source.Sort()),
		"JSON":       func(p *stage.Pipeline) stage.Stream[event.Row] { return asRow(source.JSONL(p, folder+"f.jsonl", "v")) },
		"lines": func(p *stage.Pipeline) stage.Stream[event.Row] {
			texts := source.LinesFunc(p, folder+"f.log", parseSecond, source.Lateness(time.Second))
			return operators.Map(texts, func(s string) event.Row { return event.Row{float64(len(s)), float64(s[len(s)-1])} })
		},
	} {
		t.Run(name, func(t *testing.T) {
			whole, cut := newResumable(t, wire), newResumable(t, wire)
			_, err := whole.run(-1)
			require.NoError(t, err)
			require.Greater(t, strings.Count(whole.out.String(), "\n"), n)

			runs, rng := 0, rand.New(rand.NewPCG(1, 0))
			for completed := false; !completed; runs++ {
				completed, err = cut.run(1 + rng.IntN(500))
				require.NoError(t, err)
			}
			assert.Greater(t, runs, 2)
			assert.True(t, whole.out.String() == cut.out.String(), "the outputs differ")
		})
	}
}

// suspended returns a job that has read the first of two files and some of the second.
func suspended(t *testing.T, opts ...source.FileOption) (job *resumable, folder string) {
	folder = saveFiles(t, map[string]string{"1.csv": "time,v\n-1,7.5\n", "2.csv": longCSV(5000)})
	job = newResumable(t, func(p *stage.Pipeline) stage.Stream[event.Row] {
		return asRow(source.CSV(p, folder+"*.csv", "v", opts...))
	})
	completed, err := job.run(1000)
	require.NoError(t, err)
	require.False(t, completed)
	return job, folder
}

// rewrite replaces text in a file, and moves its time by d.
func rewrite(t *testing.T, path, from, to string, d time.Duration) {
	info, err := os.Stat(path)
	require.NoError(t, err)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Contains(t, string(text), from)
	require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(text), from, to, 1)), 0o600))
	require.NoError(t, os.Chtimes(path, time.Time{}, info.ModTime().Add(d)))
}

func TestTheEarlierPartIsNotReadAgain(t *testing.T) {
	job, folder := suspended(t)
	// Only reading them would show that these files are spoilt.
	rewrite(t, folder+"1.csv", "time,v", "xxxxxx", 0)
	rewrite(t, folder+"2.csv", "time,v\n0,0.5", "xxxxxxxxxxxx", 0)
	require.NoError(t, os.WriteFile(folder+"3.csv", []byte("time,v\n5000,1\n5001,x\n"), 0o600))
	_, err := job.run(-1)
	assert.ErrorContains(t, err, "3.csv: line 3")

	job, folder = suspended(t)
	rewrite(t, folder+"1.csv", "v", "v", time.Hour) // as a copy to another machine does
	rewrite(t, folder+"2.csv", "4999,4999.5\n", "4999,4999.5\nx,y\n", time.Hour)
	_, err = job.run(-1)
	assert.ErrorContains(t, err, "2.csv: line 5002")
}

func TestAChangedInputIsRefused(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		file, cause string
		change      func(folder string)
	}{
		{"1.csv", "the part that was read has changed", func(d string) { rewrite(t, d+"1.csv", "7.5", "8.5", time.Second) }},
		{"2.csv", "the part that was read has changed", func(d string) { rewrite(t, d+"2.csv", "500.5", "501.5", time.Second) }},
		{"1.csv", "it has grown", func(d string) { rewrite(t, d+"1.csv", "7.5\n", "7.5\n-1,8\n", 0) }},
		{"2.csv", "", func(d string) { require.NoError(t, os.Truncate(d+"2.csv", 40_000)) }},
		{"2.csv", "file 1 of the list was 1.csv", func(d string) { require.NoError(t, os.Remove(d+"1.csv")) }},
		{"*.csv", "2.csv is missing", func(d string) { require.NoError(t, os.Remove(d+"2.csv")) }},
	} {
		for _, option := range []source.FileOption{nil, source.Sort()} {
			job, folder := suspended(t, option)
			before := job.out.String()
			c.change(folder)
			_, err := job.run(-1)
			assert.ErrorContains(t, err, c.file+": it is not the input that the checkpoint was reading: "+c.cause)
			assert.True(t, strings.HasPrefix(job.out.String(), before))
			assert.Less(t, job.out.Len(), len(before)+4096, "only what was queued may follow")
		}
	}
}

func TestOtherOptionsAreRefused(t *testing.T) {
	job, folder := suspended(t)
	for _, wire := range []func(*stage.Pipeline) stage.Stream[float64]{
		func(p *stage.Pipeline) stage.Stream[float64] { return source.CSV(p, folder+"*.csv", "2") },
		func(p *stage.Pipeline) stage.Stream[float64] {
			return source.CSV(p, folder+"*.csv", "v", source.Missing("-"))
		},
	} {
		job.wire = func(p *stage.Pipeline) stage.Stream[event.Row] { return asRow(wire(p)) }
		_, err := job.run(-1)
		assert.ErrorContains(t, err, "CSV(*.csv)")
	}
}

// The error for a row that is out of order asks for a Lateness, so the next run must accept one.
func TestAFileSourceMayGainALatenessOrAnIdleTimeout(t *testing.T) {
	text := "time,v\n"
	for i := range 5000 {
		text += time.Unix(int64(i), 0).UTC().Format(time.RFC3339) + ",1\n"
	}
	folder := saveFiles(t, map[string]string{"times.csv": text})
	with := func(path string, opts ...source.FileOption) func(*stage.Pipeline) stage.Stream[event.Row] {
		return func(p *stage.Pipeline) stage.Stream[event.Row] { return asRow(source.CSV(p, path, "v", opts...)) }
	}
	job := newResumable(t, nil)
	for _, option := range []source.FileOption{nil, source.Lateness(time.Minute), source.IdleTimeout(time.Hour), nil} {
		job.wire = with(folder+"times.csv", option)
		completed, err := job.run(500)
		require.NoError(t, err)
		require.False(t, completed)
	}
	_, err := job.run(-1)
	require.NoError(t, err)
	assert.Equal(t, strings.Replace(text, ",v", ",c0", 1), job.out.String())

	job, folder = suspended(t)
	job.wire = with(folder+"*.csv", source.IdleTimeout(time.Hour))
	_, err = job.run(-1)
	assert.ErrorContains(t, err, "its index was of ticks, and its options now need times")
}

func TestAReaderCannotResume(t *testing.T) {
	job := newResumable(t, func(p *stage.Pipeline) stage.Stream[event.Row] {
		return source.CSVRows(p, "f", nil, fromText("v\n1\n"))
	})
	_, err := job.run(-1)
	assert.ErrorContains(t, err, "cannot be read again from a place: read a file instead")
}
