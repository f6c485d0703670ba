package natsjs

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/braid/braid/event"
)

// ErrReplaced fails a run whose sink finds that a newer writer has taken one of
// its partitions. Restarting it would stop the newer one in turn. Two writers
// that start at the same moment may both fail with it.
var ErrReplaced = errors.New("another writer has taken over")

// fullBody is the size at which a message is sent however busy the sink is. Few
// partitions have few messages in flight, so theirs are larger.
func (t *topic[T]) fullBody() int { return min(max((4<<20)/t.Partitions, 32<<10), 1000<<10) }

// outbox writes one partition. One message is on its way while the next fills.
// There are never two, since a message must name the sequence number that the
// broker gave the one before.
type outbox struct {
	*partition
	state   // with the events of body
	body    []byte
	inSum   int  // how much of it the sum covers
	news    bool // the state has changed since the last message
	room    int  // the largest body that the broker takes
	full    int  // the size at which a body is sent
	backlog *backlog

	seq    uint64 // of the last message known to be stored
	flying *nats.Msg
	ack    jetstream.PubAckFuture // nil if flying could not be sent
	sent   time.Time
	spare  []byte
}

// add replaces the body with one that has another event.
func (o *outbox) add(body []byte, at event.Index) {
	o.body, o.count, o.mark, o.news = body, o.count+1, at, true
}

// sumUp brings the sum up to date, which is cheapest while the bytes are cached.
func (o *outbox) sumUp() {
	o.sum, o.inSum = crc32.Update(o.sum, castagnoli, o.body[o.inSum:]), len(o.body)
}

// send starts the body and the state on their way.
func (o *outbox) send(ctx context.Context) error {
	o.sumUp()
	if err := o.settle(ctx); err != nil {
		return err
	}
	o.flying = &nats.Msg{Subject: o.subject, Header: o.header(), Data: o.body}
	o.ack, _ = o.js.PublishMsgAsync(o.flying, jetstream.WithExpectLastSequencePerSubject(o.seq), jetstream.WithRetryAttempts(0)) // settle repairs a failure
	o.body, o.spare, o.inSum, o.news, o.sent = o.spare[:0], o.body, 0, false, time.Now()
	return nil
}

// settle waits until the message on its way, if any, is stored.
func (o *outbox) settle(ctx context.Context) error {
	if o.flying == nil {
		return nil
	}
	if o.ack == nil || !o.await(ctx) {
		if err := o.repair(ctx); err != nil {
			return err
		}
	}
	o.flying = nil
	return nil
}

func (o *outbox) await(ctx context.Context) (stored bool) {
	select {
	case ack := <-o.ack.Ok():
		o.seq = ack.Sequence
		return true
	case <-o.ack.Err(): //nolint:errcheck // repair meets a lasting fault again
	case <-time.After(requestTimeout):
	case <-ctx.Done():
	}
	return false
}

// repair publishes again after a failure, which does not say whether the
// message was stored. If it was, the broker refuses the copy.
func (o *outbox) repair(ctx context.Context) error {
	var ack *jetstream.PubAck
	err := o.retry(ctx, func(ctx context.Context) (err error) {
		ack, err = o.js.PublishMsg(ctx, o.flying, jetstream.WithExpectLastSequencePerSubject(o.seq))
		if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence {
			return nil
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("publishing: %w", err)
	}
	if ack != nil {
		o.seq = ack.Sequence
		return nil
	}
	switch last, err := o.last(ctx); {
	case err != nil:
		return err
	case last.seq > 0 && last.writer != o.writer:
		return ErrReplaced
	case last.seq <= o.seq:
		return fmt.Errorf("the broker no longer holds message %d, which it had stored", o.seq)
	default:
		o.seq = last.seq
		return nil
	}
}
