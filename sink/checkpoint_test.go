package sink_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

const jobEvents = 1000

var errKilled = errors.New("killed")

// job is a pipeline that is run again and again on one checkpoint folder, inside
// a synctest bubble. Its source emits event i after i+1 milliseconds of running,
// and a checkpoint is due every 100.
type job struct {
	t    *testing.T
	dir  string
	wire func(*stage.Pipeline, stage.Stream[int])
}

func newJob(t *testing.T, wire func(*stage.Pipeline, stage.Stream[int])) job {
	return job{t, t.TempDir(), wire}
}

// run suspends the job after a time, or cancels it, which like a kill saves nothing.
func (j job) run(limit time.Duration, kill bool) (completed bool, err error) {
	p := stage.NewPipeline(stage.Checkpoints(j.dir, 100*time.Millisecond))
	config := stage.SourceConfig{Name: "count", Kind: event.Ticks, Columns: []string{}}
	j.wire(p, stage.Resumable(p, config, func(_ context.Context, e *stage.Emitter[int], place *stage.Place[int]) error {
		next, _ := place.Restored()
		for ; next < jobEvents; next++ {
			place.Set(next)
			time.Sleep(time.Millisecond)
			if err := e.Emit(event.Index(next), next); err != nil {
				return err
			}
		}
		place.Set(next)
		return nil
	}))
	ctx, cancel := context.WithCancelCause(j.t.Context())
	defer cancel(nil)
	stop := p.Suspend
	if kill {
		stop = func() { cancel(errKilled) }
	}
	defer time.AfterFunc(limit, stop).Stop()
	if err = p.Run(ctx); errors.Is(err, errKilled) {
		return false, nil
	}
	return p.Completed(), err
}

// finish interrupts the job at random until it is done, and then runs it once more.
func (j job) finish(seed uint64, kills bool) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for completed := false; !completed; {
		var err error
		completed, err = j.run(time.Duration(rng.IntN(250_000))*time.Microsecond, kills && rng.IntN(2) == 0)
		require.NoError(j.t, err)
	}
	_, err := j.run(time.Hour, false)
	require.NoError(j.t, err)
}

func jobValues() []int {
	all := make([]int, jobEvents)
	for i := range all {
		all[i] = i
	}
	return all
}

func jobLines(format string) string {
	var text strings.Builder
	for i := range jobEvents {
		fmt.Fprintf(&text, format+"\n", i, i)
	}
	return text.String()
}

func TestAppendedFilesAndCollectGetEachEventOnceAcrossKills(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		synctest.Test(t, func(t *testing.T) {
			fresh, lines := filepath.Join(t.TempDir(), "new.csv"), fileHolding(t, "{}")
			var all *sink.Collected[int]
			newJob(t, func(_ *stage.Pipeline, s stage.Stream[int]) {
				sink.CSV(s, fresh, sink.Append())
				sink.JSONL(s, lines, sink.Append())
				sink.CSV(s, os.DevNull)
				sink.Discard(s)
				all = sink.Collect(s)
			}).finish(seed, true)
			assertHolds(t, fresh, "tick,value\n"+jobLines("%d,%d"))
			assertHolds(t, lines, "{}\n"+jobLines(`{"tick":%d,"value":%d}`))
			assert.Equal(t, jobValues(), all.Values())
			assert.Len(t, all.Index(), jobEvents)
			assert.Equal(t, event.Ticks, all.Kind())
		})
	}
}

