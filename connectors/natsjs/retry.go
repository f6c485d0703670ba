package natsjs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const requestTimeout = 5 * time.Second

// retry repeats a request until it succeeds. It waits for as long as the client
// tries to reconnect, and gives up on a broker that is there but keeps failing.
func retry(ctx context.Context, conn *nats.Conn, request func(context.Context) error) error {
	var failingSince time.Time
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		attempt, cancel := context.WithTimeout(ctx, requestTimeout)
		err := request(attempt)
		cancel()
		switch {
		case err == nil || ctx.Err() != nil:
			return ctx.Err()
		case conn.IsClosed():
			return errors.Join(nats.ErrConnectionClosed, conn.LastError())
		case !conn.IsConnected():
			failingSince = time.Time{}
		case failingSince.IsZero():
			failingSince = time.Now()
		case time.Since(failingSince) > patience(err):
			if last := conn.LastError(); errors.Is(last, nats.ErrPermissionViolation) {
				return fmt.Errorf("%w, after %w", err, last)
			}
			return err
		}
		wait, cancel := context.WithTimeout(ctx, pause)
		<-wait.Done()
		cancel()
	}
}

// patience is short for a refusal, and long enough otherwise for a cluster to
// elect a leader.
func patience(err error) time.Duration {
	const unavailable, offline, tooManyRequests = 10008, 10118, 10167
	if errors.Is(err, nats.ErrMaxPayload) {
		return 0
	}
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		switch refusal.ErrorCode {
		case unavailable, offline, tooManyRequests, jetstream.JSErrCodeStreamWrongLastSequenceConstant:
		default:
			return time.Second
		}
	}
	return time.Minute
}
