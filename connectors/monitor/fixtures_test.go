package monitor_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type ints = stage.Stream[int]

func bubble(t *testing.T, name string, f func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, f) })
}

// pass lets time go by in a bubble, and the stages come to rest.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// start runs a pipeline until stop is called or the test ends.
func start(t *testing.T, p *stage.Pipeline) (stop func() error) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- p.Run(ctx) }()
	stop = sync.OnceValue(func() error { cancel(); return <-done })
	t.Cleanup(func() { _ = stop() })
	return stop
}

// feed is a live source of times.
type feed chan event.Event[int]

func newFeed(p *stage.Pipeline, opts ...source.Option) (feed, ints) {
	f := make(feed)
	return f, source.Chan(p, f, append(opts, source.Times())...)
}

func (f feed) send(age time.Duration, v int) {
	f <- event.Event[int]{Index: event.Index(time.Now().Add(-age).UnixNano()), Value: v}
	synctest.Wait()
}

func numbers(p *stage.Pipeline, n int) ints { return source.Slice(p, make([]int, n)) }

// gate stalls a sink while it is locked, or until the test ends.
type gate chan struct{}

func (g gate) lock()   { g <- struct{}{} }
func (g gate) unlock() { <-g }

func gated[T any](t *testing.T, s stage.Stream[T]) gate {
	g := make(gate, 1)
	sink.Func(s, func(event.Event[T]) error {
		select {
		case g <- struct{}{}:
			g.unlock()
		case <-t.Context().Done():
		}
		return nil
	})
	return g
}

// failing returns a pipeline whose sink "db" fails.
func failing(opts ...stage.Option) *stage.Pipeline {
	p := stage.NewPipeline(opts...)
	sink.Func(numbers(p, 1).ReadBy("db"), func(event.Event[int]) error { return errors.New("no") })
	return p
}

// quiet returns a pipeline that runs until it is stopped.
func quiet(opts ...stage.Option) *stage.Pipeline {
	p := stage.NewPipeline(opts...)
	_, s := newFeed(p)
	sink.Discard(s)
	return p
}

func get(h http.Handler, target string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(http.MethodGet, target, nil))
	return w
}

// overview is a part of the page's JSON.
type overview struct {
	Pipelines []listed
	Shown     struct {
		listed
		Explain    string
		Bottleneck int
		FailedRuns struct{ Count int } `json:"failed_runs"`
		Stages     []struct {
			Name string
			In   int
		}
	}
}

type listed struct{ Name, Partition, Status string }

func look(t *testing.T, h http.Handler, query string) (o overview) {
	require.NoError(t, json.Unmarshal(get(h, "/?json&"+query).Body.Bytes(), &o))
	return o
}
