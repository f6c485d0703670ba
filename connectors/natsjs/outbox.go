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
	"github.com/braid/braid/stage"
)

// ErrReplaced fails a run whose sink finds that a newer writer has taken one of
// its partitions. Restarting it would stop the newer one in turn. Two writers
// that start at the same moment may both fail with it.
var ErrReplaced = stage.ErrReplaced

// fullBody is the size at which a message is sent however busy the sink is. Few
// partitions have few messages in flight, so theirs are larger.
func (t *topic) fullBody() int { return min(max((4<<20)/t.Partitions, 32<<10), 1000<<10) }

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

	seq         uint64 // of the last message known to be stored
	confirmed   state  // and its state
	flying      *nats.Msg
	flyingState state
	ack         jetstream.PubAckFuture // nil if flying could not be sent
	sent        time.Time
	spare       []byte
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
	o.flyingState = o.state
	o.ack, _ = o.js.PublishMsgAsync(o.flying, jetstream.WithExpectLastSequencePerSubject(o.seq), jetstream.WithRetryAttempts(0)) // settle repairs a failure
	o.body, o.spare, o.inSum, o.news, o.sent = o.spare[:0], o.body, 0, false, time.Now()
	return nil
}

// settle waits until the message on its way, if any, is stored.
func (o *outbox) settle(ctx context.Context) error {
	if o.flying == nil {
		return nil
	}
	ack, failure := awaitAck(ctx, o.ack, o.sent)
	if failure == nil {
		o.seq = ack.Sequence
	} else if err := o.repair(ctx); err != nil {
		return err
	}
	o.flying, o.confirmed = nil, o.flyingState
	o.saw(o.seq, o.brokerTime(time.Now()))
	return nil
}

// repair publishes again after a failure, which does not say whether the message
// was stored.
func (o *outbox) repair(ctx context.Context) error {
	expired, err := o.publish(ctx, o.flying)
	if expired && len(o.flying.Data) > 0 {
		// ReadFrom needs a message from before the events, to know that none is missing.
		_, err = o.publish(ctx, &nats.Msg{Subject: o.subject, Header: o.confirmed.header()})
	}
	for expired && err == nil {
		expired, err = o.publish(ctx, o.flying)
	}
	return err
}

// publish makes sure that m is stored after message o.seq: if it is already, the
// broker refuses the copy. If the partition's messages have expired instead, it
// stores nothing and says so, and the next call can succeed.
func (o *outbox) publish(ctx context.Context, m *nats.Msg) (expired bool, err error) {
	var ack *jetstream.PubAck
	err = o.retry(ctx, o.subject, func(ctx context.Context) (err error) {
		ack, err = o.js.PublishMsg(ctx, m, jetstream.WithExpectLastSequencePerSubject(o.seq))
		if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence {
			return nil
		}
		return explain(ctx, o.js, o.subject, err)
	})
	if err != nil {
		return false, fmt.Errorf("publishing: %w", err)
	}
	if ack != nil {
		o.seq = ack.Sequence
		return false, nil
	}
	last, err := o.last(ctx)
	if err != nil {
		return false, err
	}
	info, err := o.current(ctx)
	switch {
	case err != nil:
		return false, err
	case !last.exists() && expires(&info.Config):
		expired = true
	case last.exists() && last.writer != o.writer:
		return false, ErrReplaced
	case !last.exists() || last.seq <= o.seq:
		return false, fmt.Errorf("the broker no longer holds message %d, which it had stored", o.seq)
	}
	o.seq = last.seq
	return expired, nil
}
