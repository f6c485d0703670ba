package source_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleSeq() {
	p := stage.NewPipeline()
	show(p, source.Seq(p, slices.Values([]event.Event[string]{{Index: 1, Value: "buy"}, {Index: 4, Value: "sell"}})))
	// Output:
	// 1 buy
	// 4 sell
}

func ExamplePush() {
	p := stage.NewPipeline()
	counter := source.Push(p, func(_ context.Context, emit func(event.Index, int) error) error {
		for i := 0; ; i++ {
			if err := emit(event.Index(i), 100+i); err != nil {
				return err // here, because Take has had enough
			}
		}
	})
	show(p, operators.Take(counter, 2))
	// Output:
	// 0 100
	// 1 101
}

func ExampleChan() {
	ch := make(chan event.Event[float64], 2)
	ch <- event.Event[float64]{Index: 5, Value: 10}
	ch <- event.Event[float64]{Index: 8, Value: 11}
	close(ch)

	p := stage.NewPipeline()
	show(p, source.Chan(p, ch))
	// Output:
	// 5 10
	// 8 11
}

func ExampleValues() {
	type reading struct {
		Millis  int64
		Celsius float64
	}
	ch := make(chan reading, 1)
	ch <- reading{1710408600_250, 21.5}
	close(ch)

	p := stage.NewPipeline()
	show(p, source.Values(p, ch, func(r reading) event.Index { return event.Index(r.Millis * 1e6) }, source.Times()))
	// Output: 2024-03-14T09:30:00.25Z {1710408600250 21.5}
}

func ExampleTicker() {
	p := stage.NewPipeline()
	ticks := sink.Collect(operators.Take(source.Ticker(p, 5*time.Millisecond), 3))
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	at := ticks.Values()
	fmt.Println(at[1].Sub(at[0]), at[2].Sub(at[1]))
	// Output: 5ms 5ms
}
