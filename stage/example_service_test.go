package stage_test

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// A service that, on SIGTERM, saves all that it has received before it exits.
func ExampleDrainOnCancel() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	readings := make(chan float64, 100)
	receive := func(ctx context.Context) error {
		for _, v := range []float64{20.5, 21, 21.5} {
			select {
			case readings <- v:
			case <-ctx.Done():
			}
		}
		stop() // stands for the signal
		return nil
	}
	save := func(_ context.Context, rows []event.Event[float64]) error {
		fmt.Println("saved", len(rows), "readings")
		return nil
	}

	p := stage.NewPipeline(stage.DrainOnCancel(10 * time.Second))
	sink.Batches(source.Values(p, readings, nil, source.OnArrival()), 500, time.Minute, save)

	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error { return receive(ctx) })
	g.Go(func() error { return p.Run(ctx) })
	err := g.Wait()

	fmt.Println("error:", err)
	// Output:
	// saved 3 readings
	// error: <nil>
}

func ExamplePipeline_Drain() {
	p := stage.NewPipeline()
	trades := source.Push(p, func(_ context.Context, emit func(event.Index, float64) error) error {
		for at := event.Index(0); ; at++ {
			if at == 13 {
				p.Drain() // usually from another goroutine
			}
			if err := emit(at, 1); err != nil {
				return err
			}
		}
	})
	show(p, operators.Resample(trades, operators.Every(5), window.ExpandingSum()))
	// Output: [5 10 15] [5 5 3]
}
