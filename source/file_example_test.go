package source_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleCSV() {
	p := stage.NewPipeline()
	prices := source.CSV(p, "testdata/trades.csv", "price")
	sink.CSVTo(prices, os.Stdout, sink.Columns("price"))
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// time,price
	// 2024-03-14T09:30:00Z,1234.5
	// 2024-03-14T09:30:02Z,17.25
}

func ExampleCSVRows() {
	p := stage.NewPipeline()
	rows := sink.Collect(source.CSVRows(p, "testdata/trades.csv", nil))
	err := p.Run(context.Background())
	fmt.Println(rows.Columns(), rows.Values(), err)
	// Output: [Price Size] [[1234.5 100] [17.25 40]] <nil>
}

func ExampleCSVFunc() {
	type Trade struct {
		Ticker string
		Price  float64
		Size   int64
	}
	p := stage.NewPipeline()
	trades := source.CSVFunc(p, "testdata/trades.csv", func(r *source.Record) (Trade, error) {
		return Trade{r.Text("ticker"), r.Float("price"), r.Int("size")}, nil
	})
	got := sink.Collect(trades)
	err := p.Run(context.Background())
	fmt.Println(got.Values(), err)
	// Output: [{ABC 1234.5 100} {XYZ 17.25 40}] <nil>
}

func ExampleJSONL() {
	p := stage.NewPipeline()
	prices := source.JSONL(p, "testdata/feed.jsonl", "data.price", source.Where("type", "trade"))
	got := sink.Collect(prices)
	err := p.Run(context.Background())
	fmt.Println(got.Index()[0].Time(), got.Values(), err)
	// Output: 2024-03-14 09:30:00 +0000 UTC [1234.5] <nil>
}

func ExampleJSONLRows() {
	p := stage.NewPipeline()
	best := []string{"data.bids.0.0", "data.asks.0.0"}
	quotes := sink.Collect(source.JSONLRows(p, "testdata/feed.jsonl", best, source.Where("type", "book")))
	err := p.Run(context.Background())
	fmt.Println(quotes.Values(), err)
	// Output: [[1234 1235]] <nil>
}

func ExampleJSONLFunc() {
	p := stage.NewPipeline()
	symbols := sink.Collect(source.JSONLFunc(p, "testdata/feed.jsonl", func(r *source.Record) (string, error) {
		if !r.Has("data.symbol") {
			return "", source.SkipRow
		}
		return r.Text("data.symbol"), nil
	}))
	err := p.Run(context.Background())
	fmt.Println(symbols.Values(), err)
	// Output: [ABC] <nil>
}

func ExampleOnBadRow() {
	text := strings.NewReader("time,price\n1,10\n2,1O.5\n3,11\n")
	p := stage.NewPipeline()
	prices := sink.Collect(source.CSV(p, "upload", "price", source.FromReader(text),
		source.OnBadRow(func(bad *source.FileError) { fmt.Println("skipped line", bad.Line, bad.Text) })))
	err := p.Run(context.Background())
	fmt.Println(prices.Values(), err)
	// Output:
	// skipped line 3 2,1O.5
	// [10 11] <nil>
}

func ExampleFollow() {
	p := stage.NewPipeline()
	prices := source.CSV(p, "testdata/trades.csv", "price", source.Follow())
	sink.Func(prices, func(e event.Event[float64]) error {
		if fmt.Println(e.Value); e.Value < 100 {
			p.Drain() // or it would wait for the file to grow
		}
		return nil
	})
	fmt.Println(p.Run(context.Background()))
	// Output:
	// 1234.5
	// 17.25
	// <nil>
}
