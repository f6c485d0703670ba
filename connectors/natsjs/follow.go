package natsjs

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/braid/braid/event"
)

// follow calls visit with each message that can hold an event at or after an
// index, and waits for new ones, until visit returns false or an error. The
// client asks for prefetch messages ahead.
func (p *partition) follow(ctx context.Context, from event.Index, prefetch int, visit func(*message) (bool, error)) error {
	previous, err := p.lastBelow(ctx, from)
	if err != nil {
		return err
	}
	f := feed{partition: p, prefetch: prefetch}
	defer f.stop()
	for {
		if previous.seq > 0 {
			if more, err := visit(&previous); !more || err != nil {
				return err
			}
		}
		m, err := f.after(ctx, previous.seq)
		if err != nil {
			return err
		}
		if before := m.count - int64(m.events); before != previous.count {
			return fmt.Errorf("message %d follows %d events, where %d were expected: messages have expired or been deleted "+
				"(ReadFrom starts later)", m.seq, before, previous.count)
		}
		previous = m
	}
}

// feed is an ordered consumer of a partition.
type feed struct {
	*partition
	prefetch int
	messages jetstream.MessagesContext
}

// after returns the message that follows seq, which must be the one it last
// returned, if any.
func (f *feed) after(ctx context.Context, seq uint64) (message, error) {
	for {
		if f.messages == nil {
			if err := f.retry(ctx, func(ctx context.Context) error { return f.start(ctx, seq+1) }); err != nil {
				return message{}, err
			}
		}
		raw, err := f.messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			f.stop()
			continue
		}
		meta, err := raw.Metadata()
		if err != nil {
			return message{}, err
		}
		return parseMessage(meta.Sequence.Stream, raw.Headers(), raw.Data())
	}
}

func (f *feed) start(ctx context.Context, seq uint64) error {
	consumer, err := f.stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{
		FilterSubjects: []string{f.subject},
		DeliverPolicy:  jetstream.DeliverByStartSequencePolicy,
		OptStartSeq:    seq,
		// The client's further attempts would heed neither ctx nor a refusal.
		MaxResetAttempts:  1,
		InactiveThreshold: 30 * time.Second,
	})
	if err == nil {
		f.messages, err = consumer.Messages(jetstream.PullMaxMessages(f.prefetch))
	}
	return err
}

func (f *feed) stop() {
	if f.messages != nil {
		f.messages.Stop()
		f.messages = nil
	}
}