func TestOtherSinksGetEachEventOnceAcrossSuspends(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var (
			text                                  strings.Builder
			called, received, ranged, broadcasted []int
			batches                               [][]int
			readers                               sync.WaitGroup
		)
		newJob(t, func(_ *stage.Pipeline, s stage.Stream[int]) {
			readers.Wait()
			sink.CSVTo(s, &text)
			sink.Func(s, func(e event.Event[int]) error { called = append(called, e.Value); return nil })
			sink.Batches(s, 64, 0, func(_ context.Context, events []event.Event[int]) error {
				batches = append(batches, nil)
				for _, e := range events {
					batches[len(batches)-1] = append(batches[len(batches)-1], e.Value)
				}
				return nil
			})
			values, seq, subscription := sink.Values(s), sink.Seq(s), sink.Broadcast(s).Subscribe(t.Context(), jobEvents)
			readers.Go(func() {
				for v := range values {
					received = append(received, v)
				}
			})
			readers.Go(func() {
				for e, err := range seq {
					assert.NoError(t, err)
					ranged = append(ranged, e.Value)
				}
			})
			readers.Go(func() {
				for e := range subscription.Events() {
					broadcasted = append(broadcasted, e.Value)
				}
			})
		}).finish(1, false)
		readers.Wait()
		assert.Equal(t, "tick,value\n"+jobLines("%d,%d"), text.String())
		assert.Equal(t, slices.Collect(slices.Chunk(jobValues(), 64)), batches)
		for _, got := range [][]int{called, received, ranged, broadcasted} {
			assert.Equal(t, jobValues(), got)
		}
	})
}

func TestAKillLosesNothingThatAChannelHasNotDelivered(t *testing.T) {
	t.Parallel()
	for _, ranges := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var got []int
			var reader sync.WaitGroup
			j := newJob(t, func(_ *stage.Pipeline, s stage.Stream[int]) {
				reader.Wait()
				// The first reader hangs after ten events, while checkpoints go on.
				take := func(v int) bool {
					got = append(got, v)
					if len(got) == 10 {
						time.Sleep(time.Hour)
					}
					return len(got) != 10
				}
				s = operators.Keep(s, func(v int) bool { return v < 50 })
				if ranges {
					seq := sink.Seq(s)
					reader.Go(func() { seq(func(e event.Event[int], _ error) bool { return take(e.Value) }) })
					return
				}
				values := sink.Values(s)
				reader.Go(func() {
					for v := range values {
						if !take(v) {
							return
						}
					}
				})
			})
			_, err := j.run(500*time.Millisecond, true)
			require.NoError(t, err)
			_, err = j.run(time.Hour, false)
			require.NoError(t, err)
			reader.Wait()
			assert.Equal(t, jobValues()[:50], got)
		})
	}
}

func TestChannelsThatAreReadInStepCanBeSuspended(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var got [2][]int
		var reader sync.WaitGroup
		newJob(t, func(_ *stage.Pipeline, s stage.Stream[int]) {
			reader.Wait()
			channels := [2]<-chan int{sink.Values(s), sink.Values(s)}
			reader.Go(func() {
				for open := true; open; {
					open = false
					time.Sleep(3 * time.Millisecond) // slower than the source, so that both sinks wait to send
					for i, ch := range channels {
						if v, ok := <-ch; ok {
							got[i], open = append(got[i], v), true
						}
					}
				}
			})
		}).finish(2, false)
		reader.Wait()
		assert.Equal(t, [2][]int{jobValues(), jobValues()}, got)
	})
}

func TestAChangedFileIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(string) string{
		"had written up to byte":           func(text string) string { return text[:len(text)-1] },
		"has changed since the checkpoint": func(text string) string { return strings.Replace(text, "7,7", "7,8", 1) + "more\n" },
		"the checkpoint holds":             nil,
	} {
		synctest.Test(t, func(t *testing.T) {
			path := fileHolding(t, "")
			j := newJob(t, func(_ *stage.Pipeline, s stage.Stream[int]) { sink.CSV(s, path, sink.Append()) })
			_, err := j.run(50*time.Millisecond, false)
			require.NoError(t, err)
			whole := plotText(t, path)
			require.NoError(t, os.Remove(path))
			if change != nil {
				require.NoError(t, os.WriteFile(path, []byte(change(whole)), 0o600))
			}
			_, err = j.run(time.Hour, false)
			assert.ErrorContains(t, err, want)
			assert.ErrorContains(t, err, path)
			if change != nil {
				assertHolds(t, path, change(whole))
			} else {
				assert.NoFileExists(t, path)
			}

			require.NoError(t, os.WriteFile(path, []byte(whole), 0o600))
			_, err = j.run(time.Hour, false)
			require.NoError(t, err)
			assertHolds(t, path, "tick,value\n"+jobLines("%d,%d"))
		})
	}
}

