package websocket

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	ws "github.com/coder/websocket"
)

// lostError is a failure that a new connection may cure.
type lostError struct{ error }

func (e lostError) Unwrap() error { return e.error }

// connection is an open socket and the goroutines that watch it.
type connection struct {
	socket   *ws.Conn
	ctx      context.Context // ends with the cause of the socket's closing
	cancel   context.CancelCauseFunc
	watchers sync.WaitGroup
	buffer   bytes.Buffer
	// steps counts the starts and ends of reads, so it is odd during one.
	steps atomic.Uint64
}

// connect dials and subscribes. The connection closes when ctx ends.
func (f *Feed[T]) connect(ctx context.Context) (_ *connection, err error) {
	var messages []string
	if f.Subscribe != nil {
		if messages, err = f.Subscribe(ctx); err != nil {
			return nil, fmt.Errorf("subscribing: %w", err)
		}
	}
	socket, _, err := ws.Dial(ctx, f.URL, &ws.DialOptions{HTTPClient: f.Client, HTTPHeader: f.Header}) //nolint:bodyclose // Dial closes it
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		return nil, lostError{fmt.Errorf("connecting: %w", err)}
	}
	socket.SetReadLimit(f.MaxMessage)
	c := &connection{socket: socket}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	c.watchers.Go(func() {
		<-c.ctx.Done()
		_ = socket.CloseNow() // fails only if it is closed already
	})
	for _, m := range messages {
		if err := c.send(m, handshakeTimeout); err != nil {
			c.close()
			return nil, lostError{fmt.Errorf("subscribing: %w", err)}
		}
	}
	c.watchers.Go(func() { c.keepAlive(f.Ping, f.PingMessage) })
	return c, nil
}

func (c *connection) send(message string, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(c.ctx, timeout)
	defer cancel()
	return c.socket.Write(ctx, ws.MessageText, []byte(message))
}

func (c *connection) read() ([]byte, error) {
	c.steps.Add(1)
	// A context that can end costs a registration for each frame. Closing the
	// socket ends the read just as well.
	_, r, err := c.socket.Reader(context.Background())
	if c.buffer.Reset(); err == nil {
		_, err = c.buffer.ReadFrom(r)
	}
	c.steps.Add(1)
	if err != nil && c.ctx.Err() != nil {
		err = context.Cause(c.ctx)
	}
	return bytes.Clone(c.buffer.Bytes()), err
}

// keepAlive pings until the connection ends. A pong is seen only during a
// read, and behind earlier messages, so a missing one proves nothing unless one
// read has waited all along.
func (c *connection) keepAlive(every time.Duration, message string) {
	for sleep(c.ctx, every) {
		if message != "" {
			_ = c.send(message, every) // a broken socket fails the read too
		}
		before := c.steps.Load()
		ctx, cancel := context.WithTimeout(c.ctx, every)
		err := c.socket.Ping(ctx)
		cancel()
		if errors.Is(err, context.DeadlineExceeded) && before%2 == 1 && c.steps.Load() == before {
			c.cancel(fmt.Errorf("no answer to a ping in %v", every))
		}
	}
}

func (c *connection) close() {
	c.cancel(nil)
	c.watchers.Wait()
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	timer, cancel := context.WithTimeout(ctx, d)
	defer cancel()
	<-timer.Done()
	return ctx.Err() == nil
}
