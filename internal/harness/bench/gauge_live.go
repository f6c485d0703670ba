package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// trips sends one event at a time, with a pause in which every goroutine parks,
// and returns the delays in order of size.
func trips(in chan<- time.Time, out <-chan time.Duration) (delays []time.Duration) {
	for range 5000 {
		time.Sleep(200 * time.Microsecond)
		in <- time.Now()
		delays = append(delays, <-out)
	}
	close(in)
	slices.Sort(delays)
	return delays
}

func bareHops() []time.Duration {
	first, out := make(chan time.Time, 1), make(chan time.Duration, 1)
	from := first
	for range 4 {
		in, next := from, make(chan time.Time, 1)
		go func() {
			defer close(next)
			for t := range in {
				next <- t
			}
		}()
		from = next
	}
	go func() {
		for t := range from {
			out <- time.Since(t)
		}
	}()
	return trips(first, out)
}

func liveDelay() (figures, error) {
	in, silent, out := make(chan time.Time, 1), make(chan float64), make(chan time.Duration, 1)
	p, start := stage.NewPipeline(), time.Now()
	s := operators.Map(source.Values(p, in, nil, source.OnArrival()), func(t time.Time) float64 { return float64(t.Sub(start)) })
	for range 4 {
		s = operators.Apply(s, window.RollingMax(3)) // of a rising series, so it is the same
	}
	both := operators.CombineLatest2(s, source.Values(p, silent, nil, source.OnArrival()), operators.OnAny())
	sink.Func(both, func(e event.Event[pair]) error {
		out <- time.Since(start) - time.Duration(e.Value.A)
		return nil
	})
	done := make(chan error)
	go func() { done <- p.Run(context.Background()) }()
	ours, bare := trips(in, out), bareHops()
	close(silent)
	micros := func(sorted []time.Duration, percentile int) float64 {
		return float64(sorted[len(sorted)*percentile/100]) / 1e3
	}
	return figures{
		{micros(ours, 50), "µs median", noLimit},
		{micros(ours, 99), "µs p99", noLimit},
		{micros(bare, 50), "µs median for five bare hops", noLimit},
		{micros(ours, 50) / micros(bare, 50), "times that", 10},
	}, <-done
}

func idleCost() (figures, error) {
	const period = 5 * time.Second
	p := stage.NewPipeline(stage.DrainOnCancel(time.Second))
	a := source.Values(p, make(chan float64), nil, source.OnArrival())
	b := source.Values(p, make(chan float64), nil, source.OnArrival())
	corr := operators.Apply(operators.CombineLatest2(a, b), window.RollingCorr(windowSize))
	sink.Discard(operators.Resample(corr, operators.Every(time.Second), window.OHLC()))
	ctx, cancel := context.WithTimeout(context.Background(), period)
	defer cancel()
	before, errBefore := cpuTime()
	err := p.Run(ctx)
	after, errAfter := cpuTime()
	return figures{{100 * float64(after-before) / float64(period), "% of a core", 1}}, errors.Join(errBefore, err, errAfter)
}
