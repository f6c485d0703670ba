package source_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// walkFile is a random walk in a file, with index steps of 1 to 999.
type walkFile struct {
	name  string
	rows  int
	cents bool // two decimals, not all 17 digits
	opts  []source.Option
}

func (w walkFile) write(b *testing.B, seed uint64) string {
	rng := rand.New(rand.NewPCG(seed, 0))
	index, values := make([]event.Index, w.rows), make([]float64, w.rows)
	at, step, v := event.Index(0), event.Index(1), 100.0
	if w.opts != nil {
		at, step = 1710408600e9, 1e6
	}
	for i := range index {
		at, v = at+step*event.Index(1+rng.IntN(999)), v+rng.NormFloat64()
		if index[i], values[i] = at, v; w.cents {
			values[i] = math.Round(100*v) / 100
		}
	}
	path, write := filepath.Join(b.TempDir(), w.name), sink.CSV[float64]
	if filepath.Ext(path) == ".jsonl" {
		write = sink.JSONL[float64]
	}
	p := stage.NewPipeline()
	write(source.Indexed(p, values, index, w.opts...), path)
	require.NoError(b, p.Run(b.Context()))
	return path
}

func runFiles(b *testing.B, events int, wire func(*stage.Pipeline)) {
	b.ReportAllocs()
	for b.Loop() {
		p := stage.NewPipeline()
		wire(p)
		require.NoError(b, p.Run(b.Context()))
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(events), "ns/event")
}

// BenchmarkCSVJob reads two CSV files, aligns and correlates them, and writes CSV.
func BenchmarkCSVJob(b *testing.B) {
	walk := walkFile{name: "walk.csv", rows: 2_000_000}
	pathA, pathB := walk.write(b, 1), walk.write(b, 2)
	runFiles(b, 2*walk.rows, func(p *stage.Pipeline) {
		both := operators.CombineLatest2(source.CSV(p, pathA, "value"), source.CSV(p, pathB, "value"))
		sink.CSV(operators.Apply(both, window.RollingCorr(100)), filepath.Join(b.TempDir(), "corr.csv"))
	})
}

func BenchmarkFileRead(b *testing.B) {
	times := []source.Option{source.Times()}
	for _, walk := range []walkFile{{"ticks.csv", 1e6, false, nil}, {"times.csv", 1e6, true, times}, {"times.jsonl", 1e6, true, times}} {
		b.Run(walk.name, func(b *testing.B) {
			path, read := walk.write(b, 1), source.CSV
			if filepath.Ext(path) == ".jsonl" {
				read = source.JSONL
			}
			runFiles(b, walk.rows, func(p *stage.Pipeline) { sink.Discard(read(p, path, "value")) })
		})
	}
}
