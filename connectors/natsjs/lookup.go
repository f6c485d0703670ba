package natsjs

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// lastOn returns the last message of a subject, or nil.
func (s *store) lastOn(ctx context.Context, subject string) (*jetstream.RawStreamMsg, error) {
	start := jetstream.ConsumerConfig{DeliverPolicy: jetstream.DeliverLastPolicy}
	return s.lookUp(ctx, subject, start, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.stream.GetLastMsgForSubject(ctx, subject)
	})
}

// firstOn returns the first message of a subject at or after seq, or nil.
func (s *store) firstOn(ctx context.Context, subject string, seq uint64) (*jetstream.RawStreamMsg, error) {
	return s.lookUp(ctx, subject, startingAt(seq), func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.stream.GetMsg(ctx, seq, jetstream.WithGetMsgSubject(subject))
	})
}

// lookUp fetches one message. The answer to a get holds it as base64, which is a
// third longer, and a leaf node closes its link on an answer above max_payload. So a
// stream that may lie beyond such a link is asked through a consumer instead.
func (s *store) lookUp(ctx context.Context, subject string, start jetstream.ConsumerConfig,
	get func(context.Context) (*jetstream.RawStreamMsg, error),
) (m *jetstream.RawStreamMsg, err error) {
	conn := s.js.Conn()
	release, err := reserve(ctx, conn, linkOf(conn).lookup)
	if err != nil {
		return nil, err
	}
	defer release()
	near := false
	err = s.retry(ctx, "STREAM.MSG.GET", func(ctx context.Context) (err error) {
		near = s.near()
		if near {
			m, err = get(ctx)
		}
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		}
		return err
	})
	if near || err != nil {
		return m, err
	}
	return s.pullOne(ctx, subject, start)
}

// near reports whether the stream is on the client's own server or cluster.
func (s *store) near() bool {
	conn, host := s.js.Conn(), s.stream.CachedInfo().Cluster
	if host == nil {
		return false
	}
	return host.Leader == conn.ConnectedServerName() || host.Name != "" && host.Name == conn.ConnectedClusterName()
}

// pullOne returns the first message of a new consumer, or nil if it has none.
func (s *store) pullOne(ctx context.Context, subject string, start jetstream.ConsumerConfig) (*jetstream.RawStreamMsg, error) {
	f := &feed{store: s, subjects: []string{subject}}
	defer f.stop(ctx)
	var tries attempts
	for {
		consumer, err := f.create(ctx, start)
		if err != nil || consumer.NumPending == 0 {
			return nil, err
		}
		m, err := s.fetch(ctx, consumer)
		if m != nil {
			return m, nil
		}
		if err := tries.failed(ctx, s.js.Conn(), pullSubject, err); err != nil {
			return nil, err
		}
	}
}

// fetch pulls the message that a consumer has pending.
func (s *store) fetch(ctx context.Context, consumer *jetstream.ConsumerInfo) (*jetstream.RawStreamMsg, error) {
	p, err := newPuller(s.js, consumer, pull{messages: 1})
	if err != nil {
		return nil, err
	}
	defer p.close()
	if err := p.fetchOne(ctx); err != nil {
		return nil, err
	}
	if len(p.queue) == 0 { // it has been removed meanwhile
		return nil, errSkipped
	}
	return &p.queue[0].RawStreamMsg, nil
}

// lastBefore returns a sequence that parts the messages stored before a time from the
// later ones, of some subjects or else of all.
func (s *store) lastBefore(ctx context.Context, t time.Time, subjects ...string) (uint64, error) {
	f := &feed{store: s, subjects: subjects}
	defer f.stop(ctx)
	consumer, err := f.create(ctx, jetstream.ConsumerConfig{DeliverPolicy: jetstream.DeliverByStartTimePolicy, OptStartTime: &t})
	if err != nil {
		return 0, err
	}
	return consumer.Delivered.Stream, nil
}
