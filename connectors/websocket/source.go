package websocket

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	ws "github.com/coder/websocket"

	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// Source emits the events of a feed. Its indexes are ticks unless the option
// [source.Times] or [source.OnArrival] says otherwise. The feed's functions are
// called one at a time, on the stage's goroutine.
//
// If a run's first connection cannot be made, the run fails. While the pipeline
// is full the socket is not read; [source.DropOldest] keeps it flowing. On a drain
// the source finishes the message in hand and sends a Close frame. A
// [source.IdleTimeout] counts only time in which it is connected and subscribed.
func Source[T any](p *stage.Pipeline, feed Feed[T], opts ...source.Option) stage.Stream[T] {
	host, err := feed.prepare()
	config := stage.SourceConfig{
		Name: "WebSocket(" + host + ")", Err: err, Kind: event.Ticks, Columns: []string{}, AcceptAfterDrain: true,
		State: stage.Stateless(),
	}
	for _, opt := range opts {
		if opt != nil {
			opt(&config)
		}
	}
	return stage.Source(p, config, func(ctx context.Context, e *stage.Emitter[T]) error {
		r := reader[T]{Feed: feed, emitter: e, backoff: feed.MinBackoff}
		err := r.run(ctx)
		// Only a bare io.EOF is the user's word that the stream is over. A
		// broken socket or a truncated message may wrap one.
		if _, lost := errors.AsType[lostError](err); err == io.EOF || lost && ctx.Err() != nil { //nolint:errorlint // see above
			return nil
		}
		return err
	})
}

// reader follows a feed across connections.
type reader[T any] struct {
	Feed[T]
	emitter  *stage.Emitter[T]
	messages int64
	backoff  time.Duration
}

func (r *reader[T]) run(ctx context.Context) error {
	r.emitter.CaughtUp(false)
	c, err := r.connectFirst(ctx)
	for err == nil {
		opened := time.Now()
		err = r.receive(ctx, c)
		lost, ok := errors.AsType[lostError](err)
		status := ws.CloseStatus(err)
		switch {
		case !ok || ctx.Err() != nil:
			return err
		case !r.reconnects() && closedCleanly(err):
			return nil
		case !r.reconnects():
			return fmt.Errorf("the connection was lost (set OnOutage to reconnect): %w", err)
		case time.Since(opened) >= r.MaxBackoff:
			r.backoff = r.MinBackoff
		}
		c, err = r.reconnect(ctx, Outage{Since: time.Now(), Cause: lost.error, CloseCode: max(0, int(status))})
	}
	return err
}

// receive decodes messages until something fails or ctx ends, and closes c.
func (r *reader[T]) receive(ctx context.Context, c *connection) (err error) {
	defer c.close()
	r.emitter.CaughtUp(true)
	defer r.emitter.CaughtUp(false)
	g := gatherer[T]{emitter: r.emitter}
	defer func() {
		g.flush()
		err = cmp.Or(g.err, err)
	}()
	c.beforeWaiting(func() error {
		g.flush()
		return g.err
	})
	emit := g.add
	for ctx.Err() == nil {
		message, err := c.read()
		if errors.Is(err, ws.ErrMessageTooBig) {
			return fmt.Errorf("message %d is larger than MaxMessage, %d bytes", r.messages, r.MaxMessage)
		} else if err != nil {
			return lostError{err}
		}
		err = r.Decode(message, emit)
		g.flushIfDue()
		switch {
		case g.err != nil:
			return g.err
		case err == io.EOF: //nolint:errorlint // a wrapped one is a failure
			return err
		case err != nil:
			return fmt.Errorf("decoding message %d: %w", r.messages, err)
		}
		r.messages++
	}
	return ctx.Err()
}
