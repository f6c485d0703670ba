package source_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// sensor returns a channel that holds readings 0, 1, 2 and so on, stamped at the
// given seconds past 09:30.
func sensor(seconds ...int64) chan event.Event[float64] {
	ch := make(chan event.Event[float64], len(seconds))
	for i, s := range seconds {
		ch <- event.Event[float64]{Index: event.Index((1710408600 + s) * 1e9), Value: float64(i)}
	}
	return ch
}

func ExampleLateness() {
	p, ch := stage.NewPipeline(), sensor(5, 4, 9, 1, 3600)
	close(ch)
	readings := source.Chan(p, ch, source.Times(),
		source.Lateness(2*time.Second),
		source.MaxJump(time.Minute),
		source.OnLate(func(e event.Event[float64]) { fmt.Println("set aside:", e.Value) }))
	show(p, readings)
	// Output:
	// set aside: 3
	// set aside: 4
	// 2024-03-14T09:30:04Z 1
	// 2024-03-14T09:30:05Z 0
	// 2024-03-14T09:30:09Z 2
}

func ExampleDropLate() {
	p := stage.NewPipeline()
	s := source.Indexed(p, []string{"a", "b", "c"}, []event.Index{2, 1, 3}, source.DropLate())
	show(p, s)
	fmt.Println(s.Stats().Late, "late")
	// Output:
	// 2 a
	// 3 c
	// 1 late
}

// The sensor falls silent after one reading, and its bar closes all the same.
func ExampleIdleTimeout() {
	p := stage.NewPipeline()
	s := source.Chan(p, sensor(0), source.Times(), source.IdleTimeout(10*time.Millisecond))
	show(p, operators.Take(operators.Resample(s, operators.Every(20*time.Millisecond), window.Count[float64]()), 1))
	// Output: 2024-03-14T09:30:00.02Z 1
}

// Neither feed ends, and neither keeps the other waiting.
func ExampleOnArrival() {
	p, btc, eth := stage.NewPipeline(), make(chan float64, 1), make(chan float64, 1)
	btc <- 73000
	eth <- 4000
	both := operators.CombineLatest2(
		source.Values(p, btc, nil, source.OnArrival()),
		source.Values(p, eth, nil, source.OnArrival()))

	first := sink.Collect(operators.Take(both, 1))
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(first.Kind(), first.Values())
	// Output: times [{73000 4000}]
}

// However slow the reader is, it ends with the latest value.
func ExampleDropOldest() {
	p := stage.NewPipeline()
	s := source.Push(p, func(_ context.Context, emit func(event.Index, int) error) (err error) {
		for i := 1; i <= 1000 && err == nil; i++ {
			err = emit(event.Index(i), i)
		}
		return err
	}, source.DropOldest(1))
	got := sink.Collect(s)
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	n := len(got.Values())
	fmt.Println("last:", got.Values()[n-1], "read or dropped:", int64(n)+s.Stats().Dropped)
	// Output: last: 1000 read or dropped: 1000
}
