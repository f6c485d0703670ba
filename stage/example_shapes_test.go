package stage_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func prices(p *stage.Pipeline) stage.Stream[float64] {
	return source.Indexed(p, []float64{10, 10, 11, 11, 9}, []event.Index{1, 2, 4, 7, 8})
}

// show runs p and prints the events of s.
func show[T any](p *stage.Pipeline, s stage.Stream[T]) {
	got := sink.Collect(s)
	if err := p.Run(context.Background()); err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(got.Index(), got.Values())
}

// Scale multiplies every value by a factor.
func Scale(s stage.Stream[float64], by float64) stage.Stream[float64] {
	spec := stage.Spec{Name: fmt.Sprintf("Scale(%v)", by)}
	if math.IsNaN(by) {
		spec.Err = errors.New("the factor must be a number")
	}
	return stage.Map(s, spec, func(_ context.Context, in event.Batch[float64], out []float64) error {
		for i, v := range in.Values {
			out[i] = v * by
		}
		return nil
	})
}

func ExampleMap() {
	for _, by := range []float64{2, math.NaN()} {
		p := stage.NewPipeline()
		show(p, Scale(prices(p), by))
	}
	// Output:
	// [1 2 4 7 8] [20 20 22 22 18]
	// Scale(NaN): the factor must be a number
}

func ExampleWorkers() {
	p := stage.NewPipeline()
	show(p, stage.Workers(prices(p), stage.Spec{Name: "Quote"}, 4, func(_ context.Context, e event.Event[float64]) (string, error) {
		return fmt.Sprintf("$%.2f", e.Value), nil // a call to a service would go here
	}))
	// Output: [1 2 4 7 8] [$10.00 $10.00 $11.00 $11.00 $9.00]
}

func ExampleSource() {
	p := stage.NewPipeline()
	config := stage.SourceConfig{Name: "Squares", Kind: event.Ticks, Stored: true}
	squares := stage.Source(p, config, func(_ context.Context, e *stage.Emitter[int]) error {
		for i := range 4 {
			if err := e.Emit(event.Index(10*i), i*i); err != nil {
				return err
			}
		}
		return nil
	})
	show(p, squares)
	// Output: [0 10 20 30] [0 1 4 9]
}

func ExampleSink() {
	p := stage.NewPipeline()
	stage.Sink(prices(p), stage.Spec{Name: "Total"}, func(_ context.Context, in *stage.Reader[float64]) error {
		var sum float64
		for {
			b, err := in.Next()
			if errors.Is(err, io.EOF) {
				fmt.Println("total", sum)
				return nil
			} else if err != nil {
				return err // cancelled or failed: the sum is not complete
			}
			for _, v := range b.Values {
				sum += v
			}
		}
	})
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output: total 51
}
