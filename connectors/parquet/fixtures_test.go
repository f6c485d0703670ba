package parquet_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/connectors/parquet"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type trade struct {
	Time   time.Time
	Price  float64
	Size   int
	Ticker string `parquet:"symbol"`
	Buy    bool
	Note   *string
}

var start = time.Date(2024, 3, 14, 9, 30, 0, 0, time.UTC)

// table returns the first n rows of the table in testdata/make.py.
func table(n int) (index []event.Index, rows []trade) {
	for i := range n {
		row := trade{
			Time: start.Add(time.Duration(i/2) * time.Second), Price: 100 + float64(i)/8, Size: i%5 - 2,
			Ticker: []string{"BTC", "ETH", "温度"}[i%3], Buy: i%3 == 1,
		}
		if i%7 == 3 {
			row.Price = math.NaN()
		}
		if i%2 == 0 {
			row.Note = new(fmt.Sprint("n", i))
		}
		index, rows = append(index, event.Index(row.Time.UnixNano())), append(rows, row)
	}
	return index, rows
}

// requireTrades compares NaN as equal to itself.
func requireTrades(t *testing.T, want, got []trade) {
	t.Helper()
	require.Len(t, got, len(want))
	for i, w := range want {
		g := got[i]
		if math.IsNaN(w.Price) && math.IsNaN(g.Price) {
			w.Price, g.Price = 0, 0
		}
		require.Equal(t, w, g, "row %d", i)
	}
}

func fixture(name, index string) parquet.File {
	return parquet.File{Path: "testdata/" + name + ".parquet", Index: index}
}

func readStructs[T any](t *testing.T, file parquet.File, opts ...source.Option) (*sink.Collected[T], error) {
	p := stage.NewPipeline()
	got := sink.Collect(parquet.ReadStructs[T](p, file, opts...))
	return got, p.Run(t.Context())
}

func readColumn(t *testing.T, file parquet.File, column string, opts ...source.Option) (*sink.Collected[float64], error) {
	p := stage.NewPipeline()
	got := sink.Collect(parquet.ReadColumn(p, file, column, opts...))
	return got, p.Run(t.Context())
}

func failure[T any](_ T, err error) error { return err }
