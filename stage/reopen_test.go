package stage_test

import (
	"context"
	"fmt"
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
	"github.com/braid/braid/window"
)

// restarts runs pipelines on one folder, one after the other.
type restarts struct {
	*testing.T
	dir string
	got []float64
}

func newRestarts(t *testing.T) *restarts { return &restarts{T: t, dir: t.TempDir()} }

func (r *restarts) run(wire func(*stage.Pipeline) stage.Stream[float64]) error {
	p := stage.NewPipeline(stage.Checkpoints(r.dir, time.Hour))
	sink.Func(wire(p), func(e event.Event[float64]) error {
		r.got = append(r.got, e.Value)
		return nil
	})
	return p.Run(r.Context())
}

func numbersTo(n int) (all []float64) {
	for i := range n {
		all = append(all, float64(i+1))
	}
	return all
}

// dropping is a feed with some events, at their own values. It then ends, unless it stays.
func dropping(p *stage.Pipeline, stays bool, values ...float64) stage.Stream[float64] {
	feed := make(chan float64, len(values))
	for _, v := range values {
		feed <- v
	}
	if !stays {
		close(feed)
	}
	return source.Values(p, feed, func(v float64) event.Index { return event.Index(v) })
}

func tens(s stage.Stream[float64]) stage.Stream[float64] {
	return operators.Resample(s, operators.Every(event.Index(10)), window.ExpandingSum())
}

func TestAFeedThatDroppedIsReadAgain(t *testing.T) {
	r := newRestarts(t)
	for _, v := range numbersTo(3) {
		require.NoError(t, r.run(func(p *stage.Pipeline) stage.Stream[float64] {
			return operators.Apply(dropping(p, false, v), window.ExpandingSum())
		}))
	}
	assert.Equal(t, []float64{1, 3, 6}, r.got)
}

func TestAFeedWhoseEndFlushedABarIsRefused(t *testing.T) {
	r := newRestarts(t)
	wire := func(p *stage.Pipeline) stage.Stream[float64] { return tens(dropping(p, false, 1, 2)) }
	require.NoError(t, r.run(wire))
	for range 2 {
		assert.ErrorContains(t, r.run(wire), "Values: it ended in an earlier run, and may have more, but Resample(")
	}
	assert.Equal(t, []float64{3}, r.got)
}

func TestALiveJobThatFinishedByItselfSaysSo(t *testing.T) {
	r := newRestarts(t)
	wire := func(p *stage.Pipeline) stage.Stream[float64] { return operators.Take(dropping(p, true, 1, 2), 2) }
	require.NoError(t, r.run(wire))
	assert.ErrorContains(t, r.run(wire), "this run would do nothing")
}

func TestOneOfTwoFeedsThatDroppedIsReadAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		suspended := func(r *restarts, join func(a, b stage.Stream[float64]) stage.Stream[float64], a, b []float64) error {
			return r.run(func(p *stage.Pipeline) stage.Stream[float64] {
				time.AfterFunc(time.Second, p.Suspend)
				return join(dropping(p, false, a...), dropping(p, true, b...))
			})
		}
		merge := func(a, b stage.Stream[float64]) stage.Stream[float64] {
			return operators.Map(operators.Merge(a, b), func(v event.Tagged[float64]) float64 { return v.Value })
		}
		r := newRestarts(t)
		require.NoError(t, suspended(r, merge, []float64{1}, []float64{2, 3}))
		require.NoError(t, suspended(r, merge, []float64{4, 6}, []float64{5, 7}))
		assert.Equal(t, numbersTo(7), r.got)
		assert.ErrorContains(t, suspended(r, merge, []float64{7}, []float64{9}), "has input 0 at 8, but it goes on from 7")

		// This join has given up the events that waited for the first feed.
		within := func(a, b stage.Stream[float64]) stage.Stream[float64] {
			sums := operators.WindowJoin(b, a, event.Index(0), event.Index(5), window.ExpandingSum())
			return operators.Map(sums, func(operators.Windowed[float64, float64]) float64 { return 0 })
		}
		r = newRestarts(t)
		require.NoError(t, suspended(r, within, []float64{1}, []float64{2, 3}))
		assert.ErrorContains(t, suspended(r, within, []float64{4}, nil), "has acted on the end of its input")

		// The end of a history is what lets the rest follow.
		concat := func(a, b stage.Stream[float64]) stage.Stream[float64] { return operators.Concat(a, b) }
		r = newRestarts(t)
		require.NoError(t, suspended(r, concat, []float64{1}, []float64{2}))
		require.NoError(t, suspended(r, concat, []float64{1}, []float64{3}))
		assert.Equal(t, numbersTo(3), r.got)
	})
}

