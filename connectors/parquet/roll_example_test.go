package parquet_test

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/braid/braid/connectors/parquet"
	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// listFiles wires a pipeline that writes 3,000 seconds of trades to a new folder, under
// checkpoints. It runs that, and prints the files' names.
func listFiles(wire func(trades stage.Stream[float64], dir string)) {
	base, err := os.MkdirTemp("", "braid")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(base) }()
	prices, seconds := make([]float64, 3000), make([]float64, 3000)
	for i := range seconds {
		prices[i], seconds[i] = 100, float64(1710408600+i)
	}
	dir := filepath.Join(base, "trades")
	p := stage.NewPipeline(stage.Checkpoints(filepath.Join(base, "state"), 10*time.Second))
	wire(source.Seconds(p, prices, seconds), dir)
	run(p)
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			fmt.Println(name)
		}
		return err
	})
}

func ExampleRollHourly() {
	listFiles(func(trades stage.Stream[float64], dir string) {
		parquet.Write(trades, dir,
			parquet.RollHourly(time.UTC, "date=2006-01-02/hour=15/trades.parquet"),
			parquet.RollAtSize(256<<20))
	})
	// Output:
	// date=2024-03-14/hour=09/trades.parquet
	// date=2024-03-14/hour=10/trades.parquet
}

func ExampleRollDaily() {
	honolulu := time.FixedZone("HST", -10*60*60)
	listFiles(func(trades stage.Stream[float64], dir string) {
		parquet.Write(trades, dir, parquet.RollDaily(honolulu, "2006-01-02.parquet"))
	})
	// Output:
	// 2024-03-13.parquet
	// 2024-03-14.parquet
}

func ExampleRollBy() {
	listFiles(func(trades stage.Stream[float64], dir string) {
		parquet.Write(trades, dir, parquet.RollBy(func(at event.Index) (name string, end event.Index) {
			from := at.Time().Truncate(20 * time.Minute)
			return from.Format("1504.parquet"), event.Index(from.Add(20 * time.Minute).UnixNano())
		}))
	})
	// Output:
	// 0920.parquet
	// 0940.parquet
	// 1000.parquet
}

func ExampleRollAtSize() {
	listFiles(func(trades stage.Stream[float64], dir string) {
		parquet.Write(trades, filepath.Join(dir, "trades.parquet"), parquet.RollAtSize(30_000))
	})
	// Output:
	// trades.parquet
	// trades_0001.parquet
}
