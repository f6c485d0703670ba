package operators_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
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
)

var errRefused = errors.New("refused")

// requests returns 0 to n-1, each at ten times its value.
func requests(p *stage.Pipeline, n int) (stage.Stream[int], []int, []event.Index) {
	values, index := make([]int, n), make([]event.Index, n)
	for i := range n {
		values[i], index[i] = i, event.Index(10*i)
	}
	return source.Indexed(p, values, index), values, index
}

// dawdle takes up to 10 ms, the same for the same value.
func dawdle(v int) { time.Sleep(time.Duration(rand.New(rand.NewPCG(1, uint64(v))).IntN(1e7))) }

func TestFlatMapKeepsOrderAndIndex(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		s, values, index := requests(p, 500)
		got := sink.Collect(operators.FlatMap(s, func(_ context.Context, v int, emit func(int) error) (err error) {
			dawdle(v)
			for i := 0; i < v%7*100 && err == nil; i++ {
				err = emit(i)
			}
			return err
		}, operators.Workers(8)))
		require.NoError(t, p.Run(t.Context()))
		var want event.Batch[int]
		for _, v := range values {
			for i := range v % 7 * 100 {
				want.Index, want.Values = append(want.Index, index[v]), append(want.Values, i)
			}
		}
		assert.True(t, slices.Equal(want.Index, got.Index()) && slices.Equal(want.Values, got.Values()))
	})
}

func TestTakeEndsEndlessPagesAfterAFew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		s, _, _ := requests(p, 100)
		var pages atomic.Int64
		var kept atomic.Pointer[func(int) error]
		got := sink.Collect(operators.Take(operators.FlatMap(s, func(_ context.Context, v int, emit func(int) error) (err error) {
			kept.Store(&emit)
			for err == nil {
				pages.Add(1)
				err = emit(v)
			}
			return err
		}, operators.Workers(2)), 1))
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, []int{0}, got.Values())
		assert.Less(t, pages.Load(), int64(20))
		assert.ErrorContains(t, (*kept.Load())(0), "after its function had returned")
	})
}

func TestMapBatchesCallsWithFullBatchesAndKeepsIndexes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		s, values, index := requests(p, 10_050)
		var calls atomic.Int64
		looked := operators.MapBatches(s, 100, time.Second, func(_ context.Context, ids []int) ([]int, error) {
			calls.Add(1)
			dawdle(ids[0])
			return ids, nil
		}, operators.Workers(3))
		got := sink.Collect(looked)
		sink.Discard(operators.Zip(s, looked)) // a second path must not cut the batches short
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, values, got.Values())
		assert.Equal(t, index, got.Index())
		assert.EqualValues(t, 101, calls.Load())
	})
}

func TestMapBatchesGoesShortOnceTheFirstHasWaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, began := stage.NewPipeline(), time.Now()
		s := source.Push(p, func(_ context.Context, emit func(event.Index, int) error) (err error) {
			for i := 0; i < 5 && err == nil; i++ {
				err = emit(0, i)
				time.Sleep(20 * time.Millisecond)
			}
			return err
		})
		var calls []string
		sink.Discard(operators.MapBatches(s, 100, 50*time.Millisecond, func(_ context.Context, ids []int) ([]int, error) {
			calls = append(calls, fmt.Sprint(time.Since(began), ids))
			return ids, nil
		}))
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, []string{"50ms [0 1 2]", "100ms [3 4]"}, calls)
	})
}

func TestTryMapSetsFailuresAside(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		s, _, _ := requests(p, 3000)
		ok, failed := operators.TryMap(s, func(_ context.Context, v int) (int, error) {
			dawdle(v)
			return -v, []error{nil, errRefused, context.DeadlineExceeded}[v%3]
		}, operators.Workers(8))
		results, failures := sink.Collect(ok), sink.Collect(failed)
		require.NoError(t, p.Run(t.Context()))
		assert.Len(t, results.Values(), 1000)
		assert.Len(t, failures.Values(), 2000)
		assert.Equal(t, []int{0, -3}, results.Values()[:2])
		assert.Equal(t, []operators.Failure[int]{{Value: 1, Err: errRefused}, {Value: 2, Err: context.DeadlineExceeded}}, failures.Values()[:2])
		assert.Equal(t, []event.Index{10, 20, 40}, failures.Index()[:3])
	})
}

