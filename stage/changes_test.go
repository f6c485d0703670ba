package stage_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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

const totalOf1000 = 999 * 1000 / 2

func files(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		require.NoError(t, err)
		all[entry.Name()] = string(data)
	}
	return all
}

// refused returns why a start fails. It checks that a dry run says the same, and that neither
// changes the folder.
func refused(t *testing.T, dir string, wire func(*stage.Pipeline), opts ...stage.Option) string {
	before := files(t, dir)
	dry, p := saved(dir, opts...), saved(dir, opts...)
	wire(dry)
	wire(p)
	_, foreseen := dry.DryRun(t.Context())
	err := p.Run(t.Context())
	require.Error(t, err)
	assert.EqualError(t, foreseen, err.Error())
	assert.Equal(t, before, files(t, dir))
	return err.Error()
}

// finish runs a job to its end, and returns the last value of its stream.
func finish(t *testing.T, dir string, wire func(*stage.Pipeline) ints, opts ...stage.Option) int {
	p := saved(dir, opts...)
	got := record(wire(p))
	require.NoError(t, p.Run(t.Context()))
	require.NotEmpty(t, got.values())
	return got.values()[len(got.values())-1]
}

func halfDone(t *testing.T, wire func(*stage.Pipeline) ints) string {
	return interrupted(t, func(p *stage.Pipeline) { recordSlowly(wire(p), 10*time.Millisecond) })
}

func recording(wire func(*stage.Pipeline) ints) func(*stage.Pipeline) {
	return func(p *stage.Pipeline) { record(wire(p)) }
}

func sumNamed(name string) func(*stage.Pipeline) ints {
	return func(p *stage.Pipeline) ints { return runningSum(counting(p, 1000)).Named(name) }
}

// sumByKey keeps the total in the state of one key.
func sumByKey[S any](add func(*S, int) int) func(*stage.Pipeline) ints {
	return func(p *stage.Pipeline) ints {
		keyed := operators.KeyBy(counting(p, 1000), func(v int) (string, int) { return "all", v })
		sums := operators.ScanByKey(keyed, nil, func(s *S, e tick) (int, bool) { return add(s, e.Value), true })
		return operators.Map(sums.Named("sum"), func(v event.Keyed[string, int]) int { return v.Value })
	}
}

func sumIn[S any](add func(*S, int) int) func(*stage.Pipeline) ints {
	return func(p *stage.Pipeline) ints {
		var zero S
		return operators.Scan(counting(p, 1000), zero, func(s *S, e tick) (int, bool) { return add(s, e.Value), true }).Named("sum")
	}
}

type (
	narrow  struct{ Sum int32 }
	widened struct {
		Events int
		Sum    int64
	}
	spelt  struct{ Text string }
	halves struct{ Low, High int }
)

func addNarrow(s *narrow, v int) int { s.Sum += int32(v); return int(s.Sum) }
func addWidened(s *widened, v int) int {
	s.Sum, s.Events = s.Sum+int64(v), s.Events+1
	return int(s.Sum)
}
func addHalves(s *halves, v int) int { s.Low += v; return s.Low + s.High }

func TestTypesChange(t *testing.T) {
	toText := stage.Convert(func(old narrow) (spelt, error) { return spelt{strconv.Itoa(int(old.Sum))}, nil })
	fromText := stage.Convert(func(old spelt) (halves, error) {
		n, err := strconv.Atoi(old.Text)
		return halves{High: n}, err
	})
	for name, versions := range map[string][3]func(*stage.Pipeline) ints{
		"a state":       {sumIn(addNarrow), sumIn(addWidened), sumIn(addHalves)},
		"a key's state": {sumByKey(addNarrow), sumByKey(addWidened), sumByKey(addHalves)},
	} {
		bubble(t, name, func(t *testing.T) {
			dir := halfDone(t, versions[0])
			assert.Equal(t, totalOf1000, finish(t, copyOf(t, dir), versions[1]))

			why := refused(t, dir, recording(versions[2]), stage.AllowChanges())
			assert.Regexp(t, `(?s)"sum": its state: .*field Sum is gone.*stage.Convert.*stage.Abandon\("sum"\)`, why)
			failing := stage.Convert(func(narrow) (halves, error) { return halves{}, errBoom })
			assert.Contains(t, refused(t, dir, recording(versions[2]), failing, stage.Abandon("sum")), errBoom.Error())

			assert.Equal(t, totalOf1000, finish(t, copyOf(t, dir), versions[2], fromText, toText, stage.Abandon("sum")))
			assert.Less(t, finish(t, copyOf(t, dir), versions[2], stage.Abandon("sum")), totalOf1000-400*400/2)

			p := saved(dir, fromText, toText)
			recordSlowly(versions[2](p), 10*time.Millisecond)
			time.AfterFunc(time.Second, p.Suspend)
			require.NoError(t, p.Run(t.Context()))
			assert.Equal(t, totalOf1000, finish(t, dir, versions[2]), "the converters can go")
		})
	}
}

