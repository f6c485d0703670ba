package main

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// slowdown returns the best time of b over that of a, run in turn.
func slowdown(a, b runner) (float64, error) {
	best, err := race(5, &goSide{runner: a}, &goSide{runner: b})
	if err != nil {
		return 0, err
	}
	return float64(best[1]) / float64(best[0]), nil
}

func lengthScaling() (figures, error) {
	over := func(n int) runner { return func() (func() []float64, error) { return nil, streamed(n) } }
	ratio, err := slowdown(over(4e6), over(40e6))
	return figures{{ratio / 10, "times, from 4 to 40 million", 1.3}}, err
}

func windowScaling() (all figures, err error) {
	d := newData(4e6, "")
	pairs := func(d *data) []pair { return d.pairs }
	for _, f := range []struct {
		unit  string
		limit float64
		job   func(size int) func(*data) runner
	}{
		{"for Mean", 3, func(n int) func(*data) runner { return into(window.RollingMean(n), walk, nil) }},
		{"for Std", 3, func(n int) func(*data) runner { return into(window.RollingStd(n), walk, nil) }},
		{"for Corr", 3, func(n int) func(*data) runner { return into(window.RollingCorr(n), pairs, nil) }},
		{"for MinMax", 3, func(n int) func(*data) runner { return into(window.RollingMinMax(n), walk, nil) }},
		{"for Median", noLimit, func(n int) func(*data) runner { return into(window.RollingMedian(n), walk, nil) }},
	} {
		ratio, err := slowdown(f.job(100)(d), f.job(100_000)(d))
		if err != nil {
			return nil, err
		}
		all = append(all, figure{ratio, f.unit, f.limit})
	}
	return all, nil
}

// counterCost sets what the counters do for the main job against that job. They
// cannot be switched off, and their cost is far below the noise between two runs.
// So it counts the batches that cross an edge, and times the clock readings and
// atomic writes of each as if both its writer and its reader had to wait.
func counterCost() (figures, error) {
	d := newData(4e6, "")
	best, err := race(5, &goSide{runner: collected(mainJob, float)(d)})
	if err != nil {
		return nil, err
	}
	var hops atomic.Int64
	p := stage.NewPipeline()
	a, b := countBatches(d.two[0].source(p), &hops), countBatches(d.two[1].source(p), &hops)
	both := countBatches(operators.CombineLatest2(a, b), &hops)
	keepLast(countBatches(operators.Apply(both, window.RollingCorr(windowSize)), &hops))
	if err := p.Run(context.Background()); err != nil {
		return nil, err
	}

	const clockReadings, atomicWrites = 4, 6
	var gauge atomic.Int64
	start := time.Now()
	for range hops.Load() {
		for range clockReadings {
			gauge.Store(int64(time.Since(start)))
		}
		for range atomicWrites {
			gauge.Add(1)
		}
	}
	return figures{{100 * float64(time.Since(start)) / float64(best[0]), "% at most", 2}}, nil
}

func countBatches[T any](s stage.Stream[T], n *atomic.Int64) stage.Stream[T] {
	return stage.Map(s, stage.Spec{Name: "CountBatches"}, func(_ context.Context, in event.Batch[T], out []T) error {
		n.Add(1)
		copy(out, in.Values)
		return nil
	})
}
