package main

import (
	"context"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// The gauge "small" builds and runs a short pipeline many times, as a server would for each request.
// Its five stages are a source, a map, a filter, a map and a sink.
const (
	smallID    = "small"
	smallItems = 100
	smallRuns  = 2000
)

func triple(x int64) int64    { return 3 * x }
func notFifth(x int64) bool   { return x%5 != 0 }
func increment(x int64) int64 { return x + 1 }

func smallBraid(items []int64, d *digest) error {
	p := stage.NewPipeline()
	kept := operators.Keep(operators.Map(source.Slice(p, items), triple), notFifth)
	sink.Func(operators.Map(kept, increment), func(e event.Event[int64]) error {
		d.add(at(e.Value))
		return nil
	})
	return p.Run(context.Background())
}

// smallChannels has a goroutine for each stage, with the caller as the sink. It is the usual
// pipeline of Go: its channels have no buffer, and it cannot be cancelled.
func smallChannels(items []int64, d *digest) error {
	all, tripled, kept, results := make(chan int64), make(chan int64), make(chan int64), make(chan int64)
	go func() {
		defer close(all)
		for _, x := range items {
			all <- x
		}
	}()
	go func() {
		defer close(tripled)
		for x := range all {
			tripled <- triple(x)
		}
	}()
	go func() {
		defer close(kept)
		for x := range tripled {
			if notFifth(x) {
				kept <- x
			}
		}
	}()
	go func() {
		defer close(results)
		for x := range kept {
			results <- increment(x)
		}
	}()
	for x := range results {
		d.add(at(x))
	}
	return nil
}

func smallSides(prof *profiler, runs int) []side {
	items := make([]int64, smallItems)
	for i := range items {
		items[i] = int64(i)
	}
	repeated := func(pipeline func([]int64, *digest) error) func() (digest, error) {
		return func() (d digest, err error) {
			for i := 0; i < runs && err == nil; i++ {
				err = pipeline(items, &d)
			}
			return d, err
		}
	}
	return goSides(prof, repeated(smallBraid), repeated(smallChannels))
}