func TestQueuedEventsAndTheirSourceGainAField(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		before, after := make([]narrow, 1000), make([]widened, 1000)
		for i := range before {
			before[i].Sum, after[i] = int32(i), widened{1, int64(i)}
		}
		var first *tape[narrow]
		dir := interrupted(t, func(p *stage.Pipeline) {
			first = recordSlowly(source.Slice(p, before).Buffered(100), 100*time.Millisecond)
		})
		p := saved(dir)
		rest := record(source.Slice(p, after))
		require.NoError(t, p.Run(t.Context()))
		done := len(first.values())
		require.Len(t, rest.values(), 1000-done)
		assert.Equal(t, widened{0, int64(done)}, rest.values()[0], "it was queued")
		assert.Equal(t, widened{1, 999}, rest.values()[999-done])
	})
}

func TestARenamedStageKeepsItsStateOnlyIfTheProgramSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := halfDone(t, sumNamed("a"))
		assert.Contains(t, refused(t, dir, recording(sumNamed("c")), stage.AllowChanges()), `stage.Renamed("a", "c")`)
		assert.Equal(t, totalOf1000, finish(t, copyOf(t, dir), sumNamed("c"), stage.Renamed("b", "c"), stage.Renamed("a", "b")))
		assert.Equal(t, totalOf1000, finish(t, copyOf(t, dir), sumNamed("a"), stage.Renamed("x", "a"), stage.Abandon("a", "y")))
	})
}

func TestARefusalListsEveryDifference(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := interrupted(t, func(p *stage.Pipeline) {
			s := sumByKey(addNarrow)(p)
			sink.Discard(runningSum(s).Named("gone"))
			recordSlowly(operators.Delay(s, 5), 10*time.Millisecond)
		})
		wire := func(p *stage.Pipeline) {
			record(operators.Delay(sumByKey(addHalves)(p), 6))
			sink.Collect(counting(p, 1).Named("new"))
		}
		why := refused(t, dir, wire)
		for _, line := range []string{
			`Delay(6): it was Delay(5): add stage.AllowChanges()`,
			`Indexed "new": it is new, and would start empty: add stage.AllowChanges()`,
			`Scan "gone": it is gone, and its saved state would be lost: to drop that, add stage.Abandon("gone")`,
			`ScanByKey "sum": its state: the type stage_test.halves has changed`,
		} {
			assert.Contains(t, why, "\n  "+line)
		}

		p := saved(dir, stage.AllowChanges(), stage.Abandon("gone", "sum"))
		wire(p)
		fates, err := p.DryRun(t.Context())
		require.NoError(t, err)
		assert.Contains(t, fates, stage.Fate{Stage: "Indexed", Outcome: stage.Kept})
		assert.Contains(t, fates, stage.Fate{Stage: `Scan "gone"`, Outcome: stage.Dropped})
		assert.Contains(t, fates.String(), `starts empty ScanByKey "sum": its state`)
	})
}

