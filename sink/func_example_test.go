package sink_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func threePrices(p *stage.Pipeline) stage.Stream[float64] {
	return source.Indexed(p, []float64{10, 11, 12}, []event.Index{1, 3, 5})
}

func ExampleCollect() {
	p := stage.NewPipeline()
	got := sink.Collect(threePrices(p))
	err := p.Run(context.Background())
	fmt.Println(got.Index(), got.Values(), err)
	// Output: [1 3 5] [10 11 12] <nil>
}

func ExampleFunc() {
	p := stage.NewPipeline()
	sink.Func(threePrices(p).ReadBy("limit"), func(e event.Event[float64]) error {
		if e.Value > 11 {
			return errors.New("too dear")
		}
		fmt.Println("buy at", e.Value)
		return nil
	})
	fmt.Println(p.Run(context.Background()))
	// Output:
	// buy at 10
	// buy at 11
	// Func "limit": at index 5: too dear
}

func ExampleDiscard() {
	p := stage.NewPipeline()
	prices := threePrices(p)
	sink.Discard(prices)
	err := p.Run(context.Background())
	fmt.Println(prices.Stats().Out, err)
	// Output: 3 <nil>
}

func ExampleBatches() {
	p := stage.NewPipeline()
	sink.Batches(threePrices(p), 2, time.Minute, func(_ context.Context, rows []event.Event[float64]) error {
		fmt.Println("insert", rows)
		return nil
	})
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// insert [{1 10} {3 11}]
	// insert [{5 12}]
}