func TestTryMapEndsOnCancellationAndPanic(t *testing.T) {
	for want, f := range map[string]func(context.Context, int) (int, error){
		"deadline exceeded":   func(ctx context.Context, _ int) (int, error) { <-ctx.Done(); return 0, ctx.Err() },
		"TryMap: panic: oops": func(context.Context, int) (int, error) { panic("oops") },
	} {
		synctest.Test(t, func(t *testing.T) {
			p := stage.NewPipeline()
			s, _, _ := requests(p, 3000)
			_, failed := operators.TryMap(s, f)
			failures := sink.Collect(failed)
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			assert.ErrorContains(t, p.Run(ctx), want)
			assert.Empty(t, failures.Values())
		})
	}
}

func TestUnorderedLetsOthersPassASlowCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		_, values, _ := requests(p, 3000)
		got := sink.Collect(operators.MapContext(source.Slice(p, values), func(_ context.Context, v int) (int, error) {
			if v == 0 {
				time.Sleep(time.Hour)
			}
			dawdle(v)
			return v, nil
		}, operators.Workers(4), operators.Unordered()))
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, values, slices.Sorted(slices.Values(got.Values())))
		assert.Equal(t, 0, got.Values()[2999])
		assert.EqualValues(t, 2999, got.Index()[2999])
	})
}

func TestEachRunsItsCallsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, began := stage.NewPipeline(), time.Now()
		s, _, _ := requests(p, 4000)
		var sum atomic.Int64
		sink.Each(s, 8, func(_ context.Context, e event.Event[int]) error {
			time.Sleep(time.Second)
			sum.Add(int64(e.Value))
			return nil
		})
		require.NoError(t, p.Run(t.Context()))
		assert.EqualValues(t, 3999*4000/2, sum.Load())
		assert.Equal(t, 500*time.Second, time.Since(began))
	})
}

func TestCallsRefuseBadInput(t *testing.T) {
	type ints = stage.Stream[int]
	echo := func(_ context.Context, v int) (int, error) { return v, nil }
	short := func(_ context.Context, v []int) ([]int, error) { return v[1:], nil }
	failing := func(err error) func(context.Context, event.Event[int]) error {
		return func(context.Context, event.Event[int]) error { return err }
	}
	for want, wire := range map[string]func(s ints){
		"MapBatches(10, 0s): in the batch from index 0: the function returned 9 results for 10 values": func(s ints) {
			sink.Discard(operators.MapBatches(s, 10, 0, short))
		},
		"MapBatches(0, 0s): the size must be at least 1":          func(s ints) { operators.MapBatches(s, 0, 0, short) },
		"MapBatches(1, -1s): the maximum wait cannot be negative": func(s ints) { operators.MapBatches(s, 1, -time.Second, short) },
		"TryMap: Workers(0): must be at least 1":                  func(s ints) { operators.TryMap(s, echo, operators.Workers(0)) },
		"FlatMap: its function is nil":                            func(s ints) { operators.FlatMap[int, int](s, nil) },
		"MapContext(Unordered): unordered results would put an index of ticks out of order": func(s ints) {
			operators.MapContext(s, echo, operators.Unordered())
		},
		"Each(0): 0 workers: there must be at least 1": func(s ints) { sink.Each(s, 0, failing(nil)) },
		"Each(1): at index 0: refused":                 func(s ints) { sink.Each(s, 1, failing(errRefused)) },
	} {
		p := stage.NewPipeline()
		s, _, _ := requests(p, 100_000)
		wire(s)
		assert.ErrorContains(t, p.Run(t.Context()), want)
	}

	p := stage.NewPipeline()
	s, _, _ := requests(p, 100_000)
	sink.Each(s, 3, failing(stage.ErrStopped))
	assert.NoError(t, p.Run(t.Context()))
}
