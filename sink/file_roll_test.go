package sink_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// published returns the text of each file below dir that is not hidden.
func published(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name()[0] == '.' {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		if strings.HasSuffix(name, ".gz") {
			z, zerr := gzip.NewReader(bytes.NewReader(text))
			require.NoError(t, zerr)
			text, err = io.ReadAll(z)
		}
		files[name] = string(text)
		return err
	}))
	return files
}

func hiddenIn(t *testing.T, dir, pattern string) []string {
	found, err := filepath.Glob(filepath.Join(dir, ".braid-*", pattern))
	require.NoError(t, err)
	return found
}

func everyTicks(n event.Index, ending string) sink.FileOption {
	return sink.RollBy(func(at event.Index) (string, event.Index) { return fmt.Sprint(at/n, ending), at - at%n + n })
}

func rollTicks(t *testing.T, path string, ticks []event.Index, opts ...sink.FileOption) error {
	p := stage.NewPipeline()
	sink.CSV(source.Indexed(p, countUp(len(ticks)), ticks), path, opts...)
	return p.Run(t.Context())
}

func TestARepeatedHourHasTwoFilesAndItsDayOne(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	var times []event.Index
	for _, hours := range []time.Duration{0, 1, 2, 24, 25} {
		times = append(times, event.Index(time.Date(2024, 11, 3, 0, 30, 0, 0, zone).Add(hours*time.Hour).UnixNano()))
	}
	dir, p := t.TempDir(), stage.NewPipeline()
	s := source.Indexed(p, countUp(5), times, source.Times())
	sink.CSV(s, dir, sink.RollHourly(zone, "day=02/15.csv.gz"), sink.NoIndex())
	sink.JSONL(s, dir, sink.RollDaily(zone, "02.jsonl"), sink.NoIndex(), sink.StandardJSON())
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, map[string]string{
		"day=03/00.csv.gz": "value\n0\n", "day=03/01.csv.gz": "value\n1\n", "day=03/01_0001.csv.gz": "value\n2\n",
		"day=03/23.csv.gz": "value\n3\n", "day=04/00.csv.gz": "value\n4\n", "03.jsonl": "0\n1\n2\n3\n", "04.jsonl": "4\n",
	}, published(t, dir))
	assert.Empty(t, hiddenIn(t, dir, ""))
}

func TestFilesEndWithTheRowThatReachesTheSize(t *testing.T) {
	const size, header = 150_000, "value\n"
	want, text := map[string]string{}, []byte(header)
	for i := range 2 * manyEvents {
		if text = fmt.Appendln(text, i); len(text) >= size || i == 2*manyEvents-1 {
			want[strings.Replace(fmt.Sprintf("out_%04d.csv", len(want)), "_0000", "", 1)], text = string(text), []byte(header)
		}
	}
	for _, batch := range []int{7, manyEvents} {
		dir, p := filepath.Join(t.TempDir(), "new"), stage.NewPipeline(stage.BatchSize(batch))
		sink.CSV(source.Slice(p, countUp(2*manyEvents)), filepath.Join(dir, "out.csv"), sink.RollAtSize(size))
		require.NoError(t, p.Run(t.Context()))
		assert.True(t, maps.Equal(want, published(t, dir)))
	}
}

func TestLaterFilesAreNumberedAfterThoseThatExist(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"0_0007.csv", "1.csv", "1_0002.csv"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("old"), 0o600))
	}
	require.NoError(t, rollTicks(t, dir, []event.Index{9, 10, 11, 20}, everyTicks(10, ".csv"), sink.RollAtSize(1), sink.NoIndex()))
	assert.Equal(t, map[string]string{
		"0_0007.csv": "old", "1.csv": "old", "1_0002.csv": "old",
		"0_0008.csv": "value\n0\n", "1_0003.csv": "value\n1\n", "1_0004.csv": "value\n2\n", "2.csv": "value\n3\n",
	}, published(t, dir))
}

func TestSinksThatShareNamesLoseNoFile(t *testing.T) {
	dir, p := t.TempDir(), stage.NewPipeline()
	for range 3 {
		sink.JSONL(source.Slice(p, countUp(20)), filepath.Join(dir, "a.jsonl"), sink.RollAtSize(1))
	}
	require.NoError(t, p.Run(t.Context()))
	assert.Len(t, published(t, dir), 60)
}