func TestStagesWithNoNameAreFoundByTheirPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wire := func(maps int) func(*stage.Pipeline) ints {
			return func(p *stage.Pipeline) ints {
				pairs := operators.CombineLatest2(runningSum(chain(counting(p, 1000), maps)), chain(runningSum(counting(p, 1000)), maps))
				return chain(operators.Map(pairs, func(v event.Pair[int, int]) int { return v.A + v.B }), 2*maps)
			}
		}
		dir := halfDone(t, wire(1))
		for _, maps := range []int{0, 3} {
			assert.Contains(t, refused(t, dir, recording(wire(maps))), "stage.AllowChanges()")
			assert.Equal(t, 2*totalOf1000, finish(t, copyOf(t, dir), wire(maps), stage.AllowChanges()))
		}
	})
}

func TestANewStageLearnsTheWatermarkOfASourceThatStaysSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		for maps := range 3 {
			p, feed := saved(dir, stage.AllowChanges()), make(chan int, 1)
			if maps == 0 {
				feed <- 70
			}
			s := chain(source.Values(p, feed, func(v int) event.Index { return event.Index(v) }), maps)
			record(s)
			wait := start(t, p)
			assert.EqualValues(t, 70, s.Stats().Watermark, "below %d maps", maps)
			p.Suspend()
			require.NoError(t, wait())
		}
	})
}

func TestNoQueuedEventGoesWithItsStage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := interrupted(t, func(p *stage.Pipeline) { record(slowly(counting(p, 1000).Buffered(100), time.Second).Named("slow")) })
		without := func(p *stage.Pipeline) ints { return counting(p, 1000) }
		assert.Contains(t, refused(t, dir, recording(without), stage.AllowChanges()), `its saved events would be lost: to drop that, add stage.Abandon("slow")`)
		assert.Equal(t, 999, finish(t, dir, without, stage.Abandon("slow")))
	})
}

func TestASourceThatBeginsAnewRewindsNoStageThatKeepsItsState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := halfDone(t, func(p *stage.Pipeline) ints { return runningSum(chain(counting(p, 1000).Named("old"), 1)).Named("sum") })
		wire := func(p *stage.Pipeline) ints { return runningSum(chain(counting(p, 1000).Named("new"), 1)).Named("sum") }
		assert.Contains(t, refused(t, dir, recording(wire), stage.AllowChanges()), "its saved position would be lost")

		p := saved(dir, stage.AllowChanges(), stage.Abandon("old"))
		record(wire(p))
		assert.Regexp(t, `^Scan "sum": the checkpoint has input 0 at \d+, but it goes on from 0`, p.Run(t.Context()))

		anew := func(p *stage.Pipeline) ints {
			return runningSum(chain(counting(p, 1000).Named("new"), 1)).Named("total")
		}
		assert.Equal(t, totalOf1000, finish(t, dir, anew, stage.AllowChanges(), stage.Abandon("old", "sum")))
	})
}

func TestTuningIsNoChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, next := t.TempDir(), 0
		var got []int
		for run, opts := range [][]source.Option{
			{source.Lateness(50)}, {source.Lateness(3), source.DropLate()}, nil, {source.Lateness(9), source.KeepLate()},
		} {
			p := saved(dir, stage.BatchSize(1+run))
			s := source.Push(p, func(_ context.Context, emit emitf) error {
				for ; next < 1000; next++ {
					if err := emit(event.Index(next), next); err != nil {
						return err
					}
				}
				return nil
			}, opts...)
			asked := operators.MapBatches(s, 40/(1+run*run), time.Duration(1+run)*time.Second, func(_ context.Context, v []int) ([]int, error) {
				time.Sleep(time.Duration(len(v)) * 50 * time.Millisecond)
				return v, nil
			}, operators.Workers(1+run))
			sink.Batches(asked, 30/(1+run), 0, func(_ context.Context, batch []tick) error {
				assert.LessOrEqual(t, len(batch), 30/(1+run))
				for _, e := range batch {
					got = append(got, e.Value)
				}
				return nil
			})
			if run < 3 {
				time.AfterFunc(2500*time.Millisecond, p.Suspend)
			}
			require.NoError(t, p.Run(t.Context()))
			require.Equal(t, run == 3, p.Completed())
		}
		assert.Equal(t, upTo[int](1000), got)
	})
}

func TestAFailedDeployLeavesTheWayBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, out := halfDone(t, sumByKey(addNarrow)), filepath.Join(t.TempDir(), "new.csv")
		deploy := func(fails bool) error {
			p := saved(dir, stage.AllowChanges(), stage.BatchSize(1))
			s := sumByKey(addWidened)(p)
			sink.CSV(s, out, sink.Append())
			sink.Func(s, func(e tick) error {
				if time.Sleep(time.Millisecond); fails && e.Index == 900 {
					return errBoom
				}
				return nil
			})
			return p.Run(t.Context())
		}
		require.ErrorIs(t, deploy(true), errBoom)
		assert.Equal(t, totalOf1000, finish(t, copyOf(t, dir), sumByKey(addNarrow)))

		require.ErrorIs(t, deploy(true), errBoom)
		require.NoError(t, deploy(false))
		p := stage.NewPipeline()
		rows := record(source.CSV(p, out, "value"))
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, rows.index(), slices.Compact(rows.index()), "the new sink took back what the failed runs wrote")
	})
}

func TestAChangedProgramThatHasDoneNothingTakesNoPeriodicCheckpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		quiet := func(p *stage.Pipeline) ints { return source.Values(p, make(chan int), nil) }
		old := func(p *stage.Pipeline) { record(runningSum(quiet(p))) }
		dir := interrupted(t, old)
		p := saved(dir, stage.AllowChanges())
		record(runningSum(runningSum(quiet(p))).Named("new"))
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		require.ErrorIs(t, p.Run(ctx), context.DeadlineExceeded)

		p = saved(dir)
		old(p)
		_, err := p.DryRun(t.Context())
		assert.NoError(t, err)
	})
}

func TestAFailedDeployLeavesNoTraceInTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, out := halfDone(t, sumIn(addNarrow)), filepath.Join(t.TempDir(), "new.csv")
		wire := func(p *stage.Pipeline) ints {
			s := sumIn(addHalves)(p)
			sink.CSV(s, out, sink.Append())
			return s
		}
		p := saved(dir, stage.AllowChanges(), stage.Abandon("sum"))
		sink.Func(wire(p), func(tick) error { return errBoom })
		require.ErrorIs(t, p.Run(t.Context()), errBoom)
		converted := stage.Convert(func(old narrow) (halves, error) { return halves{Low: int(old.Sum)}, nil })
		assert.Equal(t, totalOf1000, finish(t, dir, wire, stage.AllowChanges(), converted))
	})
}

func TestAConverterThatStaysIsNotGivenWhatItMade(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type low struct{ Low int }
		dir := halfDone(t, sumIn(addHalves))
		p := saved(dir, stage.Convert(func(old halves) (low, error) { return low{old.Low}, nil }))
		recordSlowly(sumIn(func(s *low, _ int) int { return s.Low })(p), 10*time.Millisecond)
		time.AfterFunc(time.Second, p.Suspend)
		require.NoError(t, p.Run(t.Context()))
		stays := stage.Convert(func(old halves) (narrow, error) { return narrow{int32(old.Low)}, nil })
		assert.Contains(t, refused(t, dir, recording(sumIn(addNarrow)), stays), "field Low is gone")
	})
}

func TestAConvertedStateKeepsItsSettings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type scaled struct {
			Total  int
			factor int `checkpoint:"-"`
		}
		wire := func(p *stage.Pipeline) ints {
			return operators.Scan(counting(p, 1000), scaled{factor: 2}, func(s *scaled, e tick) (int, bool) {
				s.Total += e.Value
				return s.factor * s.Total, true
			}).Named("sum")
		}
		converted := stage.Convert(func(old narrow) (scaled, error) { return scaled{Total: int(old.Sum)}, nil })
		assert.Equal(t, 2*totalOf1000, finish(t, halfDone(t, sumIn(addNarrow)), wire, converted))
	})
}

func TestATwinBesideAStageWithNoNameIsAmbiguous(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := halfDone(t, func(p *stage.Pipeline) ints { return runningSum(counting(p, 1000)) })
		twice := func(p *stage.Pipeline) { record(runningSum(runningSum(counting(p, 1000)))) }
		assert.Contains(t, refused(t, dir, twice, stage.AllowChanges()), `add stage.Renamed("Scan", "x")`)
	})
}

