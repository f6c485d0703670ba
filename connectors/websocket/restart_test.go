package websocket_test

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/websocket"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// These stand in a stream of numbers for the two ends of an outage.
const down, up = -1, -2

func markOutage(o websocket.Outage) []int {
	if o.Restored {
		return []int{up}
	}
	return []int{down}
}

// hundreds serves the next hundred numbers on each connection, and keeps it open.
func hundreds(p peer) {
	p.count(100*p.number, 100*p.number+100)
	p.receive()
}

// runForAMinute goes on from the checkpoints in dir, and returns all that was collected.
func runForAMinute(t *testing.T, dir string, feed websocket.Feed[int], opts ...source.Option) ([]int, stage.Stats, error) {
	p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
	s := websocket.Source(p, feed, opts...)
	got := sink.Collect(s)
	defer time.AfterFunc(time.Minute, p.Suspend).Stop()
	err := p.Run(t.Context())
	return got.Values(), s.Stats(), err
}

func TestARestartIsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, feed := t.TempDir(), inMemory(t, handler(hundreds))
		var calls []string
		var outages []websocket.Outage
		feed.Subscribe = func(context.Context) ([]string, error) {
			calls = append(calls, "Subscribe")
			return nil, nil
		}
		feed.OnOutage = func(o websocket.Outage) error {
			calls, outages = append(calls, "OnOutage"), append(outages, o)
			return nil
		}
		feed.OutageEvents = markOutage
		_, _, err := runForAMinute(t, dir, feed, source.Lateness(10))
		require.NoError(t, err)
		suspended := time.Now()
		time.Sleep(time.Hour)

		got, stats, err := runForAMinute(t, dir, feed, source.Lateness(10))
		require.NoError(t, err)
		assert.Equal(t, slices.Insert(upTo(190), 100, down, up), got)
		assert.Zero(t, stats.Dropped)
		require.Equal(t, []string{"Subscribe", "OnOutage", "Subscribe", "OnOutage"}, calls)
		for i, o := range outages {
			assert.WithinDuration(t, suspended, o.Since, time.Second)
			assert.ErrorContains(t, o.Cause, "restarted")
			assert.Equal(t, websocket.Outage{Since: o.Since, Cause: o.Cause, Restart: true, Attempts: i, Restored: i == 1}, o)
		}
	})
}

// The kill comes before any checkpoint but the one that a run begins with.
func TestARestartAfterAKillIsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, killed := t.TempDir(), filepath.Join(t.TempDir(), "killed")
		feed := inMemory(t, handler(hundreds))
		time.AfterFunc(time.Second, func() { assert.NoError(t, os.CopyFS(killed, os.DirFS(dir))) })
		_, _, err := runForAMinute(t, dir, feed)
		require.NoError(t, err)

		restarts := 0
		feed.OnOutage = func(o websocket.Outage) error {
			assert.True(t, o.Restart)
			restarts++
			return io.EOF
		}
		got, _, err := runForAMinute(t, killed, feed)
		require.NoError(t, err)
		assert.Empty(t, got)
		assert.Equal(t, 1, restarts)
	})
}

func TestARestartThatNobodyIsToldOfIsCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, feed := t.TempDir(), inMemory(t, handler(hundreds))
		for restarts := range 3 {
			_, stats, err := runForAMinute(t, dir, feed)
			require.NoError(t, err)
			assert.EqualValues(t, restarts, stats.Dropped)
		}
	})
}

func TestAReleasedCheckpointIsAnOutageToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/suspended")))
		feed := inMemory(t, handler(func(p peer) {
			p.count(95, 97)
			p.count(100, 112)
			p.receive()
		}))
		feed.OutageEvents = markOutage
		got, _, err := runForAMinute(t, dir, feed, source.Lateness(10))
		require.NoError(t, err)
		assert.Equal(t, append(upTo(95), 97, 98, 99, down, up, 95, 96, 100, 101), got)
	})
}

func TestARestartFailsIfItCannotConnect(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/suspended")))
		feed := inMemory(t, http.NotFoundHandler())
		feed.OutageEvents = markOutage
		_, _, err := runForAMinute(t, dir, feed, source.Lateness(10))
		assert.ErrorContains(t, err, "404")
	})
}

func TestOutageEventsPartTheConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var requests atomic.Int32
		script := handler(func(p peer) {
			if p.number == 0 {
				p.count(0, 100)
				return
			}
			p.count(95, 200) // the first five lie behind the old connection's last
			p.finish()
		})
		feed := inMemory(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if n := requests.Add(1); n == 2 || n == 3 {
				http.Error(w, "busy", http.StatusServiceUnavailable)
				return
			}
			script.ServeHTTP(w, r)
		}))
		feed.OutageEvents = markOutage
		feed.OnOutage = func(o websocket.Outage) error {
			if o.CloseCode == 1000 {
				return io.EOF
			}
			return nil
		}
		p := stage.NewPipeline()
		s := websocket.Source(p, feed, source.Lateness(10))
		got := sink.Collect(s)
		sink.Func(s, func(e event.Event[int]) error {
			if e.Value == down {
				assert.EqualValues(t, 1, requests.Load(), "it is known before the outage is over")
			}
			return nil
		})
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, slices.Concat(upTo(100), []int{down, up}, upTo(200)[95:]), got.Values())
		assert.Equal(t, []event.Index{98, 99, 99, 99, 99, 99, 99, 99, 99, 100}, got.Index()[98:108])
	})
}

func TestARestartAfterADrainIsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, feed := t.TempDir(), inMemory(t, handler(hundreds))
		feed.OutageEvents = markOutage
		p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
		sink.Collect(websocket.Source(p, feed))
		time.AfterFunc(time.Minute, p.Drain)
		require.NoError(t, p.Run(t.Context()))

		got, _, err := runForAMinute(t, dir, feed)
		require.NoError(t, err)
		assert.Equal(t, slices.Insert(upTo(200), 100, down, up), got)
	})
}
