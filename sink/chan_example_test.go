package sink_test

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

func ExampleChan() {
	p := stage.NewPipeline()
	events := sink.Chan(threePrices(p))
	var run errgroup.Group
	run.Go(func() error { return p.Run(context.Background()) })
	for e := range events {
		fmt.Println(e.Index, e.Value)
	}
	fmt.Println("complete:", run.Wait() == nil)
	// Output:
	// 1 10
	// 3 11
	// 5 12
	// complete: true
}

func ExampleValues() {
	p := stage.NewPipeline()
	values := sink.Values(threePrices(p))
	var run errgroup.Group
	run.Go(func() error { return p.Run(context.Background()) })
	sum := 0.0
	for v := range values {
		sum += v
	}
	fmt.Println(sum, run.Wait())
	// Output: 33 <nil>
}

func ExampleSeq() {
	p := stage.NewPipeline()
	events := sink.Seq(threePrices(p))
	var run errgroup.Group
	run.Go(func() error { return p.Run(context.Background()) })
	for e, err := range events {
		if err != nil || e.Value > 11 {
			break // stops the source, with no error from Run
		}
		fmt.Println(e.Index, e.Value)
	}
	fmt.Println(run.Wait())
	// Output:
	// 1 10
	// 3 11
	// <nil>
}
