package natsjs

import (
	"context"
	"errors"
	"fmt"
	"maps"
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
	js           jetstream.JetStream
	allowRepeats bool
	run          *string // names the messages of this sink, as a checkpoint has left it

	flying     []flight
	bytes      int
	reconnects uint64 // the connection's count when the first of flying was sent
	server     string // and the id of its server

	acked     map[string]uint64 // for each stream, a sequence that all of flying come after
	storedNew bool              // the broker has stored a message that was no repeat
	earlier   *mark             // if set, a killed run may have stored any of flying since then
	blind     bool              // the user may not look at streams, and allows repeats
}

type flight struct {
	message *nats.Msg
	ack     jetstream.PubAckFuture // nil if it could not be sent
	sent    time.Time
}

func newSender(js jetstream.JetStream, allowRepeats bool, run *string) *sender {
	return &sender{js: js, allowRepeats: allowRepeats, run: run, acked: map[string]uint64{}}
}

func (s *sender) send(ctx context.Context, m *nats.Msg) error {
	if err := s.awaitRoom(ctx); err != nil {
		return err
	}
	sent := time.Now()
	ack, err := s.js.PublishMsgAsync(m, jetstream.WithRetryAttempts(0))
	s.flying = append(s.flying, flight{message: m, ack: ack, sent: sent})
	s.bytes += len(m.Data)
	if err != nil {
		return s.settleAll(ctx)
	}
	return nil
}

// awaitRoom waits until a message can leave at once, behind all that are on their way.
func (s *sender) awaitRoom(ctx context.Context) error {
	for len(s.flying) >= maxFlying || s.bytes >= maxFlyingBytes {
		if err := s.settleFirst(ctx); err != nil {
			return err
		}
	}
	conn := s.js.Conn()
	if s.server != "" && conn.IsConnected() && conn.Stats().Reconnects == s.reconnects {
		return nil
	}
	// Messages that a broken connection lost must not be overtaken.
	if err := s.settleAll(ctx); err != nil {
		return err
	}
	return retry(ctx, conn, "", func(context.Context) error { // this waits for a connection
		s.reconnects, s.server = conn.Stats().Reconnects, conn.ConnectedServerId()
		return nil
	})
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

// settleFirst settles the oldest message. If that has failed, so may the others
// have, and it settles them all with one audit.
func (s *sender) settleFirst(ctx context.Context) error {
	var shared *audit
	for {
		f := s.flying[0]
		ack, err := awaitAck(ctx, f.ack, f.sent)
		if err != nil {
			if shared == nil {
				shared = s.audit(s.mark(f.sent, s.server))
			}
			ack, err = s.repeat(ctx, f.message, err, shared)
		}
		if err != nil {
			return fmt.Errorf("publishing to %s: %w", f.message.Subject, err)
		}
		if ack != nil {
			s.acked[ack.Stream] = max(s.acked[ack.Stream], ack.Sequence)
			s.storedNew = s.storedNew || !ack.Duplicate
		}
		s.flying[0] = flight{}
		s.flying = s.flying[1:]
		s.bytes -= len(f.message.Data)
		if shared == nil || len(s.flying) == 0 {
			return nil
		}
	}
}

// repeat publishes a message again after a failure. It returns no acknowledgement if
// an audit finds the message stored.
func (s *sender) repeat(ctx context.Context, m *nats.Msg, failure error, shared *audit) (ack *jetstream.PubAck, err error) {
	conn := s.js.Conn()
	var doubt *audit // nil while no try can have been stored
	if mayBeStored(failure) {
		doubt = shared
	}
	var tries attempts
	for {
		if doubt != nil {
			verdict, err := doubt.judge(ctx, m)
			if verdict == held || err != nil {
				return nil, err
			}
		}
		sent, server, left := time.Now(), conn.ConnectedServerId(), false
		failure = attempt(ctx, conn, func(ctx context.Context) (err error) {
			left = true
			ack, err = s.js.PublishMsg(ctx, m)
			return explain(ctx, s.js, m.Subject, err)
		})
		if failure == nil {
			return ack, nil
		}
		if err := tries.failed(ctx, conn, m.Subject, failure); err != nil {
			return nil, err
		}
		switch {
		case !left || !mayBeStored(failure):
		case doubt == nil:
			doubt = s.audit(s.mark(sent, server))
		default:
			doubt = s.audit(doubt.since) // its findings are older than this try
		}
	}
}

// mark returns the mark that all messages sent from a time on come after.
func (s *sender) mark(sent time.Time, server string) mark {
	if s.earlier != nil {
		return *s.earlier
	}
	return mark{At: sent, Server: server, Seqs: maps.Clone(s.acked), live: true}
}

// mayBeStored reports whether a failure leaves it open what became of a message.
func mayBeStored(err error) bool {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return refusal.ErrorCode == idInProcess
	}
	return !errors.Is(err, errNotSent) && !errors.Is(err, nats.ErrMaxPayload) && !errors.Is(err, jetstream.ErrNoStreamResponse)
}

var errNotSent = errors.New("the client did not send it")

// awaitAck fails if a publish has, or is unanswered for too long.
func awaitAck(ctx context.Context, future jetstream.PubAckFuture, sent time.Time) (*jetstream.PubAck, error) {
	if future == nil {
		return nil, errNotSent
	}
	select { // an answer that is there already comes before the timeout
	case ack := <-future.Ok():
		return ack, nil
	default:
	}
	select {
	case ack := <-future.Ok():
		return ack, nil
	case err := <-future.Err():
		return nil, err
	case <-time.After(time.Until(sent.Add(requestTimeout))):
		return nil, context.DeadlineExceeded
	case <-ctx.Done():
		return nil, ctx.Err()
	}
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
