package natsjs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The broker drops a repeat only while it remembers the id. It forgets an id when the
// stream's duplicate window is over, and a stream with sources has no window by
// default. At a restart it also forgets those of the messages that it has removed, as
// a work queue removes each that is done.

// mark is a moment before some messages were sent.
type mark struct {
	At     time.Time         `checkpoint:"At"`     // by the client's clock
	Server string            `checkpoint:"Server"` // the id of the client's server, which is new at each start
	Seqs   map[string]uint64 `checkpoint:"Seqs"`   // the sequence that each stream is known to have reached
	live   bool              `checkpoint:"-"`      // the moment was in this run
}

type verdict uint8

const (
	unknown verdict = iota // and it is safe, or allowed, to publish the message
	held
	absent
)

// audit finds out which of the messages that were sent since a mark have been stored.
type audit struct {
	*sender
	since      mark
	reconnects uint64 // the connection's count when streams was begun
	streams    []*audited
	found      map[string]bool // the ids of this sink's messages that they hold
}

type audited struct {
	*store
	searched bool
	removed  uint64 // messages since the mark that are gone, and may be this sink's
}

func (s *sender) audit(since mark) *audit {
	return &audit{sender: s, since: since, found: map[string]bool{}}
}

// judge fails if publishing a message might store it twice.
func (a *audit) judge(ctx context.Context, m *nats.Msg) (verdict, error) {
	if a.blind {
		return unknown, nil
	}
	v, err := a.examine(ctx, m)
	return v, a.excuse(err)
}

// excuse lets a user who allows repeats do without the permissions of an audit.
func (a *audit) excuse(err error) error {
	if !errors.Is(err, nats.ErrPermissionViolation) {
		return err
	}
	if a.allowRepeats {
		a.blind = true
		return nil
	}
	return fmt.Errorf("looking whether it has been stored already (AllowRepeats does without): %w", err)
}

func (a *audit) examine(ctx context.Context, m *nats.Msg) (verdict, error) {
	s, err := a.streamOf(ctx, m.Subject)
	if errors.Is(err, errNoStream) {
		return unknown, nil // publishing says so
	}
	if err != nil || a.remembers(s) {
		return unknown, err
	}
	if !s.searched && a.since.live {
		// The answer also shows that the stream has dealt with all that was sent before.
		if _, err := s.knows(ctx, m); err != nil {
			return unknown, err
		}
	}
	if err := a.search(ctx, s); err != nil {
		return unknown, err
	}
	if a.found[m.Header.Get(jetstream.MsgIDHeader)] {
		return held, nil
	}
	if s.removed == 0 {
		return absent, nil
	}
	known, err := s.knows(ctx, m)
	switch {
	case known:
		s.removed--
		return held, nil
	case err != nil || a.allowRepeats:
		return unknown, err
	}
	return unknown, fmt.Errorf("this may be a repeat: stream %s has removed %d messages that it took since %s, and may have forgotten their ids, "+
		"since its duplicate window of %s is over or its server has changed (AllowRepeats publishes all the same)",
		s.config.Name, s.removed, a.since.At.UTC().Format(time.RFC3339), s.config.Duplicates)
}

// streamOf returns the stream that takes a subject, as this connection finds it.
func (a *audit) streamOf(ctx context.Context, subject string) (*audited, error) {
	conn := a.js.Conn()
	reconnects := conn.Stats().Reconnects
	if !conn.IsConnected() || reconnects != a.reconnects {
		a.streams, a.reconnects = nil, reconnects
	}
	for _, s := range a.streams {
		takes := func(pattern string) bool {
			_, _, ok := match(pattern, subject)
			return ok
		}
		if slices.ContainsFunc(s.config.Subjects, takes) {
			return s, nil
		}
	}
	s, err := findStore(ctx, a.js, subject)
	if err != nil {
		return nil, err
	}
	a.streams = append(a.streams, &audited{store: s})
	return a.streams[len(a.streams)-1], nil
}

// remembers reports whether the broker is sure to have every id since the mark, also
// when a message that is sent now gets there.
func (a *audit) remembers(s *audited) bool {
	window := s.config.Duplicates
	conn, host := a.js.Conn(), s.stream.CachedInfo().Cluster
	if host == nil || time.Since(a.since.At)+min(window/2, requestTimeout) >= window || window == 0 {
		return false
	}
	sameServer := a.since.Server != "" && a.since.Server == conn.ConnectedServerId()
	if s.config.Replicas <= 1 {
		return sameServer && host.Leader == conn.ConnectedServerName()
	}
	// Every replica keeps the ids, so an election alone loses none.
	sameLeader := host.LeaderSince != nil && host.LeaderSince.Before(s.brokerTime(a.since.At))
	return sameLeader || a.since.live && sameServer && s.near()
}

// knows asks whether the broker remembers a message's id. It sends the message with a
// condition that cannot hold, which the broker checks only if that is no repeat. A
// replicated stream is not asked, since it would reserve the id.
func (s *audited) knows(ctx context.Context, m *nats.Msg) (known bool, err error) {
	if s.config.Replicas > 1 {
		return false, nil
	}
	const wrongLastID = 10070
	probe := &nats.Msg{Subject: m.Subject, Data: m.Data, Header: nats.Header{
		jetstream.MsgIDHeader:             {m.Header.Get(jetstream.MsgIDHeader)},
		jetstream.ExpectedLastMsgIDHeader: {rand.Text()},
	}}
	err = s.retry(ctx, m.Subject, func(ctx context.Context) error {
		_, err := s.js.PublishMsg(ctx, probe)
		known = err == nil
		if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == wrongLastID {
			return nil
		}
		return err
	})
	return known, err
}
