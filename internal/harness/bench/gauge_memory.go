package main

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"sync"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// looped emits a short feed over and over, at ever later indexes, up to n events.
func looped[T any](p *stage.Pipeline, f feed, n int, value func(row int, x float64) T) stage.Stream[T] {
	config := stage.SourceConfig{Name: "Looped", Kind: event.Ticks, Stored: true}
	return stage.Source(p, config, func(_ context.Context, e *stage.Emitter[T]) (err error) {
		index, values := make([]event.Index, len(f.index)), make([]T, len(f.index))
		var base event.Index
		for done := 0; done < n && err == nil; done += len(index) {
			for i, at := range f.index {
				index[i], values[i] = base+at, value(done+i, f.values[i])
			}
			base = index[len(index)-1]
			err = e.EmitBatch(index, values)
		}
		return err
	})
}

func unchanged(_ int, x float64) float64 { return x }

// streamed runs the main job on n events that are never all in memory.
func streamed(n int) error {
	p := stage.NewPipeline()
	a, b := looped(p, newFeed(1, 4000), n/2, unchanged), looped(p, newFeed(2, 4000), n/2, unchanged)
	sink.Discard(operators.Apply(operators.CombineLatest2(a, b), window.RollingCorr(windowSize)))
	return p.Run(context.Background())
}

// peakMiB returns the most memory that the process held from the system while f
// ran, sampled every millisecond.
func peakMiB(f func() error) (peak float64, err error) {
	runtime.GC() // the pools of an earlier run last for two collections
	debug.FreeOSMemory()
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	ctx, stop := context.WithCancel(context.Background())
	var sampler sync.WaitGroup
	sampler.Go(func() {
		for last := false; !last; time.Sleep(time.Millisecond) {
			last = ctx.Err() != nil
			metrics.Read(samples)
			peak = max(peak, float64(samples[0].Value.Uint64()-samples[1].Value.Uint64())/(1<<20))
		}
	})
	err = f()
	stop()
	sampler.Wait()
	return peak, err
}

func streamingMemory() (figures, error) {
	short, errShort := peakMiB(func() error { return streamed(10e6) })
	long, errLong := peakMiB(func() error { return streamed(100e6) })
	return figures{
		{short, "MiB for 10 million events", 64},
		{long, "MiB for 100 million", min(1.2*short, 64)},
	}, errors.Join(errShort, errLong)
}

func allocations() (figures, error) {
	const n = 40e6
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := streamed(n)
	runtime.ReadMemStats(&after)
	return figures{{float64(after.Mallocs-before.Mallocs) / n * 1000, "per 1,000 events, wiring included", 1}}, err
}

func largeGraphs() (all figures, err error) {
	inputs := func(p *stage.Pipeline, events int) (streams []stage.Stream[float64]) {
		for i := range uint64(10_000) {
			streams = append(streams, looped(p, newFeed(i, 10), events, unchanged))
		}
		return streams
	}
	for _, g := range []struct {
		unit string
		wire func(*stage.Pipeline)
	}{
		{"MiB for Merge of 10,000 inputs", func(p *stage.Pipeline) { sink.Discard(operators.Merge(inputs(p, 1000)...)) }},
		{"MiB for CombineLatest of 10,000", func(p *stage.Pipeline) { sink.Discard(operators.CombineLatest(inputs(p, 300))) }},
		{"MiB for a chain of 1,000 stages", func(p *stage.Pipeline) {
			s := looped(p, newFeed(1, 4000), 1e6, unchanged)
			for range 1000 {
				s = operators.Add(s, 1)
			}
			sink.Discard(s)
		}},
	} {
		peak, err := peakMiB(func() error {
			p := stage.NewPipeline()
			g.wire(p)
			return p.Run(context.Background())
		})
		if err != nil {
			return nil, err
		}
		all = append(all, figure{peak, g.unit, noLimit})
	}
	return all, nil
}

func millionKeys() (figures, error) {
	const keys = 1_000_000
	peak, err := peakMiB(func() error {
		p := stage.NewPipeline()
		in := looped(p, newFeed(1, 4000), 25*keys, func(row int, x float64) reading {
			return reading{Key: "sensor-" + strconv.Itoa(row%keys), Value: x}
		})
		sink.Discard(operators.ApplyByKey(in, window.RollingMean(20)))
		return p.Run(context.Background())
	})
	return figures{{peak, "MiB", 450}}, err
}
