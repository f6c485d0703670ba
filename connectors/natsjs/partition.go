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
	*store
	subject string // as published
	stored  string // after the stream's subject transform
	stem    string // the topic's Subject
	number  int
}

func (t *topic) open(ctx context.Context, n int) (*partition, error) {
	p := &partition{subject: t.subject(n), stem: t.Subject, number: n}
	var err error
	p.store, err = findStore(ctx, t.JetStream, p.subject)
	switch {
	case errors.Is(err, errNoStream):
		return nil, fmt.Errorf("%w: create one with the subject %s.*", err, t.Subject)
	case err != nil:
		return nil, err
	case p.config.Retention != jetstream.LimitsPolicy || p.config.NoAck:
		return nil, fmt.Errorf("stream %s must acknowledge messages and keep those that were read: it needs limits retention, without NoAck", p.config.Name)
	}
	p.stored, err = p.storedAs(p.subject)
	if err != nil {
		return nil, err
	}
	neighbour, err := p.storedAs(t.subject((n + 1) % t.Partitions))
	if err == nil && t.Partitions > 1 && neighbour == p.stored {
		return nil, fmt.Errorf("the subject transform of stream %s puts several partitions in %s", p.config.Name, p.stored)
	}
	return p, err
}

func (p *partition) blame(err error) error { return fmt.Errorf("partition %s: %w", p.subject, err) }

// checkFirst compares t with partition 0. That is the one partition which is
// sure to show that t has too many.
func (t *topic) checkFirst(ctx context.Context) error {
	p, err := t.open(ctx, 0)
	if err != nil {
		return err
	}
	m, err := p.firstFrom(ctx, 1)
	if err == nil && m.exists() {
		_, err = t.shapeOf(&m)
	}
	return err
}

// last returns the partition's last message, which may be a marker, or noMessage.
func (p *partition) last(ctx context.Context) (message, error) {
	raw, err := p.lastOn(ctx, p.stored)
	if err != nil {
		return noMessage, err
	}
	return parseMessage(raw)
}

// firstFrom returns the first message at or after seq that is no marker, or
// noMessage.
func (p *partition) firstFrom(ctx context.Context, seq uint64) (message, error) {
	for {
		raw, err := p.firstOn(ctx, p.stored, seq)
		if err != nil {
			return noMessage, err
		}
		if raw == nil || !isMarker(raw) {
			return parseMessage(raw)
		}
		seq = raw.Sequence + 1
	}
}

// lastBelow finds, by bisection, the last message whose watermark is below an
// index. Every event at or after that index is in a later one.
func (p *partition) lastBelow(ctx context.Context, at event.Index) (message, error) {
	found := noMessage
	if at == found.mark {
		return found, nil
	}
	last, err := p.last(ctx)
	if err != nil || !last.exists() {
		return found, err
	}
	if last.mark < at {
		return last, nil
	}
	for low, high := uint64(1), last.seq; low < high; {
		middle := low + (high-low)/2
		m, err := p.firstFrom(ctx, middle)
		switch {
		case err != nil:
			return found, err
		case m.exists() && m.mark < at:
			found, low = m, m.seq+1
		default:
			high = middle
		}
	}
	return found, nil
}
