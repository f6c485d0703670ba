package rolls

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/internal/versus"
	"github.com/braid/braid/connectors/parquet"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// BenchmarkRolling writes ten hours to hourly files, with and without checkpoints. Here "bare" is
// the same sink with one file and no checkpoints.
func BenchmarkRolling(b *testing.B) {
	const events = 1_000_000
	index, trades := make([]event.Index, events), make([]trade, events)
	for i := range events {
		_, trades[i] = tradeAt(i)
		index[i], trades[i].Note = event.Index(i)*event.Index(10*time.Hour/events), nil
	}
	type writer = func(s stage.Stream[trade], path string)
	dir := b.TempDir()
	run := func(write writer, checkpointed bool) func(*testing.B) {
		return func(b *testing.B) {
			var opts []stage.Option
			if checkpointed {
				opts = append(opts, stage.Checkpoints(filepath.Join(dir, "state"), 100*time.Millisecond))
			}
			p := stage.NewPipeline(opts...)
			write(source.Indexed(p, trades, index, source.Times()), filepath.Join(dir, "out"))
			require.NoError(b, p.Run(b.Context()))
			require.NoError(b, os.RemoveAll(filepath.Join(dir, "out")))
			require.NoError(b, os.RemoveAll(filepath.Join(dir, "state")))
		}
	}
	compare := func(name string, plain, rolled writer) {
		versus.Run(b, name, events, run(plain, false), run(rolled, false))
		versus.Run(b, name+"/checkpoints", events, run(plain, false), run(rolled, true))
	}
	compare("CSV",
		func(s stage.Stream[trade], path string) { sink.CSV(s, path) },
		func(s stage.Stream[trade], path string) { sink.CSV(s, path, sink.RollHourly(time.UTC, "15.csv")) })
	compare("JSONL",
		func(s stage.Stream[trade], path string) { sink.JSONL(s, path) },
		func(s stage.Stream[trade], path string) { sink.JSONL(s, path, sink.RollHourly(time.UTC, "15.jsonl")) })
	compare("Parquet",
		func(s stage.Stream[trade], path string) { parquet.Write(s, path) },
		func(s stage.Stream[trade], path string) {
			parquet.Write(s, path, parquet.RollHourly(time.UTC, "15.parquet"))
		})
}
