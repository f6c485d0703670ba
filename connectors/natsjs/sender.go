package natsjs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The most that a sender has on its way.
const (
	maxFlying      = 512
	maxFlyingBytes = 8 << 20
)

// sender publishes messages that have ids, many at a time, and sends one again
// whose acknowledgement does not come.
type sender struct {
	js         jetstream.JetStream
	flying     []flight
	bytes      int
	reconnects uint64 // the connection's count when the first of flying was sent
}

type flight struct {
	message *nats.Msg
	ack     jetstream.PubAckFuture // nil if it could not be sent
	sent    time.Time
}

func (s *sender) send(ctx context.Context, m *nats.Msg) error {
	// Messages that a broken connection lost must not be overtaken.
	conn := s.js.Conn()
	reconnects := conn.Stats().Reconnects
	if !conn.IsConnected() || reconnects != s.reconnects {
		if err := s.settleAll(ctx); err != nil {
			return err
		}
		s.reconnects = reconnects
	}
	for len(s.flying) >= maxFlying || s.bytes >= maxFlyingBytes {
		if err := s.settleFirst(ctx); err != nil {
			return err
		}
	}
	ack, err := s.js.PublishMsgAsync(m, jetstream.WithRetryAttempts(0))
	s.flying = append(s.flying, flight{message: m, ack: ack, sent: time.Now()})
	s.bytes += len(m.Data)
	if err != nil {
		return s.settleAll(ctx)
	}
	return nil
}

// settleAll waits until every message is stored.
func (s *sender) settleAll(ctx context.Context) error {
	for len(s.flying) > 0 {
		if err := s.settleFirst(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *sender) settleFirst(ctx context.Context) error {
	f := s.flying[0]
	if awaitAck(ctx, f.ack, f.sent) == nil {
		if err := s.repeat(ctx, f.message); err != nil {
			return fmt.Errorf("publishing to %s: %w", f.message.Subject, err)
		}
	}
	s.flying[0] = flight{}
	s.flying = s.flying[1:]
	s.bytes -= len(f.message.Data)
	return nil
}

func (s *sender) repeat(ctx context.Context, m *nats.Msg) error {
	return retry(ctx, s.js.Conn(), m.Subject, func(ctx context.Context) error {
		_, err := s.js.PublishMsg(ctx, m)
		return explain(ctx, s.js, m.Subject, err)
	})
}

// awaitAck returns nil if a publish has failed, or is unanswered for too long. The
// message may have been stored all the same.
func awaitAck(ctx context.Context, future jetstream.PubAckFuture, sent time.Time) *jetstream.PubAck {
	if future == nil {
		return nil
	}
	select { // an answer that is there already comes before the timeout
	case ack := <-future.Ok():
		return ack
	default:
	}
	select {
	case ack := <-future.Ok():
		return ack
	case <-future.Err(): //nolint:errcheck // publishing again meets a lasting fault again
	case <-time.After(time.Until(sent.Add(requestTimeout))):
	case <-ctx.Done():
	}
	return nil
}

// explain turns a publish that nobody answered into a refusal, if that is because no
// stream stores its subject.
func explain(ctx context.Context, js jetstream.JetStream, subject string, err error) error {
	if !errors.Is(err, jetstream.ErrNoStreamResponse) {
		return err
	}
	_, absent := js.StreamNameBySubject(ctx, subject)
	if errors.Is(absent, jetstream.ErrStreamNotFound) {
		return fmt.Errorf("%w %s: %w", errNoStream, subject, absent)
	}
	return err
}
