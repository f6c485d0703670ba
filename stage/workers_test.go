package stage_test

import (
	"context"
	"math"
	"strconv"
	"sync"
	"sync/atomic"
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

func echo(_ context.Context, e tick) (int, error) { return e.Value, nil }

// slowAt returns a function that echoes, but takes an hour over one value.
func slowAt(slow int, calls *atomic.Int64) func(context.Context, tick) (int, error) {
	return func(ctx context.Context, e tick) (int, error) {
		if calls.Add(1); e.Value != slow {
			return e.Value, nil
		}
		select {
		case <-time.After(time.Hour):
			return e.Value, nil
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

func TestWorkersKeepOrderAndTheirNumber(t *testing.T) {
	for _, n := range []int{1, 2, 7} {
		bubble(t, strconv.Itoa(n), func(t *testing.T) {
			var mu sync.Mutex
			running, most := 0, 0
			count := func(d int) {
				mu.Lock()
				defer mu.Unlock()
				running += d
				most = max(most, running)
			}
			p := small()
			got := sink.Collect(stage.Workers(counting(p, long), stage.Spec{}, n, func(_ context.Context, e tick) (int, error) {
				count(1)
				defer count(-1)
				time.Sleep(time.Duration(1 + e.Value*7919%13))
				return e.Value, nil
			}))
			require.NoError(t, p.Run(t.Context()))
			assert.Equal(t, upTo[int](long), got.Values())
			assert.Equal(t, upTo[event.Index](long), got.Index())
			assert.Equal(t, n, most)
		})
	}
}

func TestWorkersBehindASlowCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int64
		p := small()
		s := stage.Workers(counting(p, long), stage.Spec{}, 4, slowAt(100, &calls))
		got := record(s)
		wait := start(t, p)
		assert.Equal(t, upTo[int](100), got.values(), "earlier results do not wait")
		assert.EqualValues(t, 100, s.Stats().Watermark)
		assert.Less(t, calls.Load(), int64(200), "later calls do not run far ahead")
		require.NoError(t, wait())
		assert.Equal(t, upTo[int](long), got.values())
	})
}

func TestWorkersErrorCancelsTheLaterCalls(t *testing.T) {
	for _, cause := range []error{errBoom, stage.ErrStopped} {
		bubble(t, cause.Error(), func(t *testing.T) {
			p := small()
			slow := slowAt(43, new(atomic.Int64))
			sink.Discard(stage.Workers(counting(p, long), stage.Spec{Name: "Ask"}, 4, func(ctx context.Context, e tick) (int, error) {
				if e.Value == 42 {
					return 0, cause
				}
				return slow(ctx, e)
			}))
			assert.EqualError(t, p.Run(t.Context()), "Ask: at index 42: "+cause.Error())
			assert.Less(t, time.Since(epoch), time.Millisecond)
		})
	}
}

func TestWorkersStopWithTheirReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		s, _ := endless(p)
		got := sink.Collect(operators.Take(stage.Workers(s, stage.Spec{}, math.MaxInt, slowAt(3, new(atomic.Int64))), 3))
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, upTo[int](3), got.Values())
		assert.Zero(t, time.Since(epoch))
	})
}

func TestAnErrorDoesNotOvertakeResults(t *testing.T) {
	for _, workers := range []int{1, 5} {
		for range 50 {
			synctest.Test(t, func(t *testing.T) {
				p := stage.NewPipeline()
				answers := stage.Workers(counting(p, 5), stage.Spec{Name: "Ask"}, workers, func(_ context.Context, e tick) (int, error) {
					if e.Value == 4 {
						return 0, errBoom
					}
					time.Sleep(20 * time.Millisecond)
					return e.Value, nil
				})
				got := sink.Collect(operators.Take(operators.Keep(answers, func(v int) bool { return v == 2 }), 1))
				require.NoError(t, p.Run(t.Context()))
				require.Equal(t, []int{2}, got.Values())
			})
		}
	}
}

func TestAnErrorComesAfterEveryResultBeforeIt(t *testing.T) {
	failAt := func(_ context.Context, e tick) (int, error) {
		if e.Value == 1000 {
			return 0, errBoom
		}
		return e.Value, nil
	}
	bubble(t, "that a sink takes", func(t *testing.T) {
		p := stage.NewPipeline()
		got := recordSlowly(chain(stage.Workers(counting(p, long), stage.Spec{}, 8, failAt), 3), time.Millisecond)
		assert.ErrorIs(t, p.Run(t.Context()), errBoom)
		assert.Equal(t, upTo[int](1000), got.values())
	})
	bubble(t, "but does not wait long for a stuck one", func(t *testing.T) {
		p := stage.NewPipeline()
		stuck(stage.Workers(counting(p, long), stage.Spec{}, 8, failAt).Buffered(long))
		assert.ErrorIs(t, p.Run(t.Context()), errBoom)
		assert.Less(t, time.Since(epoch), 2*time.Second)
	})
}

func TestASinkThatFinishesEarlyAwaitsItsEarlierCalls(t *testing.T) {
	for _, earlier := range []error{nil, errBoom} {
		synctest.Test(t, func(t *testing.T) {
			p := small()
			var written atomic.Bool
			stage.SinkWorkers(counting(p, long), stage.Spec{}, 4, func(ctx context.Context, e tick) error {
				switch e.Value {
				case 3:
					time.Sleep(time.Second)
					written.Store(ctx.Err() == nil)
					return earlier
				case 5:
					return stage.ErrStopped
				}
				return nil
			})
			assert.ErrorIs(t, p.Run(t.Context()), earlier)
			assert.True(t, written.Load())
		})
	}
}
