package stage_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// A source that polls, as one that follows a file does, sets its place far more
// often than its idle timeout.
func TestSettingThePlaceDoesNotEndASilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline(stage.Checkpoints(t.TempDir(), time.Hour))
		config := stage.SourceConfig{Name: "Poll", Kind: event.Times, IdleTimeout: time.Second}
		polled := stage.Resumable(p, config, func(ctx context.Context, e *stage.Emitter[int], place *stage.Place[int]) error {
			if err := e.Emit(0, 1); err != nil {
				return err
			}
			for ctx.Err() == nil {
				place.Set(1)
				time.Sleep(37 * time.Millisecond) // out of step with the heartbeat
			}
			return nil
		})
		sink.Discard(polled)
		wait := start(t, p)

		time.Sleep(950 * time.Millisecond)
		assert.Equal(t, event.Index(0), polled.Stats().Watermark)
		time.Sleep(2 * time.Second)
		assert.Equal(t, event.Index(2900*time.Millisecond), polled.Stats().Watermark)

		p.Drain()
		require.NoError(t, wait())
	})
}
