package stage_test

import (
	"bufio"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func timed(b *testing.B, p *stage.Pipeline) time.Duration {
	began := time.Now()
	require.NoError(b, p.Run(b.Context()))
	return time.Since(began)
}

// laps is a source of a random walk that goes round one array many times, so that a
// run lasts several seconds.
func laps(p *stage.Pipeline, seed uint64, events int) stage.Stream[float64] {
	const lap = 1 << 20
	random := rand.New(rand.NewPCG(seed, 0))
	values, offsets := make([]float64, lap), make([]event.Index, lap)
	for i := 1; i < lap; i++ {
		values[i], offsets[i] = values[i-1]+random.NormFloat64(), offsets[i-1]+1+event.Index(random.IntN(999))
	}
	config := stage.SourceConfig{Kind: event.Ticks, Stored: true}
	return stage.Resumable(p, config, func(_ context.Context, e *stage.Emitter[float64], place *stage.Place[int]) error {
		index := make([]event.Index, lap)
		for next := 0; next < events; {
			from := next % lap
			n := min(e.BatchSize(), lap-from)
			for i := range n {
				index[i] = offsets[from+i] + event.Index(next/lap)*1000*lap
			}
			if err := e.EmitBatch(index[:n], values[from:from+n]); err != nil {
				return err
			}
			next += n
			place.Set(next)
		}
		return nil
	})
}

// The best time of the main job with a checkpoint each second, over that with none.
func BenchmarkCheckpointEachSecond(b *testing.B) {
	run := func(opts ...stage.Option) time.Duration {
		p := stage.NewPipeline(opts...)
		both := operators.CombineLatest2(laps(p, 1, 200<<20), laps(p, 2, 200<<20))
		sink.Discard(operators.Apply(both, window.RollingCorr(100)))
		return timed(b, p)
	}
	without, with := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
	for b.Loop() {
		without = min(without, run())
		with = min(with, run(stage.Checkpoints(b.TempDir(), time.Second)))
	}
	b.ReportMetric(without.Seconds(), "s/run")
	b.ReportMetric(float64(with)/float64(without), "with/without")
}

// The time that a resumed run takes for its next 100,000 rows.
func BenchmarkRestart(b *testing.B) {
	for _, history := range []int{500_000, 5_000_000} {
		b.Run(fmt.Sprint(history), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "in.csv")
			file, err := os.Create(path)
			require.NoError(b, err)
			out := bufio.NewWriter(file)
			_, _ = fmt.Fprintln(out, "index,price")
			for i := range history + 200_000 {
				_, _ = fmt.Fprintf(out, "%d,%d.5\n", i, i%977)
			}
			require.NoError(b, out.Flush())
			require.NoError(b, file.Close())

			dir := b.TempDir()
			wire := func(each func(event.Event[float64]) error) *stage.Pipeline {
				p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
				sink.Func(operators.Apply(source.CSV(p, path, "price"), window.RollingMean(100)), each)
				return p
			}
			var p *stage.Pipeline
			rows := 0
			p = wire(func(event.Event[float64]) error {
				rows++
				if rows == history {
					p.Suspend()
				}
				return nil
			})
			timed(b, p)
			require.False(b, p.Completed())

			for b.Loop() {
				// It fails at a row that was not queued, so the file was opened and nothing is saved.
				rows = 0
				err := wire(func(event.Event[float64]) error {
					rows++
					if rows > 100_000 {
						return errBoom
					}
					return nil
				}).Run(b.Context())
				require.ErrorIs(b, err, errBoom)
			}
		})
	}
}
