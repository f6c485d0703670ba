package sink_test

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// plotFeed emits value(i) at index i*step for i below n, then calls end if it
// is set. The stream learns its kind as it runs, as a file's does.
func plotFeed[T any](p *stage.Pipeline, kind event.Kind, n int, step event.Index, value func(int) T, end func(context.Context) error) stage.Stream[T] {
	return stage.Source(p, stage.SourceConfig{Name: "feed"}, func(ctx context.Context, e *stage.Emitter[T]) error {
		if err := e.Describe(kind, nil); err != nil {
			return err
		}
		index, values := make([]event.Index, 0, 4096), make([]T, 0, 4096)
		for i := range n {
			index, values = append(index, event.Index(i)*step), append(values, value(i))
			if len(index) == cap(index) || i == n-1 {
				if err := e.EmitBatch(index, values); err != nil {
					return err
				}
				index, values = index[:0], values[:0]
			}
		}
		if end == nil {
			return nil
		}
		return end(ctx)
	})
}

func plotWave(i int) float64 { return math.Sin(float64(i) / 5000) }

func plotLine(p *stage.Pipeline, name string, kind event.Kind) sink.PlotSeries {
	return sink.Line(name, plotFeed(p, kind, 10, 1, plotWave, nil))
}

func plotText(t *testing.T, path string) string {
	b, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(b)
}

func TestPlotDrawsStreamsOfSeveralTypesAndClocks(t *testing.T) {
	draw := func(name string, opts ...stage.Option) string {
		path := filepath.Join(t.TempDir(), name)
		p := stage.NewPipeline(opts...)
		ticks := plotFeed(p, event.Times, 60_000, 1e9, plotWave, nil)
		bars := plotFeed(p, event.Times, 1000, 60e9, func(i int) event.Bar {
			return event.Bar{Open: plotWave(60 * i), High: 2, Low: -2, Close: plotWave(60*i + 59)}
		}, nil)
		sink.Plot(p, path, "a <b> & c",
			sink.Panel("top", sink.Line("ticks", ticks), sink.Band("range", bars, func(b event.Bar) (float64, float64) { return b.Low, b.High })),
			sink.Panel("bottom", sink.Candles("bars", bars), sink.Line("none", plotFeed(p, event.Unknown, 0, 1, plotWave, nil))))
		require.NoError(t, p.Run(t.Context()))
		return plotText(t, path)
	}
	svg := draw("plot.svg")
	assert.True(t, strings.HasPrefix(svg, "<svg "))
	for _, want := range []string{
		">a &lt;b&gt; &amp; c<", ">top<", ">bottom<", ">ticks<", ">range<", ">bars (merged, 5 min a candle)<", ">16:00<",
		`class="line"`, `class="band"`, `class="rising"`, `class="falling"`,
	} {
		assert.True(t, strings.Contains(svg, want), want)
	}
	assert.True(t, svg == draw("plot.svg", stage.BatchSize(7)), "the picture depends on the batches")
	html := draw("PLOT.HTML")
	assert.True(t, strings.HasPrefix(html, "<!DOCTYPE html>") && strings.Contains(html, svg))
}

func TestPlotAxisKinds(t *testing.T) {
	for want, kinds := range map[string][2]event.Kind{
		">row<":   {event.Positional, event.Positional},
		">index<": {event.Positional, event.Ticks},
		"":        {event.Times, event.Ticks},
	} {
		path := filepath.Join(t.TempDir(), "plot.svg")
		p := stage.NewPipeline()
		sink.Plot(p, path, "", sink.Panel("", plotLine(p, "a", kinds[0])), sink.Panel("", plotLine(p, "b", kinds[1])))
		if err := p.Run(t.Context()); want == "" {
			assert.ErrorContains(t, err, "cannot share an axis")
			assert.NoFileExists(t, path)
		} else {
			require.NoError(t, err)
			assert.Contains(t, plotText(t, path), want)
		}
	}
}

