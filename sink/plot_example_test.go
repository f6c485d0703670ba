package sink_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExamplePlot() {
	dir, err := os.MkdirTemp("", "plot")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "prices.html")

	p := stage.NewPipeline()
	trades := source.Indexed(p, []float64{10, 12, 11, 13, 9, 10}, []event.Index{1, 4, 8, 12, 15, 19})
	bars := source.Indexed(p, []event.Bar{
		{Open: 10, High: 12, Low: 10, Close: 11},
		{Open: 13, High: 13, Low: 9, Close: 10},
	}, []event.Index{10, 20})

	sink.Plot(p, path, "Prices",
		sink.Panel("Trades",
			sink.Line("price", trades),
			sink.Points("above 11", operators.Keep(trades, func(v float64) bool { return v > 11 })),
			sink.Band("range", bars, func(b event.Bar) (low, high float64) { return b.Low, b.High })),
		sink.Panel("Bars", sink.Candles("10 ticks", bars)))

	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	page, err := os.ReadFile(path)
	fmt.Printf("%.15s %v\n", page, err)
	// Output: <!DOCTYPE html> <nil>
}
