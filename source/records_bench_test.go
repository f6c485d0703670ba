package source_test

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// sale has texts that are unique, skewed and few.
type sale struct {
	Time     time.Time `json:"time"`
	ID       string    `json:"id"`
	Customer string    `json:"customer"`
	Country  string    `json:"country"`
	Status   string    `json:"status"`
	Product  string    `json:"product"`
	Count    int64     `json:"count"`
	Price    float64   `json:"price"`
}

func saleOf(r *source.Record) (sale, error) {
	return sale{r.Time("time"), r.Text("id"), r.Text("customer"), r.Text("country"), r.Text("status"),
		r.Text("product"), r.Int("count"), r.Float("price")}, nil
}

// writeSales writes a file in the format of its name. product is the format of that column.
func writeSales(b *testing.B, name, product string, rows int) string {
	rng := rand.New(rand.NewPCG(1, 2))
	customers := rand.NewZipf(rng, 1.1, 10, 100_000)
	sales, at := make([]sale, rows), time.Date(2024, 3, 14, 0, 0, 0, 0, time.UTC)
	for i := range sales {
		at = at.Add(time.Duration(rng.IntN(50)) * time.Millisecond)
		sales[i] = sale{at, fmt.Sprintf("ord-%012x", rng.Int64N(1<<48)), fmt.Sprint("customer-", customers.Uint64()),
			[]string{"DE", "FR", "US", "JP"}[rng.IntN(4)], []string{"paid", "shipped", "cancelled"}[rng.IntN(3)],
			fmt.Sprintf(product, rng.IntN(300)), 1 + rng.Int64N(20), float64(rng.IntN(100_000)) / 100}
	}
	path, write := filepath.Join(b.TempDir(), name), sink.CSV[sale]
	if filepath.Ext(name) == ".jsonl" {
		write = sink.JSONL[sale]
	}
	p := stage.NewPipeline()
	write(source.Slice(p, sales), path)
	require.NoError(b, p.Run(b.Context()))
	return path
}

func standardCSV(file io.Reader, each func(*sale)) error {
	r := csv.NewReader(bufio.NewReaderSize(file, 1<<16))
	r.ReuseRecord = true
	_, err := r.Read()
	var s sale
	for err == nil {
		var c []string
		if c, err = r.Read(); err != nil {
			break
		}
		at, errTime := time.Parse(time.RFC3339, c[0])
		count, errCount := strconv.ParseInt(c[6], 10, 64)
		price, errPrice := strconv.ParseFloat(c[7], 64)
		s, err = sale{at, c[1], c[2], c[3], c[4], c[5], count, price}, errors.Join(errTime, errCount, errPrice)
		each(&s)
	}
	return err
}

func standardJSON(file io.Reader, each func(*sale)) (err error) {
	d := json.NewDecoder(bufio.NewReaderSize(file, 1<<16))
	for s := new(sale); ; each(s) {
		if err := d.Decode(s); err != nil {
			return err
		}
	}
}

// BenchmarkRecords reports how many times as fast as a loop with encoding/csv or encoding/json
// the sources read. With GOMAXPROCS=1, that is also the ratio of their work.
func BenchmarkRecords(b *testing.B) {
	const rows = 300_000
	for _, file := range [][2]string{{"plain.csv", "/shop/garden/item-%d"}, {"quoted.csv", "Garden chair, model %d"}, {"plain.jsonl", "/shop/garden/item-%d"}} {
		b.Run(file[0], func(b *testing.B) {
			path := writeSales(b, file[0], file[1], rows)
			standard, structs, funcs := standardCSV, source.CSVStructs[sale], source.CSVFunc[sale]
			if filepath.Ext(path) == ".jsonl" {
				standard, structs, funcs = standardJSON, source.JSONLStructs[sale], source.JSONLFunc[sale]
			}
			drain := func(read func(*stage.Pipeline) stage.Stream[sale]) {
				p := stage.NewPipeline()
				sink.Discard(read(p))
				require.NoError(b, p.Run(b.Context()))
			}
			runs := []func(){
				func() {
					f, err := os.Open(path)
					require.NoError(b, err)
					require.ErrorIs(b, standard(f, func(*sale) {}), io.EOF)
					require.NoError(b, f.Close())
				},
				func() { drain(func(p *stage.Pipeline) stage.Stream[sale] { return structs(p, path) }) },
				func() { drain(func(p *stage.Pipeline) stage.Stream[sale] { return funcs(p, path, saleOf) }) },
			}
			best := []time.Duration{time.Hour, time.Hour, time.Hour}
			for b.Loop() {
				for i, run := range runs {
					start := time.Now()
					run()
					best[i] = min(best[i], time.Since(start))
				}
			}
			b.ReportMetric(float64(best[0])/rows, "std-ns/row")
			b.ReportMetric(float64(best[0])/float64(best[1]), "x-structs")
			b.ReportMetric(float64(best[0])/float64(best[2]), "x-func")
		})
	}
}
