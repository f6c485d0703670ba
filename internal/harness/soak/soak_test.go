package main

import (
	"context"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAShortSoak(t *testing.T) {
	var report strings.Builder
	require.NoError(t, soak(&report, 0, 1))
	require.Contains(t, report.String(), "GOMAXPROCS=32: 2 graphs from seed 9")
}

func TestALeakIsNoticed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := make(chan struct{})
		defer close(stuck)
		go func() { <-stuck }()
		require.ErrorContains(t, settle(1), "TestALeakIsNoticed.func")
	})
}

func TestTenThousandInputs(t *testing.T) {
	const inputs, rows = 10_000, 100
	p := stage.NewPipeline(stage.BatchSize(16), stage.Capacity(16))
	index := make([]event.Index, rows)
	for row := range index {
		index[row] = event.Index(row)
	}
	var streams []stage.Stream[float64]
	for i := range inputs {
		values := make([]float64, rows)
		for row := range values {
			values[row] = float64(row*inputs + i)
		}
		streams = append(streams, source.Indexed(p, values, index))
	}
	var merged, combined, wrong atomic.Int64
	expect := func(counter *atomic.Int64, x float64) {
		if x != float64(counter.Add(1)-1) {
			wrong.Add(1)
		}
	}
	sink.Func(operators.Merge(streams...), func(e event.Event[event.Tagged[float64]]) error {
		expect(&merged, e.Value.Value)
		return nil
	})
	sink.Func(operators.CombineLatest(streams), func(e event.Event[event.Row]) error {
		for _, x := range e.Value {
			expect(&combined, x)
		}
		return nil
	})
	require.NoError(t, p.Run(t.Context()))
	require.Equal(t, []int64{inputs * rows, inputs * rows, 0}, []int64{merged.Load(), combined.Load(), wrong.Load()})
}

func TestAChainOfAThousandStages(t *testing.T) {
	p := stage.NewPipeline()
	s := source.Slice(p, make([]float64, 20_000))
	for range 1000 {
		s = operators.Add(s, 1)
	}
	got := sink.Collect(s)
	require.NoError(t, p.Run(t.Context()))
	require.Len(t, got.Values(), 20_000)
	for _, x := range got.Values() {
		require.Equal(t, 1000.0, x)
	}
}

func TestAQuietWeekLeavesMemoryFlat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline(stage.Heartbeat(5 * time.Second))
		once := func(ctx context.Context, emit func(event.Index, float64) error) error {
			err := emit(event.Index(time.Now().UnixNano()), 1)
			<-ctx.Done()
			return err
		}
		a := source.Push(p, once, source.OnArrival())
		b := source.Push(p, once, source.Times(), source.IdleTimeout(time.Minute))
		spread := operators.Map(operators.CombineLatest2(a, operators.Delay(b, time.Hour)), func(v event.Pair[float64, float64]) float64 { return v.A - v.B })
		closes := operators.Resample(spread, operators.Every(time.Minute), window.Last[float64](), operators.FillCarry())
		var bars atomic.Int64
		sink.Func(operators.Apply(closes, window.RollingStd(time.Hour)), func(event.Event[float64]) error {
			bars.Add(1)
			return nil
		})
		done := make(chan error)
		go func() { done <- p.Run(t.Context()) }()

		heapAfter := func(d time.Duration) int64 {
			time.Sleep(d)
			synctest.Wait()
			runtime.GC()
			runtime.GC() // the second empties the pools
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			return int64(memory.HeapAlloc)
		}
		day, week := heapAfter(24*time.Hour), heapAfter(6*24*time.Hour)
		require.EqualValues(t, 7*24*60-60, bars.Load())
		p.Drain()
		require.NoError(t, <-done)
		t.Logf("live heap: %d KiB after a day, %d KiB after a week", day>>10, week>>10)
		require.Less(t, week-day, int64(64<<10), "one byte for each heartbeat would be more")
	})
}
