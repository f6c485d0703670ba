package natsjs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	requestTimeout = 5 * time.Second
	connectionPoll = 100 * time.Millisecond // how often a wait looks at the connection
)

// retry repeats a request until it succeeds, or [attempts] gives up. About is a
// part of the request's subject.
func retry(ctx context.Context, conn *nats.Conn, about string, request func(context.Context) error) error {
	var tries attempts
	for {
		err := attempt(ctx, conn, request)
		if err == nil {
			return ctx.Err()
		}
		if err := tries.failed(ctx, conn, about, err); err != nil {
			return err
		}
	}
}

// attempt makes one request. It makes none with no connection, since the client would
// send that at some later time. Nor does it wait for the answer beyond the connection's
// end, in which the request or the answer has probably been lost.
func attempt(ctx context.Context, conn *nats.Conn, request func(context.Context) error) error {
	return within(ctx, conn, requestTimeout, request)
}

// finish is attempt for a request that must be answered even if ctx has ended.
func finish(ctx context.Context, conn *nats.Conn, request func(context.Context) error) error {
	return attempt(context.WithoutCancel(ctx), conn, request)
}

// flush waits until the broker has taken, and answered, all that was sent before.
func flush(ctx context.Context, conn *nats.Conn, timeout time.Duration) error {
	return within(ctx, conn, timeout, conn.FlushWithContext)
}

func within(ctx context.Context, conn *nats.Conn, timeout time.Duration, request func(context.Context) error) error {
	reconnects := conn.Stats().Reconnects
	if !conn.IsConnected() {
		return nats.ErrDisconnected
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var watch func()
	watch = func() {
		if !conn.IsConnected() || conn.Stats().Reconnects != reconnects {
			cancel()
		} else if ctx.Err() == nil {
			time.AfterFunc(connectionPoll, watch)
		}
	}
	defer time.AfterFunc(connectionPoll, watch).Stop()
	return request(ctx)
}

type failuresKey struct{}

// countingFailures returns a context under which each attempt that is to be repeated is counted
// in a stage's stats.
func countingFailures(ctx context.Context, count func()) context.Context {
	return context.WithValue(ctx, failuresKey{}, count)
}

// attempts is a run of failures. It waits for as long as the client tries to
// reconnect, and gives up on a broker that is there but keeps failing.
type attempts struct {
	failingSince time.Time
	pause        time.Duration
}

// failed returns nil, after a pause, if another attempt is worth making.
func (a *attempts) failed(ctx context.Context, conn *nats.Conn, about string, err error) error {
	denied := denial(conn, about)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case conn.IsClosed():
		return errors.Join(nats.ErrConnectionClosed, conn.LastError())
	case errors.Is(err, errRecreated):
		return err
	case !conn.IsConnected():
		a.failingSince = time.Time{}
	case denied != nil && (errors.Is(err, context.DeadlineExceeded) || errors.Is(err, errSilent)):
		return denied
	case a.failingSince.IsZero():
		a.failingSince = time.Now()
	case time.Since(a.failingSince) > patience(err):
		last := conn.LastError()
		if errors.Is(last, nats.ErrPermissionViolation) {
			return fmt.Errorf("%w, after %w", err, last)
		}
		return err
	}
	if count, ok := ctx.Value(failuresKey{}).(func()); ok {
		count()
	}
	a.pause = min(max(2*a.pause, 5*time.Millisecond), 250*time.Millisecond)
	wait, cancel := context.WithTimeout(ctx, a.pause)
	defer cancel()
	<-wait.Done()
	return ctx.Err()
}

// denial returns the connection's last error if it explains why a request got no
// answer. The broker reports a missing permission only there.
func denial(conn *nats.Conn, about string) error {
	last := conn.LastError()
	if !errors.Is(last, nats.ErrPermissionViolation) {
		return nil
	}
	inboxes, _, _ := strings.Cut(conn.NewInbox(), ".")
	if strings.Contains(last.Error(), about) || strings.Contains(last.Error(), `Subscription to "`+inboxes) {
		return last
	}
	return nil
}

// idInProcess is the code of a cluster's refusal while it replicates a message of the
// same id.
const idInProcess = 10158

// patience is short for a refusal, and long enough otherwise for a cluster to
// elect a leader.
func patience(err error) time.Duration {
	const unavailable, offline, tooManyRequests = 10008, 10118, 10167
	if errors.Is(err, nats.ErrMaxPayload) {
		return 0
	}
	if errors.Is(err, errRefused) {
		return time.Second
	}
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		switch refusal.ErrorCode {
		case unavailable, offline, tooManyRequests, idInProcess, jetstream.JSErrCodeStreamWrongLastSequenceConstant:
		default:
			return time.Second
		}
	}
	return time.Minute
}
