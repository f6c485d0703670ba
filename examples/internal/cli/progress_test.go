package cli

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

func TestProgressShowsOnlyInALongRun(t *testing.T) {
	const line = "1 rows in 1s, 25% of 8.0 MB, 3s left"
	for length, want := range map[time.Duration]string{
		quietFor / 2:        "",
		quietFor + redraw/2: "\r" + line + "\r\r" + strings.Repeat(" ", len(line)) + "\r",
	} {
		synctest.Test(t, func(t *testing.T) {
			p := stage.NewPipeline()
			sink.Discard(stage.Source(p, stage.SourceConfig{Name: "file"}, func(_ context.Context, e *stage.Emitter[int]) error {
				defer time.Sleep(length)
				e.Progress(2e6, 8e6)
				return e.Emit(1, 1)
			}))
			var stderr strings.Builder
			stop := (&screen{stderr: &stderr}).showProgress(p, true)
			require.NoError(t, p.Run(t.Context()))
			stop()
			assert.Equal(t, want, stderr.String())
		})
	}
}
