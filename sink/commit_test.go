package sink_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

func TestNoFileIsReplacedIfAnotherCannotBeWritten(t *testing.T) {
	for name, write := range map[string]func(*stage.Pipeline, stage.Stream[float64], string){
		"plot.svg": func(p *stage.Pipeline, s stage.Stream[float64], path string) {
			sink.Plot(p, path, "", sink.Panel("", sink.Line("a", s), sink.Points("b", s)))
		},
		"rows.jsonl": func(_ *stage.Pipeline, s stage.Stream[float64], path string) { sink.JSONL(s, path) },
	} {
		synctest.Test(t, func(t *testing.T) {
			kept, blocked := fileHolding(t, "old"), filepath.Join(t.TempDir(), name)
			require.NoError(t, os.Mkdir(blocked, 0o700))
			p := stage.NewPipeline()
			sink.CSV(plotFeed(p, event.Ticks, 10, 1, plotWave, nil), kept)
			write(p, plotFeed(p, event.Ticks, 10, 1, plotWave, func(context.Context) error {
				synctest.Wait() // the CSV file is ready, and waits for the rest
				return nil
			}), blocked)
			require.ErrorContains(t, p.Run(t.Context()), blocked)
			assertHolds(t, kept, "old")
			left, _ := os.ReadDir(filepath.Dir(kept))
			assert.Len(t, left, 1)
		})
	}
}

func TestTwoSinksCannotReplaceOnePath(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	p := stage.NewPipeline()
	s := plotFeed(p, event.Ticks, 10, 1, plotWave, nil)
	sink.CSV(s, "out.svg")
	sink.Plot(p, filepath.Join(dir, "out.svg"), "", sink.Panel("", sink.Line("a", s), sink.Line("b", s)))
	assert.ErrorContains(t, p.Run(t.Context()), filepath.Base(dir))
	assert.NoFileExists(t, "out.svg")

	p = stage.NewPipeline()
	s = plotFeed(p, event.Ticks, 10, 1, plotWave, nil)
	for range 2 {
		sink.CSV(s, os.DevNull)
		sink.JSONL(s, "shared.jsonl", sink.Append())
	}
	assert.NoError(t, p.Run(t.Context()))
}
