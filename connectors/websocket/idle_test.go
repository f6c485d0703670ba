package websocket_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/websocket"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestOnlyRealSilenceMovesTheWatermark(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		connect, hangUp := make(chan struct{}), make(chan struct{})
		feed := inMemory(t, handler(func(p peer) {
			p.CloseRead(t.Context()) // it answers pings
			<-hangUp
		}))
		feed.Subscribe = func(context.Context) ([]string, error) { <-connect; return nil, nil }
		feed.OnOutage = func(websocket.Outage) error { return nil }
		p := stage.NewPipeline()
		s := websocket.Source(p, feed, source.Times(), source.IdleTimeout(time.Second), source.ExpectFrom(0))
		sink.Discard(s)
		done := make(chan error)
		go func() { done <- p.Run(t.Context()) }()
		inAMinute := func() float64 {
			before := max(s.Stats().Watermark, 0)
			time.Sleep(time.Minute)
			return time.Duration(max(s.Stats().Watermark, 0) - before).Seconds()
		}

		assert.Zero(t, inAMinute(), "in a slow start")
		connect <- struct{}{}
		assert.InDelta(t, 60, inAMinute(), 1)
		hangUp <- struct{}{}
		assert.InDelta(t, 0, inAMinute(), 1, "in an outage")
		connect <- struct{}{}
		assert.InDelta(t, 60, inAMinute(), 1)
		p.Drain()
		require.NoError(t, <-done)
		close(hangUp)
	})
}
