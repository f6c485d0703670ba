package operators_test

import (
	"context"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

const (
	devices      = 1000
	deviceMinute = 60 * devices // each device reads once a second, and a tick passes with each reading
)

type deviceUpload = event.Keyed[string, event.Event[float64]]

// deviceUploads has a share of its events up to five minutes late.
func deviceUploads(n int, late float64) (all []deviceUpload, index []event.Index) {
	r, names := seeded(1), make([]string, devices)
	for i := range names {
		names[i] = "device-" + strconv.Itoa(i)
	}
	for i := range n {
		at := event.Index(i)
		if r.Float64() < late {
			at -= event.Index(r.IntN(5 * deviceMinute))
		}
		all, index = append(all, deviceUpload{Key: names[r.IntN(devices)], Value: event.Event[float64]{Index: at, Value: r.Float64()}}), append(index, event.Index(i))
	}
	return all, index
}

// bestOf runs some pipelines in turn, and returns the best time of each.
func bestOf(b *testing.B, wires ...func(pipeline)) []float64 {
	best := make([]float64, len(wires))
	for b.Loop() {
		for i, wire := range wires {
			runtime.GC()
			p, began := stage.NewPipeline(), time.Now()
			wire(p)
			require.NoError(b, p.Run(b.Context()))
			if took := float64(time.Since(began)); best[i] == 0 || took < best[i] {
				best[i] = took
			}
		}
	}
	return best
}

func reviseMeans(p pipeline, all []deviceUpload, index []event.Index, buckets operators.Buckets) stage.Stream[event.Keyed[string, operators.Revision[float64]]] {
	bars, _ := operators.ReviseByKey(source.Indexed(p, all, index), buckets, window.ExpandingMean(), 5*deviceMinute)
	return bars
}

func BenchmarkReviseInOrder(b *testing.B) {
	all, index := deviceUploads(2_000_000, 0)
	plain := make([]event.Keyed[string, float64], len(all))
	for i, u := range all {
		plain[i] = event.Keyed[string, float64]{Key: u.Key, Value: u.Value.Value}
	}
	for name, buckets := range map[string]operators.Buckets{
		"Every": operators.Every(deviceMinute), "Short": operators.Every(5 * devices), "Sliding": operators.Sliding(10*deviceMinute, deviceMinute), "Sessions": operators.Sessions(4 * devices),
	} {
		b.Run(name, func(b *testing.B) {
			took := bestOf(b,
				func(p pipeline) { sink.Discard(reviseMeans(p, all, index, buckets)) },
				func(p pipeline) {
					sink.Discard(operators.ResampleByKey(source.Indexed(p, plain, index), buckets, window.ExpandingMean()))
				})
			b.ReportMetric(took[0]/float64(len(all)), "ns/event")
			b.ReportMetric(took[0]/took[1], "x-resample")
		})
	}
}

func BenchmarkReviseLate(b *testing.B) {
	const short, long = 1_000_000, 10_000_000
	all, index := deviceUploads(long, 0.1)
	liveHeap := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc)
	}
	// held is the memory of a run near its end.
	held := func(n int) (bytes float64) {
		p, before := stage.NewPipeline(), liveHeap()
		sink.Func(reviseMeans(p, all[:n], index[:n], operators.Every(deviceMinute)), func(e event.Event[event.Keyed[string, operators.Revision[float64]]]) error {
			if bytes == 0 && int(e.Index) > n-deviceMinute {
				bytes = liveHeap() - before
			}
			return nil
		})
		require.NoError(b, p.Run(b.Context()))
		return bytes
	}
	took := bestOf(b,
		func(p pipeline) {
			sink.Discard(reviseMeans(p, all[:short], index[:short], operators.Every(deviceMinute)))
		},
		func(p pipeline) { sink.Discard(reviseMeans(p, all, index, operators.Every(deviceMinute))) })
	b.ReportMetric(took[1]/long, "ns/event")
	b.ReportMetric(took[1]/long/(took[0]/short), "x-time-at-10x")
	b.ReportMetric(held(long)/held(short), "x-memory-at-10x")
}

// The hand-written form gives each key a goroutine, lets 16 call at once, and puts the results in order.
func BenchmarkMapContextByKey(b *testing.B) {
	const workers, call = 16, 5 * time.Millisecond
	r := seeded(1)
	all := keyedBy(3200, func(int) int { return r.IntN(1 + r.IntN(200)) })
	took := bestOf(b, func(p pipeline) {
		sink.Collect(operators.MapContextByKey(source.Slice(p, all), func(_ context.Context, _, n int) (int, error) {
			time.Sleep(call)
			return n, nil
		}, operators.Workers(workers)))
	}, func(pipeline) {
		queues, results, slots := map[int][]int{}, make([]int, len(all)), make(chan struct{}, workers)
		for i, e := range all {
			queues[e.Key] = append(queues[e.Key], i)
		}
		var keys sync.WaitGroup
		for _, queue := range queues {
			keys.Go(func() {
				for _, i := range queue {
					slots <- struct{}{}
					time.Sleep(call)
					results[i] = all[i].Value
					<-slots
				}
			})
		}
		keys.Wait()
	})
	b.ReportMetric(took[0]/took[1], "x-by-hand")
}
