package mqtt

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	minBackoff = 50 * time.Millisecond
	maxBackoff = 5 * time.Second

	// A broker that accepts this many connections in a row, and ends each within shortLife,
	// has something against the client.
	maxShortLives = 10
	shortLife     = 2 * time.Second
)

// lostError is the end of a connection.
type lostError struct{ error }

func (e lostError) Unwrap() error { return e.error }

// link is a client's connections to its broker, one after another.
type link struct {
	endpoint
	clientID string
	expiry   uint32 // of the session, in seconds

	countFailure func() // in the stage's stats

	conn       *connection // the latest; nil before the first
	shortLives int
}

// open makes the first connection. It tries once, so that a deploy with a wrong address or
// password fails at once.
func (l *link) open(ctx context.Context) error {
	c, err := l.connect(ctx, l.clientID, l.expiry)
	switch {
	case err == nil:
		l.conn = c
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return fmt.Errorf("connecting to %s: %w", l.address, err)
}

// reopen replaces the connection if err is its end, and otherwise returns err. It tries
// until the broker refuses for good, OnOutage gives up or ctx ends.
func (l *link) reopen(ctx context.Context, err error) error {
	lost, ok := errors.AsType[lostError](err)
	if !ok {
		return err
	}
	l.close()
	if l.shortLives++; time.Since(l.conn.opened) >= shortLife {
		l.shortLives = 0
	}
	err = fmt.Errorf("the connection to %s was lost: %w", l.address, lost.error)
	if l.shortLives >= maxShortLives {
		return fmt.Errorf("%w; that is %d times in quick succession, so another client may have the ClientID %q, "+
			"or the broker objects to a message: its log says which", err, l.shortLives, l.clientID)
	}
	for wait := minBackoff; ; wait = min(2*wait, maxBackoff) {
		if _, refused := errors.AsType[refusal](err); refused {
			return err
		}
		l.countFailure()
		if l.OnOutage != nil {
			if err := l.OnOutage(err); err != nil {
				return err
			}
		}
		select {
		case <-time.After(wait - rand.N(wait/2)): // so that clients dropped together do not return together
		case <-ctx.Done():
			return ctx.Err()
		}
		if err = l.open(ctx); err == nil || ctx.Err() != nil {
			return err
		}
		l.shortLives = 0 // the broker is down, which is another matter
	}
}

func (l *link) close() {
	if l.conn != nil {
		l.conn.close()
	}
}
