package websocket_test

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"

	ws "github.com/coder/websocket"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/connectors/websocket"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// peer is the server's end of a connection. It ignores errors, since the client
// may hang up at any time.
type peer struct {
	*ws.Conn
	number int // of the connection, from 0
}

func (p peer) send(message string) {
	_ = p.Write(context.Background(), ws.MessageText, []byte(message))
}

func (p peer) count(from, to int) {
	for i := from; i < to; i++ {
		p.send(strconv.Itoa(i))
	}
}

func (p peer) receive() string {
	_, message, _ := p.Read(context.Background())
	return string(message)
}

func (p peer) finish() { _ = p.Close(ws.StatusNormalClosure, "") }

// handler runs script for each connection, and then drops it.
func handler(script func(peer)) http.Handler {
	var connections atomic.Int32
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c, err := ws.Accept(w, r, nil); err == nil {
			defer func() { _ = c.CloseNow() }()
			script(peer{c, int(connections.Add(1)) - 1})
		}
	})
}

// onLoopback starts a server and returns its URL.
func onLoopback(t testing.TB, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return "ws://" + server.Listener.Addr().String()
}

// pipes is a listener with no sockets, for synctest.
type pipes chan net.Conn

func (pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if c, ok := <-p; ok {
		return c, nil
	}
	return nil, net.ErrClosed
}

// buffered is a pipe whose small writes do not block, as on a socket.
type buffered struct {
	net.Conn
	queue  chan []byte
	closed context.CancelFunc
}

func withSendBuffer(c net.Conn) net.Conn {
	ctx, cancel := context.WithCancel(context.Background())
	b := buffered{c, make(chan []byte, 1000), cancel}
	go func() {
		for {
			select {
			case data := <-b.queue:
				_, _ = c.Write(data)
			case <-ctx.Done():
				return
			}
		}
	}()
	return b
}

func (b buffered) Write(data []byte) (int, error) {
	b.queue <- bytes.Clone(data)
	return len(data), nil
}
func (b buffered) Close() error { b.closed(); return b.Conn.Close() }

// inMemory starts a server and returns a feed of numbers from it.
func inMemory(t *testing.T, h http.Handler) websocket.Feed[int] {
	listener, server := make(pipes), &http.Server{Handler: h}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	feed := numbers("ws://feed.invalid")
	feed.Client = &http.Client{Transport: &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			listener <- far
			return withSendBuffer(near), nil
		},
	}}
	return feed
}

// numbers reads each message as an index and a value.
func numbers(url string) websocket.Feed[int] {
	return websocket.Feed[int]{URL: url, Decode: func(message []byte, emit func(event.Event[int])) error {
		n, err := strconv.Atoi(string(message))
		if err == nil {
			emit(event.Event[int]{Index: event.Index(n), Value: n})
		}
		return err
	}}
}

func collect(t *testing.T, feed websocket.Feed[int], opts ...source.Option) ([]int, error) {
	p := stage.NewPipeline()
	got := sink.Collect(websocket.Source(p, feed, opts...))
	err := p.Run(t.Context())
	return got.Values(), err
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
