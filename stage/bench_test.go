package stage_test

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func BenchmarkSplit(b *testing.B) {
	for _, streams := range []int{100, 3000, 10_000} {
		b.Run(fmt.Sprint(streams), func(b *testing.B) {
			for b.Loop() {
				p := stage.NewPipeline()
				tagged := operators.Map(counting(p, 200_000), func(i int) event.Tagged[int] { return event.Tagged[int]{Source: i % streams} })
				for _, s := range operators.Split(tagged, streams) {
					sink.Discard(s)
				}
				require.NoError(b, p.Run(b.Context()))
			}
		})
	}
}

// One of the sources speaks, and all are merged.
func BenchmarkOnArrival(b *testing.B) {
	const events = 200_000
	for _, sources := range []int{10, 1000} {
		b.Run(fmt.Sprint(sources), func(b *testing.B) {
			for b.Loop() {
				p := stage.NewPipeline()
				var feeds []ints
				for i := range sources {
					feeds = append(feeds, source.Push(p, func(ctx context.Context, emit emitf) (err error) {
						for i == 0 && err == nil {
							err = emit(0, 0)
						}
						<-ctx.Done()
						return err
					}, source.OnArrival()))
				}
				sink.Discard(operators.Take(operators.Merge(feeds...), events))
				require.NoError(b, p.Run(b.Context()))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/events, "ns/event")
		})
	}
}

// A drain in real time, with a step of 10 ms in a chain of five.
func BenchmarkDrain(b *testing.B) {
	for name, slow := range slowSteps {
		b.Run(name, func(b *testing.B) {
			var longest time.Duration
			for b.Loop() {
				p := stage.NewPipeline()
				s, _ := endless(p)
				sink.Discard(chain(slow(chain(s, 3), 10*time.Millisecond), 1))
				asked := make(chan time.Time, 1)
				time.AfterFunc(time.Second, func() { asked <- time.Now(); p.Drain() })
				require.NoError(b, p.Run(b.Context()))
				longest = max(longest, time.Since(<-asked))
			}
			b.ReportMetric(longest.Seconds(), "s/drain")
		})
	}
}

// peakHeap calls run, and returns the most MiB that the heap held meanwhile.
func peakHeap(run func()) float64 {
	runtime.GC()
	var peak uint64
	done := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for {
			var m runtime.MemStats
			runtime.ReadMemStats(&m)
			peak = max(peak, m.HeapInuse)
			select {
			case <-done:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	})
	run()
	close(done)
	watcher.Wait()
	return float64(peak) / (1 << 20)
}

func BenchmarkLargeValuesIntoASlowSink(b *testing.B) {
	for _, floats := range []int{5000, 16 << 10} {
		b.Run(fmt.Sprint(8*floats, "B"), func(b *testing.B) {
			for b.Loop() {
				p := stage.NewPipeline()
				rows := operators.Map(counting(p, 40_000), func(int) event.Row { return make(event.Row, floats) })
				sink.Func(rows, func(e event.Event[event.Row]) error {
					if e.Index%20 == 0 {
						time.Sleep(time.Millisecond)
					}
					return nil
				})
				b.ReportMetric(peakHeap(func() { require.NoError(b, p.Run(b.Context())) }), "MiB")
			}
		})
	}
}
