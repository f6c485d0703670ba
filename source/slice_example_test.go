package source_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// show runs p and prints the events of s.
func show[T any](p *stage.Pipeline, s stage.Stream[T]) {
	got := sink.Collect(s)
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	for e := range got.All() {
		fmt.Println(got.Kind().Format(e.Index), e.Value)
	}
}

func ExampleSlice() {
	p := stage.NewPipeline()
	show(p, source.Slice(p, []float64{10, 11}))
	// Output:
	// 0 10
	// 1 11
}

func ExampleIndexed() {
	p := stage.NewPipeline()
	show(p, source.Indexed(p, []float64{10, 11}, []event.Index{5, 8}))
	// Output:
	// 5 10
	// 8 11
}

func ExampleTimed() {
	p := stage.NewPipeline()
	open := time.Date(2024, 3, 14, 9, 30, 0, 0, time.UTC)
	show(p, source.Timed(p, []float64{10, 11}, []time.Time{open, open.Add(time.Second)}))
	// Output:
	// 2024-03-14T09:30:00Z 10
	// 2024-03-14T09:30:01Z 11
}

func ExampleSeconds() {
	p := stage.NewPipeline()
	show(p, source.Seconds(p, []float64{10}, []float64{1710408600.123}))
	// Output: 2024-03-14T09:30:00.123Z 10
}

func ExampleColumns() {
	p := stage.NewPipeline()
	sink.CSVTo(source.Slice(p, []event.Row{{10, 10.5}}, source.Columns("bid", "ask")), os.Stdout, sink.NoIndex())
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// bid,ask
	// 10,10.5
}