func TestPlotWiringErrors(t *testing.T) {
	dir := t.TempDir()
	p, other := stage.NewPipeline(), stage.NewPipeline()
	sink.Plot(p, filepath.Join(dir, "a.png"), "", sink.Panel("", plotLine(p, "a", event.Ticks)))
	sink.Plot(p, filepath.Join(dir, "b.svg"), "")
	sink.Plot(p, filepath.Join(dir, "c.svg"), "", sink.Panel("bare"), sink.Panel("",
		sink.PlotSeries{}, sink.Line("zero", stage.Stream[float64]{}), plotLine(other, "foreign", event.Ticks),
		sink.Band("band", plotFeed(p, event.Ticks, 1, 1, plotWave, nil), nil)))
	err := p.Run(t.Context())
	for _, want := range []string{
		"Plot(a.png): the file name must end in .html or .svg", "Plot(b.svg): it needs at least one panel",
		`panel 0 ("bare") has no series`, `series "" of panel 1 is not`, `series "zero" of panel 1 is not`,
		`series "foreign" of panel 1 is not a stream of this pipeline`, "Plot(c.svg, band): the band's function is nil",
	} {
		assert.ErrorContains(t, err, want)
	}
	require.NoError(t, other.Run(t.Context()))
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, files)
}

func TestPlotIsWrittenOnlyOnACleanEnd(t *testing.T) {
	broken := errors.New("broken")
	for _, want := range []error{nil, broken, context.Canceled} {
		synctest.Test(t, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "plot.svg")
			require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			p := stage.NewPipeline()
			live := plotFeed(p, event.Ticks, 10, 1, plotWave, func(ctx context.Context) error {
				synctest.Wait() // the other series has ended
				switch {
				case want == nil:
					p.Drain()
				case errors.Is(want, broken):
					return broken
				default:
					cancel()
				}
				<-ctx.Done()
				return nil
			})
			sink.Plot(p, path, "", sink.Panel("", plotLine(p, "stored", event.Ticks), sink.Line("live", live)))
			require.ErrorIs(t, p.Run(ctx), want)
			assert.Equal(t, want != nil, plotText(t, path) == "old")
		})
	}
}

func TestPlotFindsAMissingFolderAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		endless := plotFeed(p, event.Ticks, 1, 1, plotWave, func(ctx context.Context) error { <-ctx.Done(); return nil })
		sink.Plot(p, filepath.Join(t.TempDir(), "missing", "plot.svg"), "", sink.Panel("", sink.Line("a", endless)))
		assert.ErrorIs(t, p.Run(t.Context()), fs.ErrNotExist)
	})
}

// BenchmarkPlot draws noise, the worst case for the file's size, as a line and
// a band. It reports that size and the highest live heap.
func BenchmarkPlot(b *testing.B) {
	for _, n := range []int{5_000_000, 50_000_000} {
		b.Run(strconv.Itoa(n/1e6)+"M", func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "plot.svg")
			var peak uint64
			for b.Loop() {
				p := stage.NewPipeline()
				s := plotFeed(p, event.Times, n, 1e6, func(i int) float64 {
					if i%(n/10) == n/10-1 {
						var m runtime.MemStats
						runtime.GC()
						runtime.ReadMemStats(&m)
						peak = max(peak, m.HeapAlloc)
					}
					return float64(uint32(i) * uint32(i) * 2654435761)
				}, nil)
				sink.Plot(p, path, "noise", sink.Panel("",
					sink.Line("line", s), sink.Band("band", s, func(v float64) (float64, float64) { return v / 2, v * 2 })))
				require.NoError(b, p.Run(b.Context()))
			}
			file, err := os.Stat(path)
			require.NoError(b, err)
			require.Less(b, file.Size(), int64(1e6))
			b.ReportMetric(float64(file.Size())/1e3, "file-kB")
			b.ReportMetric(float64(peak)/(1<<20), "heap-MiB")
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/event")
		})
	}
}
