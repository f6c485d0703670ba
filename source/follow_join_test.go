package source_test

import (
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

// whileSilent runs p, and calls check once its files have been silent for a while.
func whileSilent(t *testing.T, p *stage.Pipeline, check func()) error {
	done := make(chan error)
	go func() { done <- p.Run(t.Context()) }()
	time.Sleep(5 * time.Second)
	synctest.Wait()
	check()
	time.Sleep(time.Second)
	p.Drain()
	return <-done
}

func TestAHeaderAloneDoesNotStallAJoin(t *testing.T) {
	t.Parallel()
	ones := func(*source.Record) (event.Row, error) { return event.Row{1}, nil }
	sources := map[string]func(*stage.Pipeline, string, ...source.FileOption) stage.Stream[event.Row]{
		"all columns": func(p *stage.Pipeline, path string, opts ...source.FileOption) stage.Stream[event.Row] {
			return source.CSVRows(p, path, nil, opts...)
		},
		"named columns": func(p *stage.Pipeline, path string, opts ...source.FileOption) stage.Stream[event.Row] {
			return source.CSVRows(p, path, []string{"v"}, opts...)
		},
		"one column": func(p *stage.Pipeline, path string, opts ...source.FileOption) stage.Stream[event.Row] {
			return operators.Map(source.CSV(p, path, "v", opts...), func(v float64) event.Row { return event.Row{v} })
		},
		"decoded": func(p *stage.Pipeline, path string, opts ...source.FileOption) stage.Stream[event.Row] {
			return source.CSVFunc(p, path, ones, opts...)
		},
	}
	for name, read := range sources {
		for _, onArrival := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				f, p, now := newFollower(t, "f.csv"), stage.NewPipeline(), time.Now()
				f.write(f.path, "time,v\n")
				opts := []source.FileOption{source.Follow(), source.IdleTimeout(time.Second), source.ExpectFrom(event.Index(now.UnixNano()))}
				if onArrival {
					opts = []source.FileOption{source.Follow(), source.OnArrival()}
				}
				other := source.Timed(p, []event.Row{{7}}, []time.Time{now.Add(time.Second)})
				merged := operators.Merge(other, read(p, f.path, opts...))
				got := sink.Collect(operators.Map(merged, func(v event.Tagged[event.Row]) event.Row { return v.Value }))
				require.NoError(t, whileSilent(t, p, func() {
					assert.EqualValues(t, 1, merged.Stats().Out, "%s, on arrival: %v", name, onArrival)
					f.write(f.path, now.Add(time.Minute).Format(time.RFC3339)+",1\n")
				}))
				assert.Equal(t, []event.Row{{7}, {1}}, got.Values())
			})
		}
	}
}

func TestColumnsComeFromTheHeaderOnlyForAJoin(t *testing.T) {
	run := func(joined bool) (text string, err error) {
		synctest.Test(t, func(t *testing.T) {
			f, p := newFollower(t, "f.csv"), stage.NewPipeline()
			f.write(f.path, "note,v\n")
			rows := source.CSVRows(p, f.path, nil, source.Follow(), source.OnArrival())
			var out strings.Builder
			sink.CSVTo(rows, &out, sink.NoIndex())
			if joined {
				sink.Discard(operators.Merge(rows, rows))
			}
			err = whileSilent(t, p, func() { f.write(f.path, "text,1\n") })
			text = out.String()
		})
		return text, err
	}
	text, err := run(false)
	require.NoError(t, err)
	assert.Equal(t, "v\n1\n", text)
	_, err = run(true)
	assert.ErrorContains(t, err, `the column "note" was taken for one of numbers before there was a row, but is not: name the columns`)
}

func TestAHeaderAloneDoesNotStallAHistory(t *testing.T) {
	t.Parallel()
	run := func(row string) (values []float64, err error) {
		synctest.Test(t, func(t *testing.T) {
			f, p := newFollower(t, "f.csv"), stage.NewPipeline()
			f.write(f.path, "time,v\n")
			live := operators.Map(source.CSV(p, f.path, "v", source.Follow()), func(v float64) float64 { return v })
			s, _ := operators.HistoryThenLive(source.CSV(p, "history", "v", fromText(longCSV(50_000))), live, func(a, b float64) bool { return a == b })
			got := sink.Collect(s)
			err = whileSilent(t, p, func() {
				assert.EqualValues(t, 50_000, s.Stats().Out)
				f.write(f.path, row)
			})
			values = got.Values()
		})
		return values, err
	}
	values, err := run("500000,7\n")
	require.NoError(t, err)
	assert.Equal(t, []float64{49_999.5, 7}, values[49_999:])
	_, err = run("2024-03-14,7\n")
	assert.ErrorContains(t, err, "ticks")
}

func TestAnIdleTimeoutRefusesAFileWithoutTimes(t *testing.T) {
	_, err := printFile(t, "f.csv", "v", fromText("time,v\n1,1\n"), source.IdleTimeout(time.Second))
	assert.ErrorContains(t, err, "needs a stream of times, but this one has ticks")
	_, err = printFile(t, "f.csv", "v", fromText("v\n1\n"), source.IdleTimeout(time.Second))
	assert.ErrorContains(t, err, "needs an index")
}
