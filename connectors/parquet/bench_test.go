package parquet_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/internal/versus"
	"github.com/braid/braid/connectors/parquet"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

const benchRows = 1_000_000

type quote struct {
	Symbol   string
	Bid, Ask float64
}

// bareQuote gives the bare library the schema and encodings of braid's file.
type bareQuote struct {
	Time   int64   `parquet:"time,timestamp(nanosecond)"`
	Symbol string  `parquet:"symbol,dict"`
	Bid    float64 `parquet:"bid"`
	Ask    float64 `parquet:"ask"`
}

type barePrice struct {
	Time int64   `parquet:"time,timestamp(nanosecond)"`
	Bid  float64 `parquet:"bid"`
}

type benchData struct {
	index      []event.Index
	quotes     []quote
	prices     []float64
	bareQuotes []bareQuote
	barePrices []barePrice
}

func newBenchData() (d benchData) {
	rng := rand.New(rand.NewPCG(1, 2))
	at, bid := start.UnixNano(), 100.0
	for range benchRows {
		at, bid = at+1+rng.Int64N(999), bid+rng.NormFloat64()
		symbol := []string{"BTC-USD", "ETH-USD", "SOL-USD"}[rng.IntN(3)]
		d.index, d.prices = append(d.index, event.Index(at)), append(d.prices, bid)
		d.quotes = append(d.quotes, quote{symbol, bid, bid + 0.01})
		d.bareQuotes = append(d.bareQuotes, bareQuote{at, symbol, bid, bid + 0.01})
		d.barePrices = append(d.barePrices, barePrice{at, bid})
	}
	return d
}

func writeBare[T any](path string, rows []T, groupRows int64) func(*testing.B) {
	return func(b *testing.B) {
		_ = os.Remove(path)
		f, err := os.Create(path)
		require.NoError(b, err)
		w := pq.NewGenericWriter[T](f, pq.Compression(&pq.Snappy), pq.MaxRowsPerRowGroup(groupRows))
		for chunk := range slices.Chunk(rows, 4096) {
			_, err := w.Write(chunk)
			require.NoError(b, err)
		}
		require.NoError(b, errors.Join(w.Close(), f.Close()))
	}
}

func writeBraid[T any](path string, index []event.Index, values []T, columns ...string) func(*testing.B) {
	return func(b *testing.B) {
		_ = os.Remove(path)
		p := stage.NewPipeline()
		parquet.Write(source.Indexed(p, values, index, source.Times()), path, parquet.Columns(columns...))
		require.NoError(b, p.Run(b.Context()))
	}
}

func BenchmarkWrite(b *testing.B) {
	d, path := newBenchData(), tempFile(b)
	versus.Run(b, "column", benchRows, writeBare(path, d.barePrices, 1<<19), writeBraid(path, d.index, d.prices, "bid"))
	versus.Run(b, "structs", benchRows, writeBare(path, d.bareQuotes, 1<<18), writeBraid(path, d.index, d.quotes))
}

// readBare uses the library's reader of structs.
func readBare[T any](path string) func(*testing.B) {
	return func(b *testing.B) {
		f, err := os.Open(path)
		require.NoError(b, err)
		r, rows, total := pq.NewGenericReader[T](f), make([]T, 4096), 0
		for err == nil {
			var n int
			n, err = r.Read(rows)
			total += n
		}
		require.Equal(b, benchRows, total, err)
		require.NoError(b, errors.Join(r.Close(), f.Close()))
	}
}

// store moves values of a column of the file into their field.
func store(rows []bareQuote, column int, values []pq.Value) {
	for i := range values {
		switch v := &values[i]; column {
		case 0:
			rows[i].Time = v.Int64()
		case 1:
			rows[i].Symbol = string(v.ByteArray())
		case 2:
			rows[i].Bid = v.Double()
		default:
			rows[i].Ask = v.Double()
		}
	}
}

// readBareColumns uses the library's much faster reader of single columns.
func readBareColumns(path string, columns ...int) func(*testing.B) {
	return func(b *testing.B) {
		f, err := os.Open(path)
		require.NoError(b, err)
		size, err := f.Seek(0, io.SeekEnd)
		require.NoError(b, err)
		file, err := pq.OpenFile(f, size)
		require.NoError(b, err)
		values, rows, total := make([]pq.Value, 1024), make([]bareQuote, 1024), 0
		for _, group := range file.RowGroups() {
			for _, column := range columns {
				r := pq.NewColumnChunkValueReader(group.ColumnChunks()[column])
				for {
					n, err := r.ReadValues(values)
					store(rows, column, values[:n])
					if total += n; err != nil {
						break
					}
				}
				require.NoError(b, r.Close())
			}
		}
		require.Equal(b, benchRows*len(columns), total)
		require.NoError(b, f.Close())
	}
}

func readBraid[T any](read func(*stage.Pipeline) stage.Stream[T]) func(*testing.B) {
	return func(b *testing.B) {
		p := stage.NewPipeline()
		s := read(p)
		sink.Discard(s)
		require.NoError(b, p.Run(b.Context()))
		require.EqualValues(b, benchRows, s.Stats().Out)
	}
}

func BenchmarkRead(b *testing.B) {
	d, file := newBenchData(), parquet.File{Path: tempFile(b), Index: "time"}
	writeBraid(file.Path, d.index, d.quotes)(b)
	column := readBraid(func(p *stage.Pipeline) stage.Stream[float64] { return parquet.ReadColumn(p, file, "bid") })
	structs := readBraid(func(p *stage.Pipeline) stage.Stream[quote] { return parquet.ReadStructs[quote](p, file) })
	versus.Run(b, "column/GenericReader", benchRows, readBare[barePrice](file.Path), column)
	versus.Run(b, "column/ValueReader", benchRows, readBareColumns(file.Path, 0, 2), column)
	versus.Run(b, "structs/GenericReader", benchRows, readBare[bareQuote](file.Path), structs)
	versus.Run(b, "structs/ValueReader", benchRows, readBareColumns(file.Path, 0, 1, 2, 3), structs)
}
