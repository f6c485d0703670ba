package stage_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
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
	"github.com/braid/braid/window"
)

func inspect(t *testing.T, dir string) map[string]stage.SavedStage {
	all, err := stage.Inspect(t.Context(), stage.Folder(dir))
	require.NoError(t, err)
	stages := map[string]stage.SavedStage{}
	for _, s := range all.Stages {
		stages[s.Name] = s
	}
	return stages
}

// withAndWithoutGuests runs f with cuts that roll, and with cuts that hold.
func withAndWithoutGuests(t *testing.T, name string, f func(t *testing.T, pipeline func(dir string) *stage.Pipeline)) {
	for _, holds := range []bool{false, true} {
		bubble(t, fmt.Sprint(name, ", holding: ", holds), func(t *testing.T) {
			f(t, func(dir string) *stage.Pipeline {
				p := saved(dir)
				if holds {
					p.JoinCheckpoints("guest", stage.Stateless(), stage.Commit{})
				}
				return p
			})
		})
	}
}

func TestASuspendLeavesNoEventInAQuickStage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := interrupted(t, func(p *stage.Pipeline) {
			pairs := operators.CombineLatest2(chain(counting(p, 100_000), 3), chain(counting(p, 100_000), 1))
			recordSlowly(operators.Map(pairs, func(v event.Pair[int, int]) int { return v.A }), time.Millisecond)
		})
		for name, s := range inspect(t, dir) {
			assert.True(t, s.Events == 0 || !strings.HasPrefix(name, "Map"), name)
		}
	})
}

func TestStagesRunOnWhileACutWaitsForOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := saved(t.TempDir())
		recordSlowly(counting(p, 1), time.Minute)
		other := recordSlowly(counting(p, 100_000), time.Millisecond)
		start(t, p)
		pass(30 * time.Second)
		assert.InDelta(t, 30_000, len(other.values()), 2)
	})
}

// The first event lies a night before the second, and each stage fills that with results.
var nights = map[string]func(ticks stage.Stream[event.Keyed[int, float64]]) stage.Stream[event.Keyed[int, float64]]{
	"filled bars": func(ticks stage.Stream[event.Keyed[int, float64]]) stage.Stream[event.Keyed[int, float64]] {
		return operators.ResampleByKey(ticks, operators.Every(1), window.Last[float64](), operators.FillCarry())
	},
	"filled bars on workers": func(ticks stage.Stream[event.Keyed[int, float64]]) stage.Stream[event.Keyed[int, float64]] {
		return operators.ResampleByKey(ticks, operators.Every(1), window.Last[float64](), operators.FillCarry(), operators.Workers(2))
	},
	"sliding bars": func(ticks stage.Stream[event.Keyed[int, float64]]) stage.Stream[event.Keyed[int, float64]] {
		return operators.ResampleByKey(ticks, operators.Sliding(10_000, 1), window.Last[float64]())
	},
	"timers": func(ticks stage.Stream[event.Keyed[int, float64]]) stage.Stream[event.Keyed[int, float64]] {
		type key = operators.Key[int, int, float64]
		again := func(k *key, at event.Index) error {
			k.Emit(float64(at))
			k.SetTimer(at + 1)
			return nil
		}
		return operators.ProcessByKey(ticks, operators.Handlers[int, int, float64, float64]{
			OnEvent: func(k *key, e event.Event[float64]) error { return again(k, e.Index) }, OnTimer: again,
		})
	},
}

func TestALongStepKeepsItsBackpressureAndCanBeSuspended(t *testing.T) {
	const keys, night = 30, 10_000
	for name, fill := range nights {
		withAndWithoutGuests(t, name, func(t *testing.T, pipeline func(string) *stage.Pipeline) {
			var results int
			var sum float64
			run := func(p *stage.Pipeline) {
				ticks, index := make([]event.Keyed[int, float64], keys+1), make([]event.Index, keys+1)
				for key := range keys {
					ticks[key] = event.Keyed[int, float64]{Key: key, Value: float64(key)}
				}
				index[keys] = night
				sink.Func(fill(source.Indexed(p, ticks, index)), func(e event.Event[event.Keyed[int, float64]]) error {
					if results, sum = results+1, sum+float64(results)*e.Value.Value; results%100 == 0 {
						time.Sleep(5 * time.Millisecond)
					}
					return nil
				})
				require.NoError(t, p.Run(t.Context()))
				for _, s := range p.Snapshot() {
					assert.Less(t, s.MaxQueued, 50_000, s.Name)
				}
			}
			run(stage.NewPipeline())
			wantResults, wantSum := results, sum
			require.Greater(t, results, 200_000)

			results, sum = 0, 0
			dir, began := t.TempDir(), time.Now()
			p := pipeline(dir)
			time.AfterFunc(4*time.Second, p.Suspend)
			run(p)
			assert.Less(t, time.Since(began), 5*time.Second)
			run(pipeline(dir))
			assert.Equal(t, wantResults, results)
			assert.Equal(t, wantSum, sum)
		})
	}
}

func TestAStepThatCannotPauseOverrunsOnlyALittle(t *testing.T) {
	withAndWithoutGuests(t, "", func(t *testing.T, pipeline func(string) *stage.Pipeline) {
		p := pipeline(t.TempDir())
		burst := stage.ProcessEach(counting(p, 1), stage.Spec{State: stage.Stateless()}, func(_ tick, out *stage.Output[int]) error {
			for i := range 200_000 {
				out.Emit(0, i)
			}
			return nil
		})
		got := recordSlowly(burst, 100*time.Microsecond)
		require.NoError(t, p.Run(t.Context()))
		assert.Len(t, got.values(), 200_000)
		assert.Less(t, p.Snapshot()[2].MaxQueued, 50_000)
	})
}

