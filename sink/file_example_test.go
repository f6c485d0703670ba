package sink_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleCSV() {
	dir, err := os.MkdirTemp("", "csv")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "prices.csv")

	p := stage.NewPipeline()
	prices := source.Seconds(p, []float64{10.5, math.NaN()}, []float64{1710408600, 1710408601.25})
	sink.CSV(prices, path, sink.Columns("price"))
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	text, _ := os.ReadFile(path)
	fmt.Printf("%s", text)
	// Output:
	// time,price
	// 2024-03-14T09:30:00Z,10.5
	// 2024-03-14T09:30:01.25Z,NaN
}

func ExampleCSVTo() {
	p := stage.NewPipeline()
	bars := source.Indexed(p, []event.Keyed[string, event.Bar]{
		{Key: "ABC", Value: event.Bar{Open: 10, High: 12, Low: 9.5, Close: 11, Volume: 300}},
	}, []event.Index{60})
	sink.CSVTo(bars, os.Stdout)
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// tick,key,open,high,low,close,volume
	// 60,ABC,10,12,9.5,11,300
}

func ExampleJSONL() {
	dir, err := os.MkdirTemp("", "jsonl")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "log.jsonl")

	for run := range 2 {
		p := stage.NewPipeline()
		sink.JSONL(source.Slice(p, []int{run}), path, sink.Columns("run"), sink.Append())
		if err := p.Run(context.Background()); err != nil {
			log.Fatal(err)
		}
	}
	text, _ := os.ReadFile(path)
	fmt.Printf("%s", text)
	// Output:
	// {"run":0}
	// {"run":1}
}

func ExampleJSONLTo() {
	p := stage.NewPipeline()
	quotes := source.Indexed(p, []event.Row{{10, 10.5}, {math.NaN(), 11}}, []event.Index{1, 2}, source.Columns("bid", "ask"))
	sink.JSONLTo(quotes, os.Stdout)
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"tick":1,"bid":10,"ask":10.5}
	// {"tick":2,"bid":null,"ask":11}
}
