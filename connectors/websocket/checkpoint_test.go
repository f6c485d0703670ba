package websocket_test

import (
	"context"
	"os"
	"testing"
	"testing/synctest"
	"time"

	ws "github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/websocket"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestASuspendKeepsWhatWasHeldForReordering(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, closed := t.TempDir(), make(chan ws.StatusCode, 1)
		feed := inMemory(t, handler(func(p peer) {
			if p.number > 0 {
				p.count(95, 97)
				p.count(100, 200)
				p.finish()
				return
			}
			p.count(0, 95)
			p.count(97, 100)
			_, _, err := p.Read(context.Background())
			closed <- ws.CloseStatus(err)
		}))
		for _, want := range []int{90, 200} {
			p := stage.NewPipeline(stage.Checkpoints(dir, time.Second))
			got := sink.Collect(websocket.Source(p, feed, source.Lateness(10)))
			suspension := time.AfterFunc(time.Minute, p.Suspend)
			require.NoError(t, p.Run(t.Context()))
			suspension.Stop()
			assert.Equal(t, upTo(want), got.Values())
		}
		assert.Equal(t, ws.StatusNormalClosure, <-closed)
	})
}

// Release 23f4fe7 wrote testdata/suspended. It had collected 0 to 89, and held 90 to
// 94 and 97 to 99 for reordering.
func TestAReleasedCheckpointGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/suspended")))
		feed := inMemory(t, handler(func(p peer) {
			p.count(95, 97)
			p.count(100, 200)
			p.finish()
		}))
		p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
		got := sink.Collect(websocket.Source(p, feed, source.Lateness(10)))
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, upTo(200), got.Values())
	})
}
