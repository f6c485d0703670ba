package docs

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// The recipes of docs/recipes.md that examples/fetch does not hold, and the test of
// docs/testing.md.

func TestRecipeFanIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web, mail := make(chan string), make(chan string)
		p := stage.NewPipeline()
		jobs := operators.Merge( // each value is tagged 0 for web or 1 for mail
			source.Values(p, web, nil, source.OnArrival()),
			source.Values(p, mail, nil, source.OnArrival()))
		out, done := sink.Values(jobs), make(chan error)
		go func() { done <- p.Run(t.Context()) }()

		began := time.Now()
		for _, from := range []int{1, 1, 0, 1} {
			[]chan string{web, mail}[from] <- "job"
			assert.Equal(t, event.Tagged[string]{Source: from, Value: "job"}, <-out)
		}
		assert.Zero(t, time.Since(began), "a silent channel holds up no other")
		close(web)
		close(mail)
		require.NoError(t, <-done)
	})
}

func TestRecipeDeadLetters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, p, path := new(service), stage.NewPipeline(), t.TempDir()+"/dead.jsonl"
		ids := source.Slice(p, []int{1, 0, 2})
		accounts, failed := operators.TryMap(ids, api.Load, operators.Workers(8))
		sink.JSONL(failed, path, sink.Append()) // {"value":0,"err":"no such account"}
		good := sink.Collect(accounts)
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, []account{{1, true}, {2, false}}, good.Values())

		p = stage.NewPipeline()
		again := source.JSONLFunc(p, path, func(r *source.Record) (int, error) { return int(r.Int("value")), nil })
		retried := sink.Collect(again)
		lines := sink.Collect(source.JSONLFunc(p, path, func(r *source.Record) (string, error) { return r.Raw(), nil }))
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, []int{0}, retried.Values())
		assert.Equal(t, []string{`{"value":0,"err":"no such account"}`}, lines.Values())
	})
}

func serveEvents[T any](subscribers *sink.Subscribers[T]) http.HandlerFunc {
	type message struct {
		Missed int64
		Value  any // which keeps a struct in one piece
	}
	return func(w http.ResponseWriter, r *http.Request) {
		sub := subscribers.Subscribe(r.Context(), 256)
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()

		p := stage.NewPipeline(stage.Capacity(1))
		messages := operators.Map(source.Values(p, sub.Events(), nil), func(e event.Event[T]) message {
			return message{sub.Missed(), e.Value}
		})
		sink.JSONLTo(messages, eventWriter{w})
		if err := p.Run(r.Context()); err != nil && r.Context().Err() == nil {
			slog.Error("serving events", "err", err)
		}
	}
}

// eventWriter sends each line as an event.
type eventWriter struct{ http.ResponseWriter }

func (w eventWriter) Write(lines []byte) (int, error) {
	for line := range bytes.Lines(lines) {
		if _, err := fmt.Fprintf(w.ResponseWriter, "data: %s\n", line); err != nil {
			return 0, err
		}
	}
	return len(lines), http.NewResponseController(w.ResponseWriter).Flush()
}

func TestRecipeServerSentEvents(t *testing.T) {
	type alert struct {
		Text  string
		Level float64
		Err   error
	}
	raised := make(chan alert)
	p := stage.NewPipeline()
	alerts := source.Values(p, raised, nil)
	mux := http.NewServeMux()
	mux.Handle("GET /alerts", serveEvents(sink.Broadcast(alerts)))
	server := httptest.NewServer(mux)
	defer server.Close()
	done := make(chan error)
	go func() { done <- p.Run(t.Context()) }()

	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/alerts", nil)
	require.NoError(t, err)
	resp, err := server.Client().Do(req)
	require.NoError(t, err)
	defer func() { _ = resp.Body.Close() }()
	body := bufio.NewScanner(resp.Body)

	for want, a := range map[string]alert{
		`{"Text":"disk\nfull","Level":null,"Err":"EOF"}`: {"disk\nfull", math.NaN(), io.EOF},
		`{"Text":"","Level":"Infinity","Err":null}`:      {Level: math.Inf(1)},
	} {
		raised <- a
		require.True(t, body.Scan())
		assert.Equal(t, `data: {"missed":0,"value":`+want+"}", body.Text())
		require.True(t, body.Scan())
		assert.Empty(t, body.Text())
	}
	close(raised)
	require.NoError(t, <-done)
	assert.False(t, body.Scan(), "the response ends with the stream")
}

func TestRequestsAreCountedEachMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, paths := stage.NewPipeline(), make(chan string)
		requests := source.Values(p, paths, nil, source.OnArrival())
		counts := sink.Values(operators.Resample(requests, operators.Every(time.Minute), window.Size[string]()))
		done := make(chan error)
		go func() { done <- p.Run(t.Context()) }()

		began := time.Now()
		paths <- "/a"
		paths <- "/b"
		assert.Equal(t, 2.0, <-counts) // the fake clock jumps to the close of the bar
		assert.Equal(t, time.Minute, time.Since(began))

		p.Drain()
		require.NoError(t, <-done)
	})
}