func TestASuspendThatWouldPassTheQueueLimitFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline(stage.Checkpoints(t.TempDir(), time.Hour), stage.QueueLimit(1000), stage.BatchSize(10))
		burst := stage.ProcessEach(counting(p, 1), stage.Spec{Name: "Burst", State: stage.Stateless()}, func(_ tick, out *stage.Output[int]) error {
			for i := range 200_000 {
				out.Emit(0, i)
			}
			return nil
		})
		sink.Values(burst) // which nobody reads
		time.AfterFunc(time.Second, p.Suspend)
		assert.ErrorContains(t, runBriefly(t, p), "Burst: a suspend waits for the end of its step")
	})
}

func TestWhatSavedEventsShareIsSavedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rules := map[string]int{}
		for i := range 1000 {
			rules[fmt.Sprint("rule ", i)] = i
		}
		dir := interrupted(t, func(p *stage.Pipeline) {
			recordSlowly(operators.Control(counting(p, 100_000), operators.NewSetting(rules)).Buffered(10_000), time.Second)
		})
		held := inspect(t, dir)["Func"]
		assert.Greater(t, held.Events, int64(9000))
		assert.Less(t, held.Bytes, int64(300_000))
	})
}

func TestWhatHeldEventsShareIsSavedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type ruled = event.Keyed[int, []int]
		rules := upTo[int](1000)
		wire := func(p *stage.Pipeline, events int) *sink.Table[int, []int] {
			s := source.Push(p, func(ctx context.Context, emit func(event.Index, ruled) error) error {
				for i := range events {
					assert.NoError(t, emit(event.Index(i), ruled{Key: i, Value: rules}))
				}
				<-ctx.Done()
				return nil
			}, source.Lateness(500))
			sink.Batches(s, 1000, 0, func(context.Context, []event.Event[ruled]) error { return nil })
			sink.Discard(operators.JoinWithin(s, s, 1000, 1000))
			return sink.Latest(s)
		}
		dir := interrupted(t, func(p *stage.Pipeline) { wire(p, 1000) })
		for name, s := range inspect(t, dir) {
			assert.Less(t, s.Bytes, int64(50_000), name)
		}
		p := saved(dir)
		table := wire(p, 0)
		start(t, p)
		latest, _ := table.Get(499)
		assert.Equal(t, rules, latest.Value)
	})
}

func TestExplainBlamesNoStageThatACutHolds(t *testing.T) {
	withAndWithoutGuests(t, "", func(t *testing.T, pipeline func(string) *stage.Pipeline) {
		p := pipeline(t.TempDir())
		sink.Each(chain(counting(p, 500_000), 2).ReadBy("db"), 1, func(ctx context.Context, e tick) error {
			if e.Value == 1000 {
				<-ctx.Done()
			}
			return nil
		})
		start(t, p)
		pass(time.Second)
		for range 60 {
			pass(100 * time.Millisecond)
			require.Regexp(t, `^sink "db" has been busy`, p.Explain())
		}
	})
}

func TestOneSlowCallKeepsNoWorkerIdleForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		var calls [1000]atomic.Int32
		run := func(stuck bool) error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			p := saved(dir)
			sink.Each(counting(p, len(calls)), 2, func(ctx context.Context, e tick) error {
				if e.Value == 3 && stuck {
					<-ctx.Done()
					return ctx.Err()
				}
				time.Sleep(10 * time.Millisecond)
				calls[e.Value].Add(1)
				return nil
			})
			return p.Run(ctx)
		}
		require.ErrorIs(t, run(true), context.DeadlineExceeded)
		assert.EqualValues(t, 1, calls[999].Load())
		require.NoError(t, run(false))
		for i := range calls {
			require.EqualValues(t, 1, calls[i].Load(), "event %d", i)
		}
	})
}

// The join is saved at the marker of its first input, and finishes while the cut waits for the
// stage above its second.
func TestAStageThatFinishesAfterACutStopsNoneBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		run := func(limit time.Duration) ([]int, error) {
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			defer cancel()
			p := saved(dir, stage.BatchSize(1))
			right := operators.Map(counting(p, 1000), func(v int) int {
				if v == 200 {
					time.Sleep(1500 * time.Millisecond)
				}
				return v
			}).Buffered(500)
			left := slowly(counting(p, 150), 10*time.Millisecond)
			got := sink.Collect(operators.Map(operators.AsOf(left, right), func(m operators.Match[int, int]) int { return m.Right }))
			recordSlowly(counting(p, 1000), 10*time.Millisecond) // so that the run goes on
			err := p.Run(ctx)
			return got.Values(), err
		}
		_, err := run(1900 * time.Millisecond)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.False(t, inspect(t, dir)["Map"].Finished)
		got, err := run(time.Hour)
		require.NoError(t, err)
		assert.Equal(t, upTo[int](150), got)
	})
}

func TestACutThatWaitsForAStuckStageLetsTheRunEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := saved(t.TempDir(), stage.BatchSize(1))
		right := stage.Map(counting(p, 1000), stage.Spec{State: stage.Stateless()}, func(ctx context.Context, in event.Batch[int], out []int) error {
			if copy(out, in.Values); in.Values[0] == 200 {
				<-ctx.Done()
			}
			return nil
		}).Buffered(500)
		got := sink.Collect(operators.AsOf(slowly(counting(p, 150), 10*time.Millisecond), right))
		require.NoError(t, runBriefly(t, p))
		assert.Len(t, got.Values(), 150)
		assert.True(t, p.Completed())
	})
}
