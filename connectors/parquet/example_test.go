package parquet_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/braid/braid/connectors/parquet"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

func run(p *stage.Pipeline) {
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func ExampleReadColumn() {
	p := stage.NewPipeline()
	file := parquet.File{Path: "testdata/pandas_ms.parquet", Index: "time"}
	prices := sink.Collect(parquet.ReadColumn(p, file, "price"))
	run(p)
	fmt.Println(prices.Index()[0].Time(), prices.Values()[:5])
	// Output: 2024-03-14 09:30:00 +0000 UTC [100 100.125 100.25 NaN 100.5]
}

func ExampleReadRows() {
	p := stage.NewPipeline()
	file := parquet.File{Path: "testdata/polars_ns.parquet", Index: "time"}
	rows := sink.Collect(parquet.ReadRows(p, file, []string{"size", "price"}))
	run(p)
	fmt.Println(rows.Columns(), rows.Values()[:2])
	// Output: [size price] [[-2 100] [-1 100.125]]
}

func ExampleReadStructs() {
	type Trade struct {
		Ticker string `parquet:"symbol"`
		Price  float64
	}
	p := stage.NewPipeline()
	trades := parquet.ReadStructs[Trade](p, parquet.File{Path: "testdata/pandas_ms.parquet", Index: "time"})
	got := sink.Collect(trades)
	run(p)
	fmt.Printf("%+v\n", got.Values()[:2])
	// Output: [{Ticker:BTC Price:100} {Ticker:ETH Price:100.125}]
}

func ExampleWrite() {
	dir, err := os.MkdirTemp("", "braid")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "prices.parquet")

	p := stage.NewPipeline()
	prices := parquet.ReadColumn(p, parquet.File{Path: "testdata/pandas_ms.parquet", Index: "time"}, "price")
	parquet.Write(prices, path, parquet.Columns("last"))
	run(p)

	p = stage.NewPipeline()
	sink.Func(parquet.ReadColumn(p, parquet.File{Path: path, Index: "time"}, "last"), func(e event.Event[float64]) error {
		fmt.Println(e.Index.Time().Format(time.TimeOnly), e.Value)
		return stage.ErrStopped
	})
	run(p)
	// Output: 09:30:00 100
}
