package source_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestOnlyAFileThatIsReadToItsEndIsSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, p := newFollower(t, "f.csv"), stage.NewPipeline()
		s := source.CSV(p, f.path, "v", source.Follow(), source.IdleTimeout(time.Second), source.ExpectFrom(0),
			source.OnBadRow(func(e *source.FileError) {
				if strings.Contains(e.Text, "slow") {
					time.Sleep(10 * time.Millisecond)
				}
			}))
		sink.Discard(s)
		done := make(chan error)
		go func() { done <- p.Run(t.Context()) }()
		moved := func(meanwhile func()) float64 { // in ten seconds
			before := max(s.Stats().Watermark, 0)
			for range 100 {
				meanwhile()
				time.Sleep(100 * time.Millisecond)
			}
			return time.Duration(max(s.Stats().Watermark, 0) - before).Seconds()
		}

		assert.Zero(t, moved(func() {}), "before the file is there")
		f.write(f.path, "time,v\n1970-01-01T00:00:00Z,1\n")
		assert.InDelta(t, 10, moved(func() {}), 0.5)
		assert.InDelta(t, 10, moved(func() { f.write(f.path, "noise,1\n") }), 0.5, "while it grows with no event")
		f.write(f.path, strings.Repeat("slow"+strings.Repeat("w", 400)+",1\n", 1000))
		assert.InDelta(t, 0, moved(func() {}), 0.5, "in a backlog")
		assert.InDelta(t, 10, moved(func() {}), 0.5)
		p.Drain()
		require.NoError(t, <-done)
	})
}
