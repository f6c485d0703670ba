package stage_test

import (
	"context"
	"math"
	"slices"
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

func same(v int) int { return v }

func never(int) bool { return false }

func TestNoEventWaitsForABatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		f, s := newFeed(p)
		s = operators.Keep(operators.Map(s, same), func(int) bool { return true })
		got := record(stage.Workers(operators.Delay(s, 1), stage.Spec{}, 3, echo))
		start(t, p)
		for i := range 50 {
			f.send(event.Index(i), i)
			require.Equal(t, upTo[int](i+1), got.values())
		}
		assert.Zero(t, time.Since(epoch))
	})
}

func TestWatermarkPassesAFilterThatKeepsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		f, s := newFeed(p)
		got := record(operators.Merge(operators.Keep(s, never), counting(p, long)))
		start(t, p)
		f.send(100, 0)
		assert.Equal(t, upTo[event.Index](100), got.index())
	})
}

func TestWatermarkIsSentOnlyWhenItAdvances(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		f, s := newFeed(p)
		var marks []event.Index
		stage.Sink(operators.Keep(s, never), stage.Spec{}, func(_ context.Context, in *stage.Reader[int]) error {
			for b, err := in.Next(); err == nil; b, err = in.Next() {
				marks = append(marks, b.Watermark)
			}
			return nil
		})
		wait := start(t, p)
		for _, at := range []event.Index{1, 1, 1, 4, 4} {
			f.send(at, 0)
		}
		close(f)
		require.NoError(t, wait())
		assert.Equal(t, []event.Index{1, 4}, marks, "the end is no infinite watermark")
	})
}

func TestEveryInt64IsAnIndex(t *testing.T) {
	index := []event.Index{math.MinInt64, math.MinInt64, 0, math.MaxInt64, math.MaxInt64}
	p := stage.NewPipeline(stage.BatchSize(1))
	a, b := source.Indexed(p, upTo[int](5), index), source.Indexed(p, upTo[int](5), index, source.Lateness(3))
	got := sink.Collect(operators.CombineLatest2(a, b))
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, slices.Compact(index), got.Index())
	assert.Equal(t, []event.Pair[int, int]{{A: 1, B: 1}, {A: 2, B: 2}, {A: 4, B: 4}}, got.Values())
}

func TestBackpressureReachesTheSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		s, admitted := endless(p)
		sink.Discard(s)
		got := recordSlowly(operators.Zip(operators.Map(s, same), stage.Workers(s, stage.Spec{}, 2, echo)), time.Second)
		start(t, p)
		for i := 1; i <= 5; i++ {
			pass(1000 * time.Second)
			require.Len(t, got.values(), 1000*i)
			require.Less(t, int(admitted.Load())-1000*i, 250)
		}
	})
}

func TestUnreadStreams(t *testing.T) {
	bubble(t, "block nothing", func(t *testing.T) {
		p := small()
		s, calls := counting(p, long), 0
		operators.Map(s, func(int) int { calls++; return 0 })
		got := sink.Collect(operators.Split(operators.Merge(s, counting(p, long)), 2)[1])
		require.NoError(t, runBriefly(t, p))
		assert.Equal(t, upTo[int](long), got.Values())
		assert.Equal(t, long, calls)
	})
	bubble(t, "do not keep a source running", func(t *testing.T) {
		p := small()
		s, _ := endless(p)
		operators.Map(s, same)
		sink.Discard(operators.Take(s, long))
		assert.NoError(t, runBriefly(t, p))
	})
	bubble(t, "that finish early stop what only they read", func(t *testing.T) {
		p := small()
		s, _ := endless(p)
		calls := 0
		operators.Take(s, 1)
		operators.Take(operators.Map(s, func(int) int { calls++; return 0 }), long)
		assert.NoError(t, runBriefly(t, p))
		assert.GreaterOrEqual(t, calls, long)
	})
	bubble(t, "of a live source end with the last sink", func(t *testing.T) {
		p := small()
		source.Ticker(p, time.Hour)
		_, silent := newFeed(p)
		operators.Map(silent, same)
		stage.Sink(counting(p, 0), stage.Spec{}, func(_ context.Context, in *stage.Reader[int]) error {
			_, _ = in.Next()
			return in.AwaitRun()
		})
		got := recordSlowly(counting(p, long), time.Second)
		assert.NoError(t, runBriefly(t, p))
		assert.Len(t, got.values(), long)
	})
	bubble(t, "run on in a pipeline without sinks", func(t *testing.T) {
		p := small()
		ticks := source.Ticker(p, 5*time.Hour)
		assert.ErrorIs(t, runBriefly(t, p), context.DeadlineExceeded)
		assert.EqualValues(t, 5, ticks.Stats().Out)
	})
}

func TestEarlyFinish(t *testing.T) {
	bubble(t, "stops everything upstream", func(t *testing.T) {
		p := small()
		a, _ := endless(p)
		b, _ := endless(p)
		got := sink.Collect(total(operators.Take(operators.Map(operators.Zip(a, b), func(event.Pair[int, int]) int { return 1 }), long)))
		require.NoError(t, runBriefly(t, p))
		assert.Equal(t, []int{long}, got.Values())
	})
	bubble(t, "leaves the other readers alone", func(t *testing.T) {
		p := small()
		s := counting(p, long)
		sink.Func(s, func(tick) error { return stage.ErrStopped })
		few, all := sink.Collect(operators.Take(s, 3)), sink.Collect(s)
		require.NoError(t, runBriefly(t, p))
		assert.Equal(t, upTo[int](3), few.Values())
		assert.Equal(t, upTo[int](long), all.Values())
	})
	bubble(t, "of a first input wakes a join that waits for a silent one", func(t *testing.T) {
		p := small()
		left, a := newFeed(p)
		_, b := newFeed(p)
		sink.Discard(operators.AsOf(operators.Keep(a, never), b))
		wait := start(t, p)
		left.send(5, 0)
		close(left)
		assert.NoError(t, wait())
	})
}

func TestKeptValuesAndInputsNeverChange(t *testing.T) {
	rows := func() (rows []event.Row) {
		for i := range long {
			rows = append(rows, event.Row{float64(i), float64(-i)})
		}
		return rows
	}
	values, index := rows(), upTo[event.Index](long)
	p := small()
	s := source.Indexed(p, values, index)
	rebuilt := operators.CombineLatest([]stage.Stream[float64]{operators.Column(s, 0), operators.Column(s, 1)})
	kept := []*tape[event.Row]{record(operators.Delay(s, 1)), record(rebuilt), record(operators.Select(rebuilt, 0, 1))}
	require.NoError(t, p.Run(t.Context()))
	for _, k := range kept {
		assert.Equal(t, rows(), k.values())
	}
	assert.Equal(t, rows(), values)
	assert.Equal(t, upTo[event.Index](long), index)
}