func TestTheWatermarkEndsAFileInSilence(t *testing.T) {
	for _, checkpointed := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			dir, opts := t.TempDir(), []stage.Option{}
			if checkpointed {
				opts = append(opts, stage.Checkpoints(t.TempDir(), 7*time.Minute))
			}
			p := stage.NewPipeline(opts...)
			s := source.Push(p, func(ctx context.Context, emit func(event.Index, int) error) error {
				if err := emit(event.Index(time.Now().UnixNano()), 1); err != nil {
					return err
				}
				return thenSilence(ctx)
			}, source.Times(), source.IdleTimeout(time.Minute))
			sink.CSV(s, dir, sink.RollHourly(time.UTC, "15.csv"))
			done := runBehind(t.Context(), p)
			time.Sleep(59 * time.Minute)
			synctest.Wait()
			assert.Empty(t, published(t, dir))
			time.Sleep(12 * time.Minute)
			synctest.Wait()
			assert.Equal(t, map[string]string{"00.csv": "time,value\n2000-01-01T00:00:00Z,1\n"}, published(t, dir))
			p.Drain()
			require.NoError(t, <-done)
			assert.Len(t, published(t, dir), 1)
		})
	}
}

func TestAFailedRunKeepsItsOpenFileHidden(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, p := t.TempDir(), stage.NewPipeline()
		sink.CSV(paced(p, thenFail, 1, 2, 3), dir, everyTicks(2, ".csv"), sink.NoIndex())
		require.ErrorIs(t, p.Run(t.Context()), errRefused)
		assert.Equal(t, map[string]string{"0.csv": "value\n0\n1\n"}, published(t, dir))
		drafts := hiddenIn(t, dir, "*")
		require.Len(t, drafts, 1)
		assertHolds(t, drafts[0], "value\n2\n")
	})
}

func TestANameCannotLeaveTheFolder(t *testing.T) {
	above := t.TempDir()
	dir, beside := filepath.Join(above, "out"), filepath.Join(above, "beside")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "folder"), 0o700))
	require.NoError(t, os.Mkdir(beside, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "file"), nil, 0o600))
	names := []string{"", ".", "../a.csv", "a/../../a.csv", "a/../b.csv", filepath.Join(beside, "a.csv"), "a/", "a//b", ".a.csv",
		"a\x00.csv", strings.Repeat("a", 250), "folder", "file/a.csv"}
	if os.Symlink(beside, filepath.Join(dir, "link")) == nil {
		names = append(names, "link/a.csv", "link/new/a.csv")
		defer func() { assert.NoError(t, os.Remove(filepath.Join(dir, "link"))) }()
	}
	for _, name := range names {
		err := rollTicks(t, dir, []event.Index{5}, sink.RollBy(func(event.Index) (string, event.Index) { return name, math.MaxInt64 }))
		assert.ErrorContains(t, err, "at index 5: ", name)
	}
	for folder, want := range map[string]int{above: 2, beside: 0} {
		entries, err := os.ReadDir(folder)
		require.NoError(t, err)
		assert.Len(t, entries, want)
	}
	assert.Empty(t, hiddenIn(t, dir, ""))
}

func TestRollingThatIsWrong(t *testing.T) {
	dir := t.TempDir()
	for want, opts := range map[string][]sink.FileOption{
		"sink.RollHourly needs a stream of times": {sink.RollHourly(time.UTC, "15.csv")},
		"sink.RollDaily: the zone is nil":         {sink.RollDaily(nil, "02.csv")},
		`by the layout "../15.csv"`:               {sink.RollHourly(time.UTC, "../15.csv")},
		"the function is nil":                     {sink.RollBy(nil)},
		"give only one of":                        {everyTicks(1, ""), everyTicks(2, "")},
		"must be positive":                        {sink.RollAtSize(0)},
		"is a folder":                             {sink.RollAtSize(10)},
		"leave out sink.Append":                   {sink.RollAtSize(10), sink.Append()},
		"ends at 5, which is not after the index": {sink.RollBy(func(at event.Index) (string, event.Index) { return "a", at })},
	} {
		assert.ErrorContains(t, rollTicks(t, dir, []event.Index{5}, opts...), want)
	}
	p := stage.NewPipeline()
	sink.CSVTo(source.Slice(p, countUp(1)), io.Discard, sink.RollAtSize(10))
	assert.ErrorContains(t, p.Run(t.Context()), "needs a path")
	assert.Empty(t, published(t, dir))
}

func rollingJob(t *testing.T, dir string) job {
	return newJob(t, func(_ *stage.Pipeline, s stage.Stream[int]) {
		sink.CSV(s, dir, everyTicks(300, ".csv"), sink.RollAtSize(1000))
		sink.JSONL(s, filepath.Join(dir, "zipped"), everyTicks(450, ".jsonl.gz"))
	})
}

