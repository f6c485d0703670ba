package websocket

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	ws "github.com/coder/websocket"
)

// closeTimeout is how long the server has to answer a Close frame. It is short
// because a drain waits for it, and nothing depends on the answer.
const closeTimeout = 250 * time.Millisecond

var errCutOff = errors.New("a message was cut off")

// lostError is a failure that a new connection may cure.
type lostError struct{ error }

func (e lostError) Unwrap() error { return e.error }

// closedCleanly reports whether err is the server's Close frame between two messages,
// with no complaint. RFC 6455 lets such a frame have no code, and calls that 1005.
func closedCleanly(err error) bool {
	status := ws.CloseStatus(err)
	return (status == ws.StatusNormalClosure || status == ws.StatusNoStatusRcvd) && !errors.Is(err, errCutOff)
}

// connection is an open socket and the goroutines that watch it.
type connection struct {
	socket    *ws.Conn
	wire      *wire
	ctx       context.Context // ends with the cause of the socket's closing
	cancel    context.CancelCauseFunc
	watchers  sync.WaitGroup
	buffer    bytes.Buffer
	inMessage atomic.Bool // a message has begun to arrive, and has not ended
}

// connect dials and subscribes. The connection closes when ctx ends.
func (f *Feed[T]) connect(ctx context.Context) (_ *connection, err error) {
	var messages []string
	if f.Subscribe != nil {
		if messages, err = f.Subscribe(ctx); err != nil {
			return nil, fmt.Errorf("subscribing: %w", err)
		}
	}
	c := new(connection)
	if c.socket, c.wire, err = f.dial(ctx); err != nil {
		return nil, lostError{fmt.Errorf("connecting: %w", err)}
	}
	c.socket.SetReadLimit(f.MaxMessage)
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	c.watchers.Go(c.closeAtTheEnd)
	if err := c.subscribe(messages); err != nil {
		c.close()
		return nil, lostError{fmt.Errorf("subscribing: %w", err)}
	}
	c.watchers.Go(func() { c.watch(f.Ping) })
	if f.PingMessage != "" {
		c.watchers.Go(func() { c.beat(f.Ping, f.PingMessage) })
	}
	return c, nil
}

func (c *connection) subscribe(messages []string) error {
	for _, m := range messages {
		ctx, cancel := context.WithTimeout(c.ctx, handshakeTimeout)
		err := errors.Join(c.socket.Write(ctx, ws.MessageText, []byte(m)), ctx.Err())
		cancel()
		if err != nil {
			return err
		}
	}
	return nil
}

// beforeWaiting has f called within read, before each wait for the server. Its error
// fails that read. The closing handshake reads on another goroutine, and leaves f out.
func (c *connection) beforeWaiting(f func() error) {
	c.wire.beforeRead.Store(new(func() error {
		if c.ctx.Err() == nil {
			return f()
		}
		return nil
	}))
}

// read returns the next message, if it arrives whole.
func (c *connection) read() ([]byte, error) {
	// A context that can end costs a registration for each frame. Closing the
	// socket ends the read just as well.
	_, r, err := c.socket.Reader(context.Background())
	if err == nil {
		err = c.readRest(r)
	}
	switch {
	case c.ctx.Err() != nil:
		// Even with no error: the closing handshake reads from the socket too.
		return nil, context.Cause(c.ctx)
	case errors.Is(err, errHungUp):
		return nil, fmt.Errorf("%w: %w", err, io.EOF)
	case err != nil:
		return nil, err
	}
	return bytes.Clone(c.buffer.Bytes()), nil
}

func (c *connection) readRest(message io.Reader) error {
	c.inMessage.Store(true)
	defer c.inMessage.Store(false)
	c.buffer.Reset()
	if n, err := c.buffer.ReadFrom(message); err != nil {
		return fmt.Errorf("%w after %d bytes: %w", errCutOff, n, err)
	}
	return nil
}

// watch pings until the connection ends, and ends it if not a byte comes back.
//
// It does not ping while the pipeline holds the source back, or while a message
// is arriving. The pong would have to wait behind those bytes, and some servers
// give up on a connection when they cannot write one.
func (c *connection) watch(every time.Duration) {
	var before uint64
	for sleep(c.ctx, every) {
		steps := c.wire.steps.Load()
		reading, arriving := steps%2 == 1, c.inMessage.Load() && steps != before
		before = steps
		if !reading || arriving {
			continue
		}
		ctx, cancel := context.WithTimeout(c.ctx, every)
		err := c.socket.Ping(ctx)
		cancel()
		if errors.Is(err, context.DeadlineExceeded) && c.wire.steps.Load() == steps {
			c.cancel(fmt.Errorf("no answer to a ping in %v", every))
			_ = c.wire.Close() // nobody is there to answer a Close frame
		}
	}
}

// beat sends a message at every interval. A server that is busy with a backlog may
// not read it for long, so it has no deadline: closing the socket ends the write.
func (c *connection) beat(every time.Duration, message string) {
	for sleep(c.ctx, every) {
		_ = c.socket.Write(context.Background(), ws.MessageText, []byte(message)) // a broken socket fails the read too
	}
}

// closeAtTheEnd waits for the connection's context, and sends a Close frame.
func (c *connection) closeAtTheEnd() {
	<-c.ctx.Done()
	defer time.AfterFunc(closeTimeout, func() { _ = c.wire.Close() }).Stop()
	_ = c.socket.Close(ws.StatusNormalClosure, "") // the socket is closed whatever this returns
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
