package main

import (
	"context"
	"errors"
	"strconv"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// overlapScaling keeps the step, so that both runs give as many bars.
func overlapScaling() (figures, error) {
	d := newData(6e6, "")
	over := func(steps int) runner {
		return keyedBars(operators.Sliding(steps*slideStep, slideStep), window.ExpandingMean(), float)(d)
	}
	ratio, err := slowdown(over(3), over(300))
	return figures{{ratio, "times", 1.5}}, err
}

// timeouts gives each key one timer, a span after its first event, and forgets the
// key when that fires.
func timeouts[K comparable](s stage.Stream[event.Keyed[K, float64]], span event.Index) stage.Stream[event.Keyed[K, int]] {
	return operators.ProcessByKey(s, operators.Handlers[K, int, float64, int]{
		OnEvent: func(k *operators.Key[K, int, int], e event.Event[float64]) error {
			if k.State == 0 {
				k.SetTimer(e.Index + span)
			}
			k.State++
			return nil
		},
		OnTimer: func(k *operators.Key[K, int, int], _ event.Index) error {
			k.Emit(k.State)
			k.Forget()
			return nil
		},
	})
}

func millionTimers() (figures, error) {
	const keys = 1_000_000
	peak, err := peakMiB(func() error {
		p := stage.NewPipeline()
		in := looped(p, newFeed(1, 4000), 10*keys, func(row int, x float64) reading {
			return reading{Key: "sensor-" + strconv.Itoa(row%keys), Value: x}
		})
		sink.Discard(timeouts(in, afterTheJob))
		return p.Run(context.Background())
	})
	return figures{{peak, "MiB", 400}}, err
}

// passingKeys runs the operators that hold keys for a while, on n events whose keys
// come and go for ever.
func passingKeys(n int) error {
	const span = 1_000_000 // about 2,000 events
	p, mean := stage.NewPipeline(), window.ExpandingMean()
	in := looped(p, newFeed(1, 4000), n, func(row int, x float64) event.Keyed[int, float64] {
		return event.Keyed[int, float64]{Key: row/10 + row%997, Value: x}
	})
	sink.Discard(timeouts(in, span))
	sink.Discard(operators.ResampleByKey(in, operators.Sliding(3*span, span), mean))
	sink.Discard(operators.ResampleByKey(in, operators.Sessions(span), mean))
	sink.Discard(operators.JoinWithin(in, in, 0, span))
	sink.Discard(operators.WindowJoinByKey(in, in, span, span, mean))
	return p.Run(context.Background())
}

func keyedLengthScaling() (figures, error) {
	const events = 400_000
	over := func(n int) runner { return func() (func() []float64, error) { return nil, passingKeys(n) } }
	ratio, err := slowdown(over(events), over(10*events))
	short, errShort := peakMiB(func() error { return passingKeys(events) })
	long, errLong := peakMiB(func() error { return passingKeys(10 * events) })
	return figures{
		{ratio / 10, "times", 1.3},
		{short, "MiB for 400,000 events", noLimit},
		{long, "MiB for 4 million", noLimit},
	}, errors.Join(err, errShort, errLong)
}
