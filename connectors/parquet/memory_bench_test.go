package parquet_test

import (
	"context"
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/parquet"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// reportPeak runs what wire sets up, and reports the most memory that the process
// has had from the system. That never falls, so give each benchmark a process of
// its own.
func reportPeak(b *testing.B, wire func(*stage.Pipeline)) {
	for b.Loop() {
		p := stage.NewPipeline()
		wire(p)
		require.NoError(b, p.Run(b.Context()))
	}
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	b.ReportMetric(float64(m.Sys)/(1<<20), "peak-MiB")
}

func BenchmarkMemoryOfOneHugePage(b *testing.B) {
	reportPeak(b, func(p *stage.Pipeline) { sink.Discard(parquet.ReadColumn(p, fixture("one_page", ""), "v")) })
}

func BenchmarkMemoryOfLongStrings(b *testing.B) {
	reportPeak(b, func(p *stage.Pipeline) {
		parquet.Write(source.Push(p, func(_ context.Context, emit func(event.Index, string) error) error {
			for i := range 500_000 {
				if err := emit(event.Index(i), fmt.Sprintf("%1024d", i)); err != nil {
					return err
				}
			}
			return nil
		}), tempFile(b))
	})
}

func BenchmarkMemoryOfAThousandFiles(b *testing.B) {
	dir := thousandFiles(b)
	reportPeak(b, func(p *stage.Pipeline) { sink.Discard(parquet.ReadColumn(p, parquet.File{Path: dir}, "value")) })
}