func TestRolledFilesAreThoseOfACleanRunAcrossKills(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		synctest.Test(t, func(t *testing.T) {
			clean, dir := t.TempDir(), t.TempDir()
			_, err := rollingJob(t, clean).run(time.Hour, false)
			require.NoError(t, err)
			want := published(t, clean)
			require.Equal(t, jobLines(`{"tick":%d,"value":%d}`), want["zipped/0.jsonl.gz"]+want["zipped/1.jsonl.gz"]+want["zipped/2.jsonl.gz"])
			rollingJob(t, dir).finish(seed, true)
			assert.Equal(t, want, published(t, dir))
			assert.Empty(t, hiddenIn(t, dir, ""))
		})
	}
}

func TestAReaderMayTakeFilesAwayBetweenRuns(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		dir, taken := t.TempDir(), map[string]string{}
		j := newJob(t, func(_ *stage.Pipeline, s stage.Stream[int]) {
			sink.JSONL(s, filepath.Join(dir, "a.jsonl"), sink.RollAtSize(1500))
		})
		for completed := false; !completed; {
			var err error
			completed, err = j.run(290*time.Millisecond, true)
			require.NoError(t, err)
			for name, text := range published(t, dir) {
				require.NotContains(t, taken, name)
				taken[name] = text
				require.NoError(t, os.Remove(filepath.Join(dir, name)))
			}
		}
		var all strings.Builder
		for _, name := range slices.Sorted(maps.Keys(taken)) {
			all.WriteString(taken[name])
		}
		assert.Equal(t, jobLines(`{"tick":%d,"value":%d}`), all.String())
	})
}

func TestARestartRefusesDraftsThatAreNotAsItLeftThem(t *testing.T) {
	t.Parallel()
	for want, damage := range map[string]func(draft string) error{
		"counts on the unfinished files": func(draft string) error { return os.RemoveAll(filepath.Dir(draft)) },
		"put them back":                  os.Remove,
		"has been cut short":             func(draft string) error { return os.Truncate(draft, 10) },
		"or changed":                     func(draft string) error { return os.WriteFile(draft, make([]byte, 5000), 0o600) },
	} {
		synctest.Test(t, func(t *testing.T) {
			dir := t.TempDir()
			j := rollingJob(t, dir)
			j.suspendAfter(50 * time.Millisecond)
			require.NoError(t, damage(hiddenIn(t, dir, "*.draft")[0]))
			assert.ErrorContains(t, j.failure(), want)
			assert.NotContains(t, published(t, dir), "0.csv")
		})
	}
}

func TestAnOlderCheckpointCannotPublishRowsAgain(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		j := rollingJob(t, t.TempDir())
		j.suspendAfter(50 * time.Millisecond)
		older := j.copied()
		j.suspendAfter(400 * time.Millisecond)
		assert.ErrorContains(t, older.failure(), "from a later checkpoint")
		j.finish(0, false)
	})
}

func TestOtherColumnsAfterARestartBeginANewFile(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		dir, state := t.TempDir(), t.TempDir()
		for i, column := range []string{"old", "new"} {
			p := stage.NewPipeline(stage.Checkpoints(state, time.Hour), stage.AllowChanges())
			s := source.Push(p, func(ctx context.Context, emit func(event.Index, int) error) error {
				if err := emit(event.Index(i), i); err != nil || i == 1 {
					return err
				}
				time.AfterFunc(time.Second, p.Suspend)
				return thenSilence(ctx)
			})
			path, opt := filepath.Join(dir, "a.csv"), sink.RollAtSize(1000)
			if column == "old" {
				sink.CSV(operators.Map(s, func(v int) struct{ Old int } { return struct{ Old int }{v} }), path, opt)
			} else {
				sink.CSV(operators.Map(s, func(v int) struct{ Old, New int } { return struct{ Old, New int }{v, 7} }), path, opt)
			}
			require.NoError(t, p.Run(t.Context()))
		}
		assert.Equal(t, map[string]string{"a.csv": "tick,old\n0,0\n", "a_0001.csv": "tick,old,new\n1,1,7\n"}, published(t, dir))
	})
}

func TestAJobThatGoesOnAfterItsEndAddsFiles(t *testing.T) {
	dir, state := t.TempDir(), t.TempDir()
	for _, rows := range []int{3, 3, 5} {
		p := stage.NewPipeline(stage.Checkpoints(state, time.Hour))
		sink.CSV(source.Slice(p, countUp(rows)), dir, everyTicks(10, ".csv"))
		require.NoError(t, p.Run(t.Context()))
	}
	assert.Equal(t, map[string]string{"0.csv": "value\n0\n1\n2\n", "0_0001.csv": "value\n3\n4\n"}, published(t, dir))
	assert.Empty(t, hiddenIn(t, dir, ""))
}