func TestACheckpointOfAnEmptyFileEmptiesNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := fileHolding(t, "")
		j := newJob(t, func(_ *stage.Pipeline, s stage.Stream[int]) { sink.CSV(s, path, sink.Append()) })
		_, err := j.run(50*time.Millisecond, true)
		require.NoError(t, err)
		path = fileHolding(t, "tick,value\n1,2\n")
		_, err = j.run(time.Hour, false)
		assert.ErrorContains(t, err, "is not the file that the checkpoint was taken with")
		assertHolds(t, path, "tick,value\n1,2\n")
	})
}

func TestWhatCannotResumeNamesTheRemedy(t *testing.T) {
	t.Chdir(t.TempDir())
	for want, wire := range map[string]func(*stage.Pipeline, stage.Stream[int]){
		"give it sink.Append": func(_ *stage.Pipeline, s stage.Stream[int]) { sink.CSV(s, "out.csv") },
		"plot that file": func(p *stage.Pipeline, s stage.Stream[int]) {
			sink.Plot(p, "out.svg", "", sink.Panel("", sink.Band("", s, func(int) (_, _ float64) { return 0, 0 })))
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			_, err := newJob(t, wire).run(time.Hour, false)
			assert.ErrorContains(t, err, want)
		})
	}
}

func TestOtherColumnsAreAnotherPipeline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path, column := fileHolding(t, ""), "bid"
		j := newJob(t, func(_ *stage.Pipeline, s stage.Stream[int]) { sink.JSONL(s, path, sink.Append(), sink.Columns(column)) })
		_, err := j.run(50*time.Millisecond, false)
		require.NoError(t, err)
		column = "ask"
		_, err = j.run(time.Hour, false)
		assert.ErrorContains(t, err, "JSONL(out.csv)")
		assert.NotContains(t, plotText(t, path), "ask")
	})
}

var update = flag.Bool("update", false, "write testdata/suspended anew; never for a released format")

// A checkpoint that a release wrote must open in every later one.
func TestAStoredCheckpointResumes(t *testing.T) {
	const stored = "testdata/suspended"
	synctest.Test(t, func(t *testing.T) {
		var (
			dir               string
			all               *sink.Collected[int]
			values            <-chan int
			batched, received []int
		)
		j := newJob(t, func(_ *stage.Pipeline, s stage.Stream[int]) {
			sink.CSV(s, filepath.Join(dir, "out.csv"), sink.Append())
			sink.Batches(s, 64, 0, func(_ context.Context, events []event.Event[int]) error {
				for _, e := range events {
					batched = append(batched, e.Value)
				}
				return nil
			})
			all, values = sink.Collect(s), sink.Values(s)
			if dir != stored { // the stored run had no receiver, so its channel has yet to send
				go func() {
					for v := range values {
						received = append(received, v)
					}
				}()
			}
		})
		if *update {
			dir = stored
			require.NoError(t, os.RemoveAll(stored))
			_, err := job{t, stored, j.wire}.run(5500*time.Microsecond, false)
			require.NoError(t, err)
			require.NoError(t, os.Remove(filepath.Join(stored, "lock")))
		}
		dir = j.dir
		require.NoError(t, os.CopyFS(dir, os.DirFS(stored)))
		require.Contains(t, plotText(t, filepath.Join(dir, "out.csv")), "0,0")
		_, err := j.run(time.Hour, false)
		require.NoError(t, err)
		synctest.Wait()
		assertHolds(t, filepath.Join(dir, "out.csv"), "tick,value\n"+jobLines("%d,%d"))
		for _, got := range [][]int{all.Values(), batched, received} {
			assert.Equal(t, jobValues(), got)
		}
	})
}
