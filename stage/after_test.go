package stage_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

func TestAfterRun(t *testing.T) {
	type ending = func(*stage.Pipeline, feed, context.CancelFunc)
	for name, c := range map[string]struct {
		end    ending
		failed bool
	}{
		"drain":   {func(p *stage.Pipeline, _ feed, _ context.CancelFunc) { p.Drain() }, false},
		"suspend": {func(p *stage.Pipeline, _ feed, _ context.CancelFunc) { p.Suspend() }, false},
		"cancel":  {func(_ *stage.Pipeline, _ feed, cancel context.CancelFunc) { cancel() }, false},
		"error":   {func(_ *stage.Pipeline, in feed, _ context.CancelFunc) { in.send(1, 1) }, true},
	} {
		bubble(t, name, func(t *testing.T) {
			p := saved(t.TempDir())
			in, s := newFeed(p)
			sink.Func(s, func(event.Event[int]) error { return errors.New("no") })
			var told []bool
			tell := func(failed bool) { told = append(told, failed) }
			p.AfterRun(tell)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() {
				time.Sleep(time.Second)
				c.end(p, in, cancel)
			}()
			_ = p.Run(ctx)
			assert.Equal(t, []bool{c.failed}, told)

			require.ErrorContains(t, p.Run(ctx), "already run")
			p.AfterRun(tell)
			assert.Equal(t, []bool{c.failed, c.failed}, told)
			assert.False(t, p.Snapshot()[0].Failed)
			assert.Equal(t, c.failed, p.Snapshot()[1].Failed)
		})
	}
}

func TestBottleneck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		sink.Discard(slowly(runningSum(counting(p, 1000)), time.Second))
		_, found := p.Bottleneck()
		assert.False(t, found, "before the run")

		wait := start(t, p)
		pass(100500 * time.Millisecond)
		place, found := p.Bottleneck()
		assert.True(t, found)
		assert.Equal(t, 2, place)

		pass(899 * time.Second)
		_, found = p.Bottleneck()
		assert.False(t, found, "it is busy with the last event, but holds nothing back")
		require.NoError(t, wait())
	})
}
