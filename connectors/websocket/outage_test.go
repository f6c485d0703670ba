package websocket_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	ws "github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/websocket"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

func TestReconnectsResubscribesAndReports(t *testing.T) {
	feed := numbers(onLoopback(t, handler(func(p peer) {
		assert.Equal(t, strconv.Itoa(p.number), p.receive())
		switch p.count(100*p.number, 100*p.number+100); p.number {
		case 1:
			_ = p.Close(ws.StatusGoingAway, "")
		case 2:
			p.finish()
		}
	})))
	subscriptions := 0
	feed.Subscribe = func(context.Context) ([]string, error) {
		subscriptions++
		return []string{strconv.Itoa(subscriptions - 1)}, nil
	}
	var outages []websocket.Outage
	feed.MinBackoff = time.Millisecond
	feed.OnOutage = func(o websocket.Outage) error {
		assert.Error(t, o.Cause)
		assert.WithinDuration(t, time.Now(), o.Since, time.Minute)
		o.Cause, o.Since = nil, time.Time{}
		if outages = append(outages, o); o.CloseCode == 1000 {
			return io.EOF
		}
		return nil
	}
	p := stage.NewPipeline()
	got := sink.Collect(websocket.Source(p, feed))
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, upTo(300), got.Values())
	assert.EqualValues(t, 3, p.Snapshot()[0].Failures)
	assert.Equal(t, []websocket.Outage{
		{}, {Attempts: 1, Restored: true},
		{CloseCode: 1001}, {CloseCode: 1001, Attempts: 1, Restored: true},
		{CloseCode: 1000},
	}, outages)
}

func TestBackoffDoublesAndStartsAgainAfterALastingConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var requests atomic.Int32
		script := handler(func(p peer) {
			if p.number == 2 {
				time.Sleep(8 * time.Second)
			}
		})
		feed := inMemory(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if n := requests.Add(1); n >= 2 && n <= 5 {
				http.Error(w, "busy", http.StatusServiceUnavailable)
				return
			}
			script.ServeHTTP(w, r)
		}))
		limits := []time.Duration{1, 2, 4, 8, 8, 8, 1}
		giveUp, last := errors.New("give up"), time.Now()
		feed.MinBackoff, feed.MaxBackoff = time.Second, 8*time.Second
		feed.OnOutage = func(o websocket.Outage) error {
			if o.Attempts > 0 {
				limit := limits[0] * time.Second
				assert.WithinRange(t, time.Now(), last.Add(limit/2), last.Add(limit), "%d waits left", len(limits))
				limits = limits[1:]
				if !o.Restored {
					assert.ErrorContains(t, o.Cause, "503")
				}
			}
			if last = time.Now(); len(limits) == 0 {
				return giveUp
			}
			return nil
		}
		_, err := collect(t, feed)
		assert.ErrorIs(t, err, giveUp)
	})
}

func TestDrainEndsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := stage.NewPipeline(), time.Now()
		feed := inMemory(t, handler(func(peer) {}))
		feed.MinBackoff = time.Hour
		feed.OnOutage = func(websocket.Outage) error { time.AfterFunc(time.Second, p.Drain); return nil }
		sink.Discard(websocket.Source(p, feed))
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, time.Second, time.Since(start))
	})
}

func TestPingFindsADeadPeer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, dead := time.Now(), make(chan struct{})
		defer close(dead)
		feed := inMemory(t, handler(func(p peer) {
			for range 3 {
				assert.Equal(t, "still here", p.receive())
			}
			<-dead
		}))
		feed.Ping, feed.PingMessage = time.Second, "still here"
		_, err := collect(t, feed)
		assert.ErrorContains(t, err, "no answer to a ping in 1s")
		assert.WithinRange(t, time.Now(), start.Add(4*time.Second), start.Add(5*time.Second))
	})
}

func TestBackpressureIsNoOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const n = 1000
		var sent atomic.Int32
		feed := inMemory(t, handler(func(p peer) {
			p.CloseRead(context.Background())
			for i := range n {
				p.count(i, i+1)
				sent.Add(1)
			}
			p.finish()
		}))
		feed.Ping = time.Second
		p := stage.NewPipeline(stage.BatchSize(4))
		s := websocket.Source(p, feed)
		got := sink.Collect(s)
		sink.Func(s, func(e event.Event[int]) error {
			if e.Value == 0 {
				time.Sleep(time.Minute) // longer than the server will wait to write a pong
				assert.Less(t, sent.Load(), int32(100))
			}
			return nil
		})
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, upTo(n), got.Values())
	})
}