func TestAFeedThatIsReadAgainMovesNoWatermark(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRestarts(t)
		// The second feed drops in every run, and the first in the last.
		for run := range 4 {
			require.NoError(t, r.run(func(p *stage.Pipeline) stage.Stream[float64] {
				first := make(chan float64, 1)
				if run == 0 {
					first <- 9
				}
				if run < 3 {
					time.AfterFunc(time.Second, p.Suspend)
				} else {
					close(first)
				}
				both := operators.Merge(source.Values(p, first, func(v float64) event.Index { return event.Index(v) }), dropping(p, false))
				values := operators.Map(both, func(v event.Tagged[float64]) float64 { return v.Value })
				return operators.Resample(values, operators.Every(event.Index(10)), window.ExpandingSum(), operators.DropPartial())
			}))
		}
		assert.Empty(t, r.got, "no feed has reached 10, so the bar is not complete")
	})
}

func TestAFeedThatIsReadAgainMovesNoWatermarkOfAJoinThatFollowsIt(t *testing.T) {
	type feed = stage.Stream[float64]
	for name, join := range map[string]func(a, b feed) feed{
		"Filter": operators.Filter[float64],
		"AsOf": func(a, b feed) feed {
			return operators.Map(operators.AsOf(a, b), func(v operators.Match[float64, float64]) float64 { return v.Left })
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRestarts(t)
			for _, values := range [][]float64{{1, 9}, {}} {
				require.NoError(t, r.run(func(p *stage.Pipeline) feed {
					live := source.Push(p, func(_ context.Context, emit func(event.Index, float64) error) error {
						defer time.Sleep(time.Second) // the other feed ends first
						for _, v := range values {
							if err := emit(event.Index(v), v); err != nil {
								return err
							}
						}
						return nil
					})
					early := operators.Keep(live, func(v float64) bool { return v < 9 })
					return operators.Resample(join(early, dropping(p, false, values[:len(values)/2]...)), operators.Every(event.Index(10)), window.ExpandingSum(), operators.DropPartial())
				}), name)
			}
			assert.Empty(t, r.got, name)
		})
	}
}

func TestADrainedJobGoesOn(t *testing.T) {
	const n = 100_000
	r, runs := newRestarts(t), 0
	for ; len(r.got) < n; runs++ {
		require.NoError(t, r.run(func(p *stage.Pipeline) stage.Stream[float64] {
			ones := source.Seconds(p, slices.Repeat([]float64{1}, n), numbersTo(n))
			return operators.Map(operators.Apply(ones, window.ExpandingSum()), func(sum float64) float64 {
				if int(sum)%1000 == 0 {
					p.Drain()
				}
				return sum
			})
		}))
	}
	assert.Greater(t, runs, 1)
	assert.Equal(t, numbersTo(n), r.got)
}

func TestADrainThatLeftEventsBehindIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRestarts(t)
		wire := func(p *stage.Pipeline) stage.Stream[float64] {
			time.AfterFunc(1500*time.Millisecond, p.Drain)
			return operators.Replay(source.Seconds(p, numbersTo(3), numbersTo(3)), 1)
		}
		require.NoError(t, r.run(wire))
		assert.ErrorContains(t, r.run(wire), "use Suspend")
		assert.Equal(t, numbersTo(2), r.got)
	})
}

func TestAFinishedJobLooksAtItsInput(t *testing.T) {
	sums := func(values []float64) func(*stage.Pipeline) stage.Stream[float64] {
		return func(p *stage.Pipeline) stage.Stream[float64] {
			return operators.Apply(source.Slice(p, values), window.ExpandingSum())
		}
	}
	r := newRestarts(t)
	require.NoError(t, r.run(sums(numbersTo(2))))
	require.NoError(t, r.run(sums(numbersTo(2))))
	require.NoError(t, r.run(sums(numbersTo(4))))
	assert.Equal(t, []float64{1, 3, 6, 10}, r.got)
	assert.ErrorContains(t, r.run(sums([]float64{1, 2, 9, 4})), "its first 4 rows are not those")
	assert.ErrorContains(t, r.run(sums(numbersTo(3))), "its first 4 rows are not those")

	bars := func(n int) error {
		return r.run(func(p *stage.Pipeline) stage.Stream[float64] {
			return operators.Resample(source.Slice(p, numbersTo(n)), operators.ByCount(10), window.ExpandingSum())
		})
	}
	r = newRestarts(t)
	require.NoError(t, bars(10))
	require.NoError(t, bars(11))
	assert.ErrorContains(t, bars(12), "it has more than when the job finished, but Resample(")
	assert.Equal(t, []float64{55, 11}, r.got)
}

func TestAFinishedJobLooksAtItsFile(t *testing.T) {
	path, r := filepath.Join(t.TempDir(), "rows.csv"), newRestarts(t)
	bars := func(rows ...int) error {
		text := "index,value\n"
		for _, row := range rows {
			text += fmt.Sprintf("%d,%[1]d\n", row)
		}
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return r.run(func(p *stage.Pipeline) stage.Stream[float64] {
			return tens(source.CSV(p, path, "value", source.IndexColumn("index"), source.Ticks()))
		})
	}
	require.NoError(t, bars(1, 2, 11))
	require.NoError(t, bars(1, 2, 11))
	assert.ErrorContains(t, bars(1, 2, 11, 12), "start afresh")
	assert.ErrorContains(t, bars(1, 3, 11), "rows.csv")
	assert.Equal(t, []float64{3, 11}, r.got)
}

