package stage_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type (
	partitions = stage.Partitions[int, int]
	partition  = stage.Partition[int, int]
)

// readLogs reads each log on a goroutine of its own, two events to a record.
func readLogs(p *stage.Pipeline, c stage.SourceConfig, logs [][]tick, before func(log, row int)) ints {
	return stage.Partitioned(p, c, func(ctx context.Context, all *partitions) error {
		var names []string
		for i := range logs {
			names = append(names, fmt.Sprint("log/", i))
		}
		readers, ctx := errgroup.WithContext(ctx)
		for i, part := range all.Open(names...) {
			readers.Go(func() error {
				for row := all.Restored()[names[i]]; row < len(logs[i]) && ctx.Err() == nil; row += 2 {
					before(i, row)
					if part.Add(row+2, 1000, logs[i][row:min(row+2, len(logs[i]))]...); part.Ahead() {
						_ = part.Wait(ctx) // the loop sees that
					}
				}
				if ctx.Err() == nil {
					part.End()
				}
				return ctx.Err()
			})
		}
		return readers.Wait()
	})
}

func TestPartitionsAreMergedTheSameWayWhateverHappens(t *testing.T) {
	for seed := range uint64(30) {
		synctest.Test(t, func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			config := stage.SourceConfig{Kind: event.Ticks, Lateness: event.Index(r.IntN(3) * 5), Late: stage.DropLate(), Stored: true}
			logs, late := make([][]tick, 1+r.IntN(12)), 0
			var want []tick
			for i := range logs {
				high := event.Index(-100)
				for row := range r.IntN(3) * 300 {
					e := tick{Index: event.Index(row/(1+i%3) + r.IntN(8)), Value: 1000*i + row}
					if logs[i], high = append(logs[i], e), max(high, e.Index); e.Index < high-config.Lateness {
						late++
					} else {
						want = append(want, e)
					}
				}
			}
			slices.SortStableFunc(want, func(a, b tick) int { return cmp.Compare(a.Index, b.Index) })

			dir := t.TempDir()
			for run := 0; ; run++ {
				p := stage.NewPipeline(stage.Checkpoints(dir, 70*time.Millisecond), stage.BatchSize(1+r.IntN(50)))
				s := readLogs(p, config, logs, func(log, _ int) { time.Sleep(time.Duration(1+(log+run)%4) * time.Millisecond) })
				got := sink.Collect(s)
				ctx, cancel := context.WithCancel(t.Context())
				timer := time.AfterFunc(time.Duration(100+r.IntN(200))*time.Millisecond, []func(){cancel, p.Suspend, p.Drain}[r.IntN(3)])
				err := p.Run(ctx)
				interrupted := !timer.Stop()
				if cancel(); !interrupted {
					require.NoError(t, err)
					require.Equal(t, want, slices.Collect(got.All()), "seed %d", seed)
					assert.EqualValues(t, late, s.Stats().Late)
					return
				}
				require.True(t, err == nil || ctx.Err() == err, "%v", err) //nolint:errorlint // it must be nothing else
			}
		})
	}
}

func TestAPartitionThatIsAheadIsPaused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		logs := [][]tick{make([]tick, 200_000), make([]tick, 2)}
		var read atomic.Int64
		p := stage.NewPipeline()
		got := record(readLogs(p, stage.SourceConfig{Name: "Logs"}, logs, func(log, row int) {
			if log == 0 {
				logs[0][row].Index, logs[0][row+1].Index = event.Index(row), event.Index(row)
				read.Add(1000)
			} else {
				time.Sleep(time.Minute)
			}
		}))
		wait := start(t, p)
		pass(time.Second)
		assert.InDelta(t, 15<<20, read.Load(), 2<<20)
		assert.Contains(t, p.Explain(), "for want of partition log/1")
		require.NoError(t, wait())
		assert.Len(t, got.values(), 200_002)
	})
}

func TestWhereAPartitionBeginsIsSavedWhileAnotherHoldsTheMergeBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		for _, want := range []map[string]int{{}, {"b": 70}} {
			p := stage.NewPipeline(stage.Checkpoints(dir, time.Second))
			record(stage.Partitioned(p, stage.SourceConfig{}, func(ctx context.Context, all *partitions) error {
				assert.Equal(t, want, all.Restored())
				all.Open("a", "b")[1].Add(70, 0)
				<-ctx.Done()
				return nil
			}))
			wait := start(t, p)
			p.Suspend()
			require.NoError(t, wait())
		}
	})
}

// byHand starts a source of times with three partitions, which the test feeds.
func byHand(t *testing.T, c stage.SourceConfig) (*partitions, []partition, ints, *tape[int], func() error) {
	p := stage.NewPipeline()
	var all *partitions
	c.Kind = event.Times
	s := stage.Partitioned(p, c, func(ctx context.Context, given *partitions) error {
		all = given
		<-ctx.Done()
		return nil
	})
	got := record(s)
	wait := start(t, p)
	return all, all.Open("a", "b", "c"), s, got, wait
}

func add(p partition, seconds ...int) {
	for _, n := range seconds {
		p.Add(n, 0, tick{Index: after(time.Duration(n) * time.Second), Value: n})
	}
	synctest.Wait()
}

