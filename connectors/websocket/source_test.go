package websocket_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	ws "github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/websocket"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestSubscribesAndReadsToANormalClosure(t *testing.T) {
	const n = 50_000
	script := handler(func(p peer) {
		assert.Equal(t, []string{"login", "trades"}, []string{p.receive(), p.receive()})
		p.count(0, n)
		p.finish()
	})
	feed := numbers(onLoopback(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "braid", r.Header.Get("X-Client"))
		script.ServeHTTP(w, r)
	})))
	feed.Header = http.Header{"X-Client": {"braid"}}
	feed.Subscribe = func(context.Context) ([]string, error) { return []string{"login", "trades"}, nil }
	got, err := collect(t, feed)
	require.NoError(t, err)
	assert.Equal(t, upTo(n), got)
}

func TestDecodeMayKeepTheMessageAndEmitAnyNumber(t *testing.T) {
	feed := websocket.Feed[[]byte]{
		URL: onLoopback(t, handler(func(p peer) {
			p.send("a b")
			p.send("")
			_ = p.Write(t.Context(), ws.MessageBinary, []byte("\xff"))
			p.finish()
		})),
		Decode: func(message []byte, emit func(event.Event[[]byte])) error {
			for word := range bytes.FieldsSeq(message) {
				emit(event.Event[[]byte]{Value: word})
			}
			return nil
		},
	}
	p := stage.NewPipeline()
	got := sink.Collect(websocket.Source(p, feed))
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, [][]byte{{'a'}, {'b'}, {0xff}}, got.Values())
}

func TestSourceOptionsApply(t *testing.T) {
	feed := numbers(onLoopback(t, handler(func(p peer) {
		for _, m := range []string{"1", "0", "2"} {
			p.send(m)
		}
		p.finish()
	})))
	_, err := collect(t, feed)
	assert.ErrorContains(t, err, "row 1: the index steps back from 1 to 0")
	got, err := collect(t, feed, source.Lateness(1))
	require.NoError(t, err)
	assert.Equal(t, upTo(3), got)
}

func TestOnlyABareEOFEndsTheStream(t *testing.T) {
	feed := numbers(onLoopback(t, handler(func(p peer) { p.send("0"); p.receive() })))
	decode := feed.Decode
	for end, clean := range map[error]bool{io.EOF: true, fmt.Errorf("truncated: %w", io.EOF): false} {
		feed.Decode = func(message []byte, emit func(event.Event[int])) error {
			require.NoError(t, decode(message, emit))
			return end
		}
		if got, err := collect(t, feed); clean {
			require.NoError(t, err)
			assert.Equal(t, []int{0}, got)
		} else {
			assert.ErrorIs(t, err, end)
		}
	}
}

func TestFailuresNameTheirCauseAndHideTheURL(t *testing.T) {
	type feed = websocket.Feed[int]
	goOn := func(websocket.Outage) error { return nil }
	elsewhere := onLoopback(t, handler(func(peer) { t.Error("the redirect was followed") }))
	for _, tc := range []struct {
		want   string
		server http.Handler
		change func(*feed)
	}{
		{"decoding message 2: strconv.Atoi", handler(func(p peer) { p.count(0, 2); p.send("x") }), func(f *feed) { f.OnOutage = goOn }},
		{"message 1 is larger than MaxMessage, 100 bytes", handler(func(p peer) {
			p.send(strings.Repeat("0", 100))
			p.send(strings.Repeat("0", 101))
			p.receive()
		}), func(f *feed) { f.MaxMessage, f.OnOutage = 100, goOn }},
		{"the connection was lost (set OnOutage to reconnect)", handler(func(p peer) { p.count(0, 2) }), func(*feed) {}},
		{"too many requests", handler(func(p peer) { _ = p.Close(ws.StatusPolicyViolation, "too many requests") }), func(*feed) {}},
		{"but got 404", http.NotFoundHandler(), func(f *feed) { f.OnOutage = goOn }},
		{"but got 302", http.RedirectHandler("http"+elsewhere[2:], http.StatusFound), func(*feed) {}},
		{"connecting: EOF", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), func(*feed) {}},
		{"subscribing: no token", nil, func(f *feed) {
			f.Subscribe = func(context.Context) ([]string, error) { return nil, errors.New("no token") }
		}},
		{"the URL must have the form", nil, func(f *feed) { f.URL = "http" + f.URL[2:] }},
		{"the URL must have the form", nil, func(f *feed) { f.URL = " " + f.URL }},
		{"no Decode function", nil, func(f *feed) { f.Decode = nil }},
		{"must not be negative", nil, func(f *feed) { f.Ping = -1 }},
		{"MinBackoff 2s is above MaxBackoff 1s", nil, func(f *feed) { f.MinBackoff, f.MaxBackoff = 2*time.Second, time.Second }},
	} {
		f := numbers(onLoopback(t, tc.server) + "/secret?key=secret")
		tc.change(&f)
		_, err := collect(t, f)
		require.ErrorContains(t, err, tc.want)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestStopsWhileTheServerIsSilent(t *testing.T) {
	for _, want := range []error{nil, context.Canceled} {
		synctest.Test(t, func(t *testing.T) {
			feed := inMemory(t, handler(func(p peer) { p.count(0, 3); p.receive() }))
			feed.OnOutage = func(o websocket.Outage) error { return fmt.Errorf("stopping is no outage: %v", o) }
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			p := stage.NewPipeline()
			got := sink.Collect(websocket.Source(p, feed))
			if want == nil {
				stop = p.Drain
			}
			time.AfterFunc(time.Hour, stop)
			require.ErrorIs(t, p.Run(ctx), want)
			assert.Equal(t, upTo(3), got.Values())
		})
	}
}