func TestAFinishedJobRepeatsNoEnd(t *testing.T) {
	dir, ends := t.TempDir(), 0
	for range 3 {
		p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
		stage.Sink(source.Slice(p, numbersTo(3)), stage.Spec{State: stage.Stateless()}, func(_ context.Context, in *stage.Reader[float64]) (err error) {
			for err == nil {
				_, err = in.Next()
			}
			ends++
			return nil
		})
		require.NoError(t, p.Run(t.Context()))
		assert.True(t, p.Completed())
	}
	assert.Equal(t, 1, ends)
}

// A live source with a position may stay silent when it is asked whether it has more.
func TestASuspendEndsTheWaitForAFinishedSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		for run := range 2 {
			p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
			sink.Discard(stage.Resumable(p, stage.SourceConfig{}, func(ctx context.Context, _ *stage.Emitter[int], _ *stage.Place[int]) error {
				if run == 1 {
					assert.NoError(t, p.Checkpoint(ctx))
					p.Suspend()
					<-ctx.Done()
				}
				return nil
			}))
			require.NoError(t, p.Run(t.Context()))
			assert.Equal(t, run == 0, p.Completed())
		}
	})
}

func TestAnInputThatEndedBeforeTheOthersIsLookedAtToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRestarts(t)
		beside := func(values ...float64) error {
			return r.run(func(p *stage.Pipeline) stage.Stream[float64] {
				time.AfterFunc(time.Second, p.Suspend)
				sink.Discard(dropping(p, true))
				return source.Slice(p, values)
			})
		}
		require.NoError(t, beside(1, 2))
		require.NoError(t, beside(1, 2))
		require.NoError(t, beside(1, 2, 3))
		assert.ErrorContains(t, beside(7, 8, 9), "its first 3 rows are not those")
		assert.Equal(t, numbersTo(3), r.got)
	})
}

func TestARunThatDiedInADrainGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, got := t.TempDir(), map[float64]bool{}
		for run, values := range [][]float64{{1, 2, 3}, {4, 5}} {
			ctx, cancel := context.WithCancel(t.Context())
			p := stage.NewPipeline(stage.Checkpoints(dir, 1500*time.Millisecond), stage.BatchSize(1), stage.Capacity(8))
			sink.Func(dropping(p, run == 0, values...), func(e event.Event[float64]) error {
				if run == 0 {
					p.Drain()
				}
				time.Sleep(2 * time.Second)
				got[e.Value] = true
				return nil
			})
			time.AfterFunc(time.Duration(3+100*run)*time.Second, cancel)
			assert.Equal(t, run == 0, p.Run(ctx) != nil)
			cancel()
		}
		assert.Len(t, got, 5)
	})
}

func TestAFinishedLiveSourceThatWaitsForMoreIsNotWaitedForForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRestarts(t)
		wire := func(p *stage.Pipeline) stage.Stream[float64] {
			return tens(stage.Resumable(p, stage.SourceConfig{}, func(ctx context.Context, e *stage.Emitter[float64], place *stage.Place[int]) error {
				if _, resumed := place.Restored(); resumed {
					<-ctx.Done()
					return nil
				}
				defer place.Set(1)
				return e.Emit(1, 1)
			}))
		}
		require.NoError(t, r.run(wire))
		assert.ErrorContains(t, r.run(wire), "it ended in an earlier run, and may have more, but Resample(")
	})
}

func TestAJoinThatWentPastTheEndOfOneFeedCannotGoOn(t *testing.T) {
	r := newRestarts(t)
	run := func(left, right []float64) error {
		return r.run(func(p *stage.Pipeline) stage.Stream[float64] {
			// The left's watermark comes from an event that is left out, so the join holds none.
			sparse := func(values []float64) stage.Stream[float64] {
				return operators.Keep(dropping(p, false, values...), func(v float64) bool { return int(v)%10 != 0 })
			}
			joined := operators.WindowJoin(sparse(left), sparse(right), 1, 1, window.ExpandingSum())
			return operators.Map(joined, func(w operators.Windowed[float64, float64]) float64 { return w.Left })
		})
	}
	require.NoError(t, run([]float64{10}, []float64{50}))
	assert.ErrorContains(t, run([]float64{21, 60}, []float64{60}), "has acted on the end of its input")
}

func TestAFinishedJobDoesNotPassOverMoreOfASecondInput(t *testing.T) {
	r := newRestarts(t)
	run := func(masks ...float64) error {
		return r.run(func(p *stage.Pipeline) stage.Stream[float64] {
			return operators.Filter(source.Indexed(p, []float64{1, 2}, []event.Index{10, 20}), dropping(p, false, masks...))
		})
	}
	require.NoError(t, run(5))
	assert.ErrorContains(t, run(15), "Filter has acted on the end of its input")
}
