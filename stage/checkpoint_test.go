package stage_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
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

// saved returns a pipeline that takes a checkpoint each second.
func saved(dir string, opts ...stage.Option) *stage.Pipeline {
	return stage.NewPipeline(append(opts, stage.Checkpoints(dir, time.Second))...)
}

func runningSum(s ints) ints {
	return operators.Scan(s, 0, func(sum *int, e tick) (int, bool) {
		*sum += e.Value
		return *sum, true
	})
}

func slowly(s ints, each time.Duration) ints { return slowSteps["Map"](s, each) }

// resumables have queues, calls and stages that end early, and take a while.
var resumables = map[string]func(p *stage.Pipeline) ints{
	"a stream beside a copy that lags": func(p *stage.Pipeline) ints {
		s := counting(p, 2000)
		merged := operators.Merge(runningSum(s), operators.Delay(s, 300))
		return slowly(operators.Map(merged, func(v event.Tagged[int]) int { return v.Value }), 10*time.Millisecond)
	},
	"a Take, and a source that reorders": func(p *stage.Pipeline) ints {
		s := everyThirdLate(p, source.Lateness(20))
		pairs := operators.CombineLatest2(operators.Take(s, 500), slowly(s, 10*time.Millisecond))
		return operators.Map(pairs, func(v event.Pair[int, int]) int { return 7*v.A + v.B })
	},
	"calls with many results": func(p *stage.Pipeline) ints {
		return runningSum(operators.FlatMap(source.Slice(p, upTo[int](100)), func(_ context.Context, n int, emit func(int) error) error {
			for i := range n {
				time.Sleep(30 * time.Millisecond)
				if err := emit(i); err != nil {
					return err
				}
			}
			return nil
		}, operators.Workers(4)))
	},
	"an endless call": func(p *stage.Pipeline) ints {
		pages := operators.FlatMap(counting(p, 3), func(_ context.Context, _ int, emit func(int) error) (err error) {
			for i := 0; err == nil; i++ {
				err = emit(i)
			}
			return err
		}, operators.Workers(2))
		return operators.Take(slowly(pages, 20*time.Millisecond), 2000)
	},
	"batches": func(p *stage.Pipeline) ints {
		return operators.MapBatches(slowly(counting(p, 2000), 20*time.Millisecond), 7, time.Minute, func(_ context.Context, v []int) ([]int, error) {
			time.Sleep(300 * time.Millisecond)
			return v, nil
		}, operators.Workers(3))
	},
	"an iterator, and sources that wait their turn": func(p *stage.Pipeline) ints {
		later := source.Seq(p, func(yield func(tick) bool) {
			for i := 0; i < 1000 && yield(tick{Index: event.Index(1000 + i), Value: i}); i++ {
			}
		})
		return slowly(operators.Concat(counting(p, 1000), later), 20*time.Millisecond)
	},
}

func TestAnInterruptedRunEqualsAWholeOne(t *testing.T) {
	interruptions := map[string]func(*stage.Pipeline, context.CancelFunc){
		"suspended": func(p *stage.Pipeline, _ context.CancelFunc) { p.Suspend() },
		"cancelled": func(_ *stage.Pipeline, cancel context.CancelFunc) { cancel() },
	}
	for name, wire := range resumables {
		for how, interrupt := range interruptions {
			bubble(t, name+", "+how, func(t *testing.T) {
				p := stage.NewPipeline()
				want := sink.Collect(wire(p))
				require.NoError(t, runBriefly(t, p))

				dir := t.TempDir()
				var got *sink.Collected[int]
				runs := 0
				for done := false; !done; runs++ {
					require.Less(t, runs, 100, "it makes no progress")
					p := stage.NewPipeline(stage.Checkpoints(dir, 3*time.Second))
					got = sink.Collect(wire(p))
					ctx, cancel := context.WithCancel(t.Context())
					timer := time.AfterFunc(4*time.Second+time.Duration(runs)*137*time.Millisecond, func() { interrupt(p, cancel) })
					if err := p.Run(ctx); how == "suspended" || !errors.Is(err, context.Canceled) {
						require.NoError(t, err)
					}
					timer.Stop()
					cancel()
					done = p.Completed()
				}
				assert.Greater(t, runs, 4)
				assert.Equal(t, want.Index(), got.Index())
				assert.Equal(t, want.Values(), got.Values())
			})
		}
	}
}

func TestASuspendGivesEachAdmittedEventOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		next := 0
		var seen, called []int
		for runs, done := 0, false; !done; runs++ {
			p := saved(dir, stage.SuspendOnCancel(time.Second))
			s := source.Push(p, func(_ context.Context, emit emitf) error {
				for ; next < 1000; next++ {
					if err := emit(event.Index(next), next); err != nil {
						return err
					}
				}
				return nil
			}, source.Lateness(5))
			asked := operators.MapContext(s, func(_ context.Context, v int) (int, error) {
				called = append(called, v)
				return v, nil
			})
			sink.Each(asked, 1, func(_ context.Context, e tick) error {
				time.Sleep(10 * time.Millisecond)
				seen = append(seen, e.Value)
				return nil
			})
			ctx, cancel := context.WithTimeout(t.Context(), 1777*time.Millisecond)
			require.NoError(t, p.Run(ctx))
			cancel()
			done = p.Completed()
			require.False(t, done && runs < 4, "it was hardly suspended")
		}
		assert.Equal(t, upTo[int](1000), seen)
		assert.Equal(t, upTo[int](1000), called)
	})
}

func TestAJobThatIsDoneRepeatsNothing(t *testing.T) {
	for _, drained := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			dir := t.TempDir()
			var all []int
			for run := range 3 {
				p := saved(dir)
				got := recordSlowly(counting(p, 100), time.Second)
				if drained && run == 0 {
					defer time.AfterFunc(10*time.Second, p.Drain).Stop()
				}
				require.NoError(t, p.Run(t.Context()))
				assert.True(t, p.Completed())
				assert.Equal(t, run == 0 || drained && run == 1, len(got.values()) > 0)
				all = append(all, got.values()...)
			}
			assert.Equal(t, upTo[int](100), all)
		})
	}
}

func TestAStalledPipelineGrowsNoQueueAtCheckpoints(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := saved(t.TempDir(), stage.BatchSize(8))
		_, silent := newFeed(p)
		many := operators.Flatten(operators.Map(counting(p, long), func(int) []int { return make([]int, 5) }))
		sink.Discard(operators.Merge(many, silent, counting(p, long)))
		start(t, p)
		pass(100 * time.Second)
		assert.Less(t, deepest(p), 100)
		last := p.Snapshot()[0].Checkpoint
		assert.WithinDuration(t, epoch.Add(100*time.Second), last.Time, 2*time.Second)
		assert.Positive(t, last.Bytes)
	})
}

func TestACheckpointThatCannotBeTakenHoldsNobodyForGood(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := saved(t.TempDir(), stage.SuspendOnCancel(time.Minute))
		sink.Each(counting(p, long), 1, func(ctx context.Context, _ tick) error {
			<-ctx.Done()
			return nil
		})
		got := record(source.Ticker(p, time.Second))
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		defer cancel()
		assert.EqualError(t, p.Run(ctx), "the suspend took longer than 1m0s: context deadline exceeded")
		assert.Greater(t, len(got.values()), 10)
	})
}

func TestCommitsFollowTheCheckpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		var log []string
		note := func(step string) func(context.Context) error {
			return func(context.Context) error {
				files, _ := filepath.Glob(filepath.Join(dir, "*.braid"))
				log = append(log, step+string(rune('0'+len(files))))
				return nil
			}
		}
		var acknowledged []int
		wire := func(sum *int) *stage.Pipeline {
			p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
			s := stage.Resumable(p, stage.SourceConfig{Kind: event.Ticks}, func(ctx context.Context, e *stage.Emitter[int], place *stage.Place[int]) error {
				place.OnSaved(func(next int) error {
					acknowledged = append(acknowledged, next)
					return nil
				})
				next, _ := place.Restored()
				for end := next + 10; next < end; next++ {
					if err := e.Emit(event.Index(next), next); err != nil {
						return err
					}
					place.Set(next + 1)
				}
				<-ctx.Done()
				return nil
			})
			sink.Func(s, func(e tick) error { *sum += e.Value; return nil })
			p.JoinCheckpoints("sum", stage.Remember(sum), stage.Commit{Prepare: note("prepare"), Sync: note("sync"), Done: note("done")})
			return p
		}
		p := wire(new(int))
		wait := start(t, p)
		assert.Empty(t, acknowledged)
		require.NoError(t, p.Checkpoint(t.Context()))
		assert.Equal(t, []int{10}, acknowledged)
		assert.Equal(t, []string{"prepare0", "sync0", "done1", "prepare1", "sync1", "done2"}, log)
		p.Suspend()
		require.NoError(t, wait())

		log = nil
		sum := 0
		p = wire(&sum)
		wait = start(t, p)
		assert.Equal(t, []string{"done2"}, log)
		p.Drain()
		require.NoError(t, wait())
		assert.Equal(t, 19*20/2, sum)
		assert.Equal(t, 20, acknowledged[len(acknowledged)-1])
		assert.NoError(t, p.Checkpoint(t.Context()), "the last one holds everything")
	})
}

func TestACancellationDuringTheCopySavesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		run := func(cancelAt int) ([]int, error) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			p := saved(dir)
			got := sink.Collect(slowly(counting(p, 500), 10*time.Millisecond))
			p.JoinCheckpoints("canceller", stage.Stateless(), stage.Commit{Prepare: func(context.Context) error {
				cancelAt--
				if cancelAt == 0 {
					cancel()
					time.Sleep(time.Second)
				}
				return nil
			}})
			err := p.Run(ctx)
			return got.Values(), err
		}
		_, err := run(3)
		require.ErrorIs(t, err, context.Canceled)
		got, err := run(0)
		require.NoError(t, err)
		assert.Equal(t, upTo[int](500), got)
	})
}

func TestAProducerThatAsksForACheckpointIsNotLeftWaiting(t *testing.T) {
	for _, suspend := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			p := saved(t.TempDir())
			sink.Discard(source.Push(p, func(context.Context, emitf) error {
				assert.NoError(t, p.Checkpoint(t.Context()))
				if suspend {
					p.Suspend()
				} else {
					cancel()
				}
				time.Sleep(time.Millisecond)
				assert.ErrorIs(t, p.Checkpoint(t.Context()), stage.ErrStopped)
				return nil
			}))
			assert.Equal(t, suspend, p.Run(ctx) == nil)
		})
	}
}

func TestAPanicAfterASuspendIsReported(t *testing.T) {
	p := saved(t.TempDir())
	s, _ := endless(p)
	sink.Discard(stage.MapEach(s, stage.Spec{State: stage.Stateless(), Close: func(error) { panic("oops") }}, same))
	p.Suspend()
	assert.ErrorContains(t, p.Run(t.Context()), "panic: oops")
}

func TestTheArrivalClockAndTickersGoOn(t *testing.T) {
	dir := t.TempDir()
	var stamps, ticks []event.Index
	for _, down := range []time.Duration{time.Hour, 0, 2 * time.Hour} { // the second run's clock has stepped back
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(down)
			p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
			f, s := newFeed(p, source.OnArrival())
			arrived, ticked := sink.Collect(s), sink.Collect(source.Ticker(p, time.Minute))
			wait := start(t, p)
			f.send(0, 1)
			pass(90 * time.Second)
			p.Suspend()
			require.NoError(t, wait())
			stamps, ticks = arrived.Index(), ticked.Index()
		})
	}
	assert.Len(t, stamps, 3)
	assert.True(t, slices.IsSorted(stamps))
	assert.Len(t, ticks, 61)
}

func newestCheckpoint(t *testing.T, dir string) string {
	files, err := filepath.Glob(filepath.Join(dir, "*.braid"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	return files[len(files)-1]
}

func copyOf(t *testing.T, dir string) string {
	to := t.TempDir()
	require.NoError(t, os.CopyFS(to, os.DirFS(dir)))
	return to
}
