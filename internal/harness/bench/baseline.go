package main

import (
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// unbatched is a source, one operator and a sink as they are usually written in
// Go: an event for each send, on buffered channels, watching a context. It
// returns the last result.
func unbatched[A, B any](index []event.Index, values []A, step func(event.Index, A) B) (last B) {
	const buffer = 1024
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	in, out := make(chan event.Event[A], buffer), make(chan event.Event[B], buffer)
	go func() {
		defer close(in)
		for i, v := range values {
			select {
			case in <- event.Event[A]{Index: index[i], Value: v}:
			case <-ctx.Done():
				return
			}
		}
	}()
	go func() {
		defer close(out)
		for e := range in {
			select {
			case out <- event.Event[B]{Index: e.Index, Value: step(e.Index, e.Value)}:
			case <-ctx.Done():
				return
			}
		}
	}()
	for e := range out {
		last = e.Value
	}
	return last
}

// keepLast is a sink that discards all but the last value, so that there is an
// answer to compare.
func keepLast[T any](s stage.Stream[T]) *T {
	last := new(T)
	stage.Sink(s, stage.Spec{Name: "KeepLast"}, func(_ context.Context, in *stage.Reader[T]) error {
		for {
			b, err := in.Next()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if b.Len() > 0 {
				*last = b.Values[b.Len()-1]
			}
		}
	})
	return last
}

func batchedMean(d *data) runner {
	return func() (func() []float64, error) {
		p := stage.NewPipeline()
		last := keepLast(operators.Apply(d.one.source(p), window.RollingMean(windowSize)))
		return func() []float64 { return float(*last) }, p.Run(context.Background())
	}
}

func unbatchedMean(d *data) runner {
	return func() (func() []float64, error) {
		state, err := window.RollingMean(windowSize).New()
		if err != nil {
			return nil, err
		}
		last := unbatched(d.one.index, d.one.values, state.Step)
		return func() []float64 { return float(last) }, nil
	}
}

type reading = event.Keyed[string, float64]

// readings gives each value one of n keys, in a scattered order.
func readings(values []float64, n int) []reading {
	keys, all := make([]string, n), make([]reading, len(values))
	for i := range keys {
		keys[i] = "sensor-" + strconv.Itoa(i)
	}
	for i, x := range values {
		all[i] = reading{Key: keys[uint64(i)*2654435761%uint64(n)], Value: x}
	}
	return all
}

func batchedKeyedMean(d *data) runner {
	in := readings(d.one.values, 1000)
	return func() (func() []float64, error) {
		p := stage.NewPipeline()
		last := keepLast(operators.ApplyByKey(source.Indexed(p, in, d.one.index), window.RollingMean(20)))
		return func() []float64 { return float(last.Value) }, p.Run(context.Background())
	}
}

func unbatchedKeyedMean(d *data) runner {
	in, mean := readings(d.one.values, 1000), window.RollingMean(20)
	return func() (func() []float64, error) {
		states := map[string]window.State[float64, float64]{}
		last := unbatched(d.one.index, in, func(at event.Index, v reading) reading {
			state := states[v.Key]
			if state == nil {
				state, _ = mean.New() // checked below
				states[v.Key] = state
			}
			return reading{Key: v.Key, Value: state.Step(at, v.Value)}
		})
		return func() []float64 { return float(last.Value) }, mean.Check(event.Ticks)
	}
}
