package natsjs

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// clockSlack allows for a resumed process whose clock is not quite the killed one's.
const clockSlack = 2 * time.Second

// search notes which of the sink's messages a stream has taken since the mark and
// still holds, and counts those of any publisher that it has removed.
func (a *audit) search(ctx context.Context, s *audited) error {
	if s.searched {
		return nil
	}
	info, err := s.current(ctx)
	if err != nil {
		return err
	}
	since := s.brokerTime(a.since.At).Add(-clockSlack)
	after, err := s.lastUnaffected(ctx, info, a.since.Seqs[s.config.Name], since)
	if err != nil {
		return err
	}
	last := max(info.State.LastSeq, after)
	s.removed = last - after
	err = s.each(ctx, after, last, func(m *jetstream.RawStreamMsg) {
		s.removed--
		if m.Time.Before(since) {
			s.removed = last - m.Sequence
		}
		id := m.Header.Get(jetstream.MsgIDHeader)
		if strings.HasPrefix(id, *a.run+".") || m.Header.Get(writerHeader) == *a.run {
			a.found[id] = true
		}
	})
	s.searched = err == nil
	return err
}

// searchOthers searches the streams that the sink is known to have used, and that
// the audit has yet to come to.
func (a *audit) searchOthers(ctx context.Context) error {
	for name := range a.since.Seqs {
		if slices.ContainsFunc(a.streams, func(s *audited) bool { return s.config.Name == name }) {
			continue
		}
		s, err := openStore(ctx, a.js, func(context.Context) (string, error) { return name, nil })
		if err == nil {
			err = a.search(ctx, &audited{store: s})
		}
		if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
			return a.excuse(err)
		}
	}
	return nil
}

// lastUnaffected returns a sequence up to which nothing was stored since a time, given
// one that the stream had reached by then, or 0.
func (s *store) lastUnaffected(ctx context.Context, info *jetstream.StreamInfo, reached uint64, since time.Time) (uint64, error) {
	state, config := info.State, &info.Config
	if state.LastSeq < reached || info.Created.After(since.Add(2*clockSlack)) { // it may have been made again
		reached = 0
	}
	if config.Retention != jetstream.LimitsPolicy || state.LastSeq <= reached {
		return max(reached, max(config.FirstSeq, 1)-1), nil
	}
	// Spare the search a long history. It may end at a hole, which could be the sink's.
	if state.Msgs > 0 && state.FirstTime.Before(since) && !hasHoles(state) {
		before, err := s.lastBefore(ctx, since)
		return max(reached, before), err
	}
	// What has gone from the front is older, unless the limits or a purge took it early.
	byAge := config.MaxAge > 0 || reached == 0
	if byAge && config.MaxMsgsPerSubject <= 0 && !mayHaveExpired(info, since) {
		return max(reached, max(state.FirstSeq, 1)-1), nil
	}
	return reached, nil
}

// each visits the headers of the messages after one sequence and up to another. It
// visits none on a work queue beyond a leaf node, which allows no way to read them.
func (s *store) each(ctx context.Context, after, last uint64, visit func(*jetstream.RawStreamMsg)) error {
	if s.config.Retention != jetstream.WorkQueuePolicy {
		return s.pullEach(ctx, after, last, visit)
	}
	// A work queue takes no consumer but its workers'.
	for after < last && s.near() {
		m, err := s.firstOn(ctx, ">", after+1)
		if m == nil || m.Sequence > last {
			return err
		}
		visit(m)
		after = m.Sequence
	}
	return nil
}

func (s *store) pullEach(ctx context.Context, after, last uint64, visit func(*jetstream.RawStreamMsg)) error {
	f := &feed{store: s, prefetch: subscriberPrefetch, seq: after}
	f.attach = func(ctx context.Context) (*jetstream.ConsumerInfo, error) {
		config := startingAt(f.seq + 1)
		config.HeadersOnly = true
		return f.create(ctx, config)
	}
	defer f.stop(ctx)
	for f.seq < last {
		d, err := f.next(ctx, time.Now().Add(connectionPoll))
		switch {
		case err != nil:
			return err
		case d == nil:
			f.seq = f.passed()
		case d.Sequence <= last:
			visit(&d.RawStreamMsg)
		}
	}
	return nil
}
