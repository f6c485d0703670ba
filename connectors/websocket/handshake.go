package websocket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"time"

	ws "github.com/coder/websocket"
)

const handshakeTimeout = 30 * time.Second

// refusal is a handshake that the server answered with another status than 101.
type refusal struct {
	error
	status     int
	retryAfter time.Duration
}

func (r refusal) Unwrap() error { return r.error }

// dial makes the handshake.
func (f *Feed[T]) dial(ctx context.Context) (*ws.Conn, *wire, error) {
	client := *f.Client
	below := &wire{transport: client.Transport}
	if below.transport == nil {
		below.transport = http.DefaultTransport
	}
	client.Transport, client.Timeout = below, cmp.Or(client.Timeout, handshakeTimeout)
	options := ws.DialOptions{HTTPClient: &client, HTTPHeader: f.Header, Subprotocols: f.Subprotocols}
	if f.Compression {
		options.CompressionMode = ws.CompressionContextTakeover
	}
	socket, response, err := ws.Dial(ctx, f.URL, &options) //nolint:bodyclose // Dial closes it
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // the URL may hold a secret
	}
	if err == nil || response == nil || response.StatusCode == http.StatusSwitchingProtocols {
		return socket, below, err
	}
	wait := retryAfter(response.Header)
	if wait > 0 {
		err = fmt.Errorf("%w, with Retry-After %v", err, wait)
	}
	return nil, nil, refusal{err, response.StatusCode, wait}
}

// retryAfter reads that header, as seconds or as a date. A date is measured from
// the server's own, if it gives one, since the clocks may differ.
func retryAfter(h http.Header) time.Duration {
	text := h.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 64); err == nil {
		return time.Duration(min(seconds, math.MaxInt32)) * time.Second
	}
	until, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(h.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(until.Sub(now), 0)
}