func TestOnlyAPartitionThatIsCaughtUpFallsIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all, parts, s, got, wait := byHand(t, stage.SourceConfig{IdleTimeout: time.Second, Lateness: event.Index(2 * time.Second)})
		busy, lagging, empty := parts[0], parts[1], parts[2]
		add(busy, 10, 20, 30, 29, 40)
		empty.CaughtUp(true)
		pass(time.Minute)
		assert.Empty(t, got.values())

		add(lagging, 5, 25)
		assert.Equal(t, []int{5, 10, 20}, got.values())
		lagging.CaughtUp(true)
		pass(time.Second)
		assert.Equal(t, []int{5, 10, 20, 25, 29, 30}, got.values())
		pass(time.Minute)
		assert.Equal(t, after(38*time.Second), s.Stats().Watermark, "one is not caught up")

		busy.CaughtUp(true)
		pass(1500 * time.Millisecond)
		assert.Len(t, got.values(), 6, "the lateness holds")
		pass(8500 * time.Millisecond)
		assert.Len(t, got.values(), 7)
		assert.Equal(t, after(48*time.Second), s.Stats().Watermark)

		add(all.Open("d")[0], 50)
		add(empty, 45)
		assert.ErrorContains(t, wait(), "partition c: row 0: index 2000-01-01T00:00:45Z is late only because the source was idle")
	})
}

func TestPartitionsWithNoIndexAreTakenAsTheyCome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, parts, _, got, _ := byHand(t, stage.SourceConfig{OnArrival: true})
		add(parts[1], 9, 3)
		add(parts[0], 5)
		assert.Equal(t, []int{9, 3, 5}, got.values())
	})
}

func TestTheErrorOfAPartitionsReaderFailsTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		stuck(stage.Partitioned(p, stage.SourceConfig{Name: "Log"}, func(_ context.Context, all *partitions) error {
			add(all.Open("a")[0], upTo[int](1000)...)
			return errBoom
		}))
		assert.ErrorIs(t, runBriefly(t, p), errBoom)
	})
}

func TestAnIdleInputHoldsNoJoinBack(t *testing.T) {
	idlers := map[string]func(p *stage.Pipeline) ints{
		"its last event is old": func(p *stage.Pipeline) ints {
			old := make(chan tick, 1)
			old <- tick{Index: after(-2 * time.Hour)}
			return source.Chan(p, old, source.Times(), source.IdleTimeout(time.Second))
		},
		"it has had none": func(p *stage.Pipeline) ints {
			return source.Chan(p, make(chan tick), source.Times(), source.IdleTimeout(time.Second))
		},
		"a stage holds its watermark back": func(p *stage.Pipeline) ints {
			mute := source.Chan(p, make(chan tick), source.Times(), source.IdleTimeout(500*time.Millisecond))
			return stage.Process(mute, stage.Spec{}, func(_ context.Context, in event.Batch[int], out *stage.Output[int]) error {
				out.SetWatermark(max(in.Watermark, after(-24*time.Hour)) - event.Index(5*time.Minute))
				return nil
			}, nil)
		},
		"its partitions are empty": func(p *stage.Pipeline) ints {
			return stage.Partitioned(p, stage.SourceConfig{Kind: event.Times, IdleTimeout: time.Second}, func(ctx context.Context, all *partitions) error {
				all.Open("a")[0].CaughtUp(true)
				<-ctx.Done()
				return nil
			})
		},
	}
	for name, idler := range idlers {
		bubble(t, name, func(t *testing.T) {
			p := small()
			backlog := make(chan tick, 3600)
			for i := range cap(backlog) {
				backlog <- tick{Index: after(time.Duration(i-4000) * time.Second)}
			}
			quiet := runningSum(chain(idler(p), 3))
			close(backlog)
			busy := operators.Delay(operators.Concat(source.Chan(p, backlog, source.Times()), source.Chan(p, make(chan tick), source.Times())), 10*time.Second)
			got := record(operators.Merge(busy, quiet))
			start(t, p)
			pass(1200 * time.Millisecond)
			assert.GreaterOrEqual(t, len(got.values()), 3600)
		})
	}
}

func TestAnOutageIsNoSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		s := source.Push(p, func(ctx context.Context, emit emitf) error {
			for i := range 2 {
				source.CaughtUp(ctx, false)
				time.Sleep(time.Hour)
				if err := emit(after(time.Duration(i)), i); err != nil {
					return err
				}
			}
			source.CaughtUp(ctx, true)
			<-ctx.Done()
			return nil
		}, source.Times(), source.IdleTimeout(time.Second), source.ExpectFrom(after(0)))
		got := record(s)
		start(t, p)
		pass(2*time.Hour + time.Minute)
		assert.Equal(t, []int{0, 1}, got.values())
		assert.Equal(t, after(time.Minute+1), s.Stats().Watermark)
	})
}

func TestStartingIsNoSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		run := func(connect time.Duration, at event.Index) event.Index {
			p := saved(dir)
			s := source.Push(p, func(ctx context.Context, emit emitf) error {
				if time.Sleep(connect); at > 0 {
					assert.NoError(t, emit(at, 1))
				}
				p.Suspend()
				<-ctx.Done()
				return nil
			}, source.Times(), source.IdleTimeout(time.Second))
			sink.Discard(s)
			require.NoError(t, p.Run(t.Context()))
			return s.Stats().Watermark
		}
		run(0, after(0))
		assert.Equal(t, after(1), run(50*time.Second, after(1)))
		assert.InDelta(t, int64(after(time.Minute)), int64(run(2*time.Minute, 0)), float64(time.Second), "but a start does not last for ever")
	})
}
