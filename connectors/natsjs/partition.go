package natsjs

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/braid/braid/event"
)

// partition is one subject, and the JetStream stream that stores it.
type partition struct {
	js      jetstream.JetStream
	stream  jetstream.Stream
	subject string
	number  int
}

func (t *topic[T]) open(ctx context.Context, n int) (*partition, error) {
	p := &partition{js: t.JetStream, subject: t.subject(n), number: n}
	err := p.retry(ctx, func(ctx context.Context) error {
		name, err := p.js.StreamNameBySubject(ctx, p.subject)
		if err == nil {
			p.stream, err = p.js.Stream(ctx, name)
		}
		return err
	})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, fmt.Errorf("no JetStream stream stores %s: create one with the subject %s.*", p.subject, t.Subject)
	} else if err != nil {
		return nil, fmt.Errorf("looking for the stream of %s: %w", p.subject, err)
	}
	config := &p.stream.CachedInfo().Config
	if config.Retention != jetstream.LimitsPolicy || config.NoAck {
		return nil, fmt.Errorf("stream %s must acknowledge messages and keep those that were read: it needs limits retention, without NoAck", config.Name)
	}
	config.AllowDirect = false // makes this handle ask the leader, since a replica may be behind
	return p, nil
}

// checkFirst compares t with partition 0. That is the one partition which is
// sure to show that t has too many.
func (t *topic[T]) checkFirst(ctx context.Context) error {
	p, err := t.open(ctx, 0)
	if err != nil {
		return err
	}
	m, err := p.firstFrom(ctx, 1)
	if err == nil && m.seq > 0 {
		_, err = t.shapeOf(&m)
	}
	return err
}

func (p *partition) retry(ctx context.Context, request func(context.Context) error) error {
	return retry(ctx, p.js.Conn(), request)
}

// get returns the message that a request finds, or noMessage.
func (p *partition) get(ctx context.Context, request func(context.Context) (*jetstream.RawStreamMsg, error)) (message, error) {
	var raw *jetstream.RawStreamMsg
	err := p.retry(ctx, func(ctx context.Context) (err error) {
		if raw, err = request(ctx); errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		}
		return err
	})
	if err != nil || raw == nil {
		return noMessage, err
	}
	return parseMessage(raw.Sequence, raw.Header, raw.Data)
}

func (p *partition) last(ctx context.Context) (message, error) {
	return p.get(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return p.stream.GetLastMsgForSubject(ctx, p.subject)
	})
}

func (p *partition) firstFrom(ctx context.Context, seq uint64) (message, error) {
	return p.get(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return p.stream.GetMsg(ctx, seq, jetstream.WithGetMsgSubject(p.subject))
	})
}

// lastBelow finds, by bisection, the last message whose watermark is below an
// index. Every event at or after that index is in a later one.
func (p *partition) lastBelow(ctx context.Context, at event.Index) (message, error) {
	found := noMessage
	if at == found.mark {
		return found, nil
	}
	last, err := p.last(ctx)
	if err != nil || last.mark < at {
		return last, err
	}
	for low, high := uint64(1), last.seq; low < high; {
		middle := low + (high-low)/2
		m, err := p.firstFrom(ctx, middle)
		switch {
		case err != nil:
			return found, err
		case m.seq > 0 && m.mark < at:
			found, low = m, m.seq+1
		default:
			high = middle
		}
	}
	return found, nil
}
