package sink_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// showFiles wires a pipeline that writes three trades to a new folder, runs it, and prints the files.
func showFiles(wire func(trades stage.Stream[float64], dir string)) {
	dir, err := os.MkdirTemp("", "rolling")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	p := stage.NewPipeline()
	wire(source.Seconds(p, []float64{10, 11, 12}, []float64{1710408600, 1710409500, 1710450000}), dir)
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		if text, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			fmt.Printf("%s:\n%s", name, text)
		}
		return nil
	})
}

func ExampleRollHourly() {
	showFiles(func(trades stage.Stream[float64], dir string) {
		sink.CSV(trades, dir, sink.RollHourly(time.UTC, "date=2006-01-02/hour=15/trades.csv"))
	})
	// Output:
	// date=2024-03-14/hour=09/trades.csv:
	// time,value
	// 2024-03-14T09:30:00Z,10
	// 2024-03-14T09:45:00Z,11
	// date=2024-03-14/hour=21/trades.csv:
	// time,value
	// 2024-03-14T21:00:00Z,12
}

func ExampleRollDaily() {
	tokyo := time.FixedZone("JST", 9*60*60)
	showFiles(func(trades stage.Stream[float64], dir string) {
		sink.JSONL(trades, dir, sink.RollDaily(tokyo, "2006-01-02.jsonl"), sink.NoIndex())
	})
	// Output:
	// 2024-03-14.jsonl:
	// {"value":10}
	// {"value":11}
	// 2024-03-15.jsonl:
	// {"value":12}
}

func ExampleRollBy() {
	showFiles(func(trades stage.Stream[float64], dir string) {
		sink.CSV(trades, dir, sink.RollBy(func(at event.Index) (name string, end event.Index) {
			year, month, _ := at.Time().Date()
			next := time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC)
			return fmt.Sprintf("%d-%02d.csv", year, month), event.Index(next.UnixNano())
		}))
	})
	// Output:
	// 2024-03.csv:
	// time,value
	// 2024-03-14T09:30:00Z,10
	// 2024-03-14T09:45:00Z,11
	// 2024-03-14T21:00:00Z,12
}

func ExampleRollAtSize() {
	showFiles(func(trades stage.Stream[float64], dir string) {
		sink.CSV(trades, filepath.Join(dir, "trades.csv"), sink.RollAtSize(12), sink.NoIndex())
	})
	// Output:
	// trades.csv:
	// value
	// 10
	// 11
	// trades_0001.csv:
	// value
	// 12
}
