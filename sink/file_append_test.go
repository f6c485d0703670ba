package sink_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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

func appendText(t *testing.T, path, text string) {
	require.NoError(t, os.WriteFile(path, []byte(plotText(t, path)+text), 0o600))
}

// appendLive runs a live job that appends rows to path and then ends with stop. The
// row "|" takes a checkpoint instead.
func appendLive(t *testing.T, state, path, stop string, rows ...string) {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	p, feed := stage.NewPipeline(stage.Checkpoints(state, time.Hour)), make(chan string)
	sink.CSV(source.Values(p, feed, nil), path, sink.Append())
	done := make(chan error)
	go func() { done <- p.Run(ctx) }()
	for _, row := range rows {
		if row == "|" {
			require.NoError(t, p.Checkpoint(ctx))
		} else {
			feed <- row
		}
		synctest.Wait()
	}
	var want error
	switch stop {
	case "suspend":
		p.Suspend()
	case "kill":
		want = errKilled
		cancel(errKilled)
	default:
		close(feed)
	}
	require.ErrorIs(t, <-done, want)
}

func TestARestartKeepsTheRowsOfOtherJobs(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ stop, first, other, then, want string }{
		"suspended":                {"suspend", "m1", "t1", "m2", "m1 t1 m2"},
		"suspended, with one text": {"suspend", "ok", "ok", "ok", "ok ok ok"},
		"killed, and repeating":    {"kill", "m1 | m2 m3", "t1", "m2 m3 m4", "m1 t1 m2 m3 m4"},
		"killed, and not":          {"kill", "m1 | m2 m3", "t1", "m4", "m1 t1 m4"},
		"killed, with one text":    {"kill", "ok | ok", "ok ok", "ok", "ok ok ok ok"},
		"killed after the header":  {"kill", "m1", "t1", "m1", "t1 m1"},
	} {
		for _, otherStop := range []string{"end", "suspend"} {
			synctest.Test(t, func(t *testing.T) {
				path, monday, tuesday := fileHolding(t, ""), t.TempDir(), t.TempDir()
				appendLive(t, monday, path, c.stop, strings.Fields(c.first)...)
				appendLive(t, tuesday, path, otherStop, strings.Fields(c.other)...)
				appendLive(t, monday, path, "end", strings.Fields(c.then)...)
				want := "value " + c.want + " "
				if otherStop == "suspend" {
					appendLive(t, tuesday, path, "end", "last")
					want += "last "
				}
				assert.Equal(t, want, strings.ReplaceAll(plotText(t, path), "\n", " "), name)
			})
		}
	}
}

func TestSinksThatShareAFileGetEachEventOnceThoughResultsDiffer(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		path, runs := fileHolding(t, "tick,value\n"), 0
		newJob(t, func(_ *stage.Pipeline, s stage.Stream[int]) {
			runs++
			appendText(t, path, fmt.Sprintf("%d,typed\n", runs))
			s = operators.Keep(s, func(v int) bool { return v%10 == 0 })
			for _, name := range []string{"a", "b"} {
				result := fmt.Sprint(name, " in run ", runs)
				sink.CSV(operators.Map(s, func(int) string { return result }), path, sink.Append())
			}
		}).finish(1, true)

		ticks := map[string][]string{}
		for _, line := range strings.Split(strings.TrimSpace(plotText(t, path)), "\n")[1:] {
			tick, value, _ := strings.Cut(line, ",")
			name, _, _ := strings.Cut(value, " ")
			ticks[name] = append(ticks[name], tick)
		}
		var want []string
		for v := range slices.Chunk(jobValues(), 10) {
			want = append(want, fmt.Sprint(v[0]))
		}
		assert.Equal(t, want, ticks["a"])
		assert.Equal(t, want, ticks["b"])
		assert.Len(t, ticks["typed"], runs)
		assert.Len(t, ticks, 3)
	})
}

func TestAJobThatHasEndedLeavesOnlyItsFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := fileHolding(t, "")
		appendLive(t, t.TempDir(), path, "end", "a", "|", "b")
		left, err := os.ReadDir(filepath.Dir(path))
		require.NoError(t, err)
		assert.Len(t, left, 1)
	})
}

func TestARunWithNoEventsWritesNoHeaderThatTheNextCouldNotUse(t *testing.T) {
	path := fileHolding(t, "")
	run := func(want string, rows []event.Row, opts ...source.Option) {
		p := stage.NewPipeline()
		sink.CSV(source.Indexed(p, rows, make([]event.Index, len(rows)), opts...), path, sink.Append())
		require.NoError(t, p.Run(t.Context()))
		assertHolds(t, path, want)
	}
	run("", nil)
	run("tick,c0\n", nil, source.Columns("c0"))
	run("tick,c0\n0,7\n", []event.Row{{7}})
}

func TestAPathThatIsAppendedToIsNotReplaced(t *testing.T) {
	for name, replace := range map[string]func(*stage.Pipeline, stage.Stream[float64], string){
		"out.csv": func(_ *stage.Pipeline, s stage.Stream[float64], path string) { sink.JSONL(s, path) },
		"out.svg": func(p *stage.Pipeline, s stage.Stream[float64], path string) {
			sink.Plot(p, path, "", sink.Panel("", sink.Line("a", s), sink.Line("b", s)))
		},
	} {
		t.Chdir(t.TempDir())
		run := func(steps string) error {
			p := stage.NewPipeline()
			s := source.Slice(p, []float64{1})
			for _, step := range strings.Fields(steps) {
				if step == "append" {
					sink.CSV(s, "./"+name, sink.Append())
				} else {
					replace(p, s, name)
				}
			}
			return p.Run(t.Context())
		}
		assert.ErrorContains(t, run("append replace"), "another replaces it")
		assert.ErrorContains(t, run("replace append"), "another replaces it")
		assert.NoFileExists(t, name)
		require.NoError(t, run("replace"))
		require.NoError(t, os.Remove(name))
		assert.NoError(t, run("append"), "the runs before it have given the path up")
	}
}

func TestAFileThatCannotBeReplacedFailsTheRunBeforeItStarts(t *testing.T) {
	p, feed := stage.NewPipeline(), make(chan float64, 1)
	feed <- 1
	sink.CSV(source.Values(p, feed, nil), filepath.Join(t.TempDir(), "absent", "out.csv"))
	assert.ErrorIs(t, p.Run(t.Context()), os.ErrNotExist)
	assert.Len(t, feed, 1)
}

func TestAJobGoesOnAfterItsFeedHasEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path, state := fileHolding(t, ""), t.TempDir()
		appendLive(t, state, path, "end")
		appendLive(t, state, path, "end", "ok")
		appendText(t, path, "ok\n")
		appendLive(t, state, path, "kill", "ok", "lost")
		appendLive(t, state, path, "end", "ok")
		assertHolds(t, path, "value\nok\nok\nok\n")
	})
}