func TestAStageThatGainsAnOutputLosesNoQueuedEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := func(int) bool { time.Sleep(time.Second); return true }
		dir := interrupted(t, func(p *stage.Pipeline) { record(operators.Keep(counting(p, 1000).Buffered(8), slow).Named("sorter")) })
		assert.Contains(t, refused(t, dir, func(p *stage.Pipeline) {
			yes, _ := operators.Partition(counting(p, 1000), slow)
			record(yes.Named("sorter"))
		}, stage.AllowChanges()), "its saved events would be lost")
	})
}

func TestWhatWasPreparedAndNeverSavedIsRolledBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		prepared := map[int]bool{}
		var committed, rolledBack []int
		run := func(dieAt int) error {
			var id int
			p := saved(dir)
			p.JoinCheckpoints("db", stage.Remember(&id), stage.Commit{
				Prepare: func(context.Context) error {
					if id++; prepared[id] {
						return errors.New("the id is in use")
					}
					prepared[id] = true
					return nil
				},
				Sync: func(context.Context) error {
					if id == dieAt {
						return errBoom
					}
					return nil
				},
				Done: func(context.Context) error {
					if prepared[id] {
						delete(prepared, id)
						committed = append(committed, id)
					}
					return nil
				},
				Rollback: func(context.Context) error {
					for orphan := range prepared {
						delete(prepared, orphan)
						rolledBack = append(rolledBack, orphan)
					}
					return nil
				},
			})
			recordSlowly(counting(p, 350), 10*time.Millisecond)
			return p.Run(t.Context())
		}
		require.ErrorIs(t, run(1), errBoom)
		require.ErrorIs(t, run(3), errBoom)
		require.NoError(t, run(0))
		assert.Equal(t, []int{1, 3}, rolledBack)
		assert.Equal(t, []int{1, 2, 3, 4}, committed[:4])
		assert.Empty(t, prepared)
	})
}

func manyKeys(p *stage.Pipeline) ints {
	keyed := operators.KeyBy(counting(p, 20_000).Named("orders"), func(v int) (int, int) { return v % 10_000, v })
	sums := operators.ScanByKey(keyed, nil, func(sum *int, e tick) (int, bool) { *sum += e.Value; return *sum, true })
	return slowly(operators.Map(sums, func(v event.Keyed[int, int]) int { return v.Value }), 300*time.Microsecond)
}

func TestAFolderIsReadWhileItsProgramRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		_, err := stage.Inspect(t.Context(), stage.Folder(dir))
		require.ErrorIs(t, err, fs.ErrNotExist)
		p := saved(dir)
		record(manyKeys(p))
		start(t, p)
		pass(4500 * time.Millisecond)

		stages := inspect(t, dir)
		assert.EqualValues(t, 10_000, stages["ScanByKey"].Keys)
		assert.Greater(t, stages["ScanByKey"].Bytes, int64(100_000))
		assert.Regexp(t, `rows:1\d{4}`, stages[`Indexed "orders"`].Position)
		next := saved(dir)
		record(manyKeys(next))
		fates, err := next.DryRun(t.Context())
		require.NoError(t, err)
		assert.Contains(t, fates, stage.Fate{Stage: "ScanByKey", Outcome: stage.Kept})
	})
}

func TestABadFileOfKeysIsNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		good := interrupted(t, recording(manyKeys))
		for want, spoil := range map[string]func(path string) error{
			"cannot be read":      os.Remove,
			"it has only 9 bytes": func(path string) error { return os.Truncate(path, 9) },
			"a checksum is wrong": func(path string) error { return os.WriteFile(path, make([]byte, 1<<20), 0o600) },
		} {
			dir := copyOf(t, good)
			parts, err := filepath.Glob(filepath.Join(dir, "keys-*.part"))
			require.NoError(t, err)
			require.Len(t, parts, 1)
			require.NoError(t, spoil(parts[0]))
			p := saved(dir, stage.Abandon("ScanByKey"))
			record(manyKeys(p))
			_, errInspect := stage.Inspect(t.Context(), stage.Folder(dir))
			for _, err := range []error{errInspect, p.Run(t.Context())} {
				assert.ErrorContains(t, err, want)
				assert.ErrorContains(t, err, parts[0])
			}
		}
	})
}
