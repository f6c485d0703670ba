package natsjs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

var errNoStream = errors.New("no JetStream stream stores")

// store is a JetStream stream. The name keeps it apart from braid's streams.
type store struct {
	js     jetstream.JetStream
	stream jetstream.Stream // its cached info is from when it was opened
	config *jetstream.StreamConfig
	opened time.Time // by this process's clock, just before that info

	mu      sync.Mutex // guards the fields below
	created time.Time
	seen    sighting
}

// findStore returns the stream that takes a subject.
func findStore(ctx context.Context, js jetstream.JetStream, subject string) (*store, error) {
	s, err := openStore(ctx, js, func(ctx context.Context) (string, error) { return js.StreamNameBySubject(ctx, subject) })
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, fmt.Errorf("%w %s", errNoStream, subject)
	}
	if err != nil {
		return nil, fmt.Errorf("looking for the stream of %s: %w", subject, err)
	}
	return s, nil
}

func openStore(ctx context.Context, js jetstream.JetStream, findName func(context.Context) (string, error)) (*store, error) {
	s := &store{js: js}
	err := s.retry(ctx, "STREAM.", func(ctx context.Context) error {
		name, err := findName(ctx)
		if err == nil {
			s.opened = time.Now()
			s.stream, err = js.Stream(ctx, name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	info := s.stream.CachedInfo()
	info.Config.AllowDirect = false // makes this handle ask the leader, since a replica may be behind
	s.config, s.created, s.seen = &info.Config, info.Created, sightingOf(info)
	return s, nil
}

// brokerTime returns what the broker's clock showed at a time of this process's, or
// a little more.
func (s *store) brokerTime(t time.Time) time.Time {
	return s.stream.CachedInfo().TimeStamp.Add(t.Sub(s.opened))
}

func (s *store) retry(ctx context.Context, about string, request func(context.Context) error) error {
	return retry(ctx, s.js.Conn(), about, request)
}

// current asks how the stream stands, and fails if it is another of that name.
func (s *store) current(ctx context.Context) (info *jetstream.StreamInfo, err error) {
	err = s.retry(ctx, "STREAM.INFO", func(ctx context.Context) error {
		fresh, err := s.js.Stream(ctx, s.config.Name)
		if err != nil {
			return fmt.Errorf("stream %s: %w", s.config.Name, err)
		}
		info = fresh.CachedInfo()
		return nil
	})
	if err != nil {
		return nil, err
	}
	return info, s.recognise(info)
}

// expires reports whether a stream's limits can take a subject's last message.
func expires(c *jetstream.StreamConfig) bool {
	return c.MaxAge > 0 || c.Discard == jetstream.DiscardOld && (c.MaxMsgs > 0 || c.MaxBytes > 0)
}

// isMarker reports whether the broker itself stored a message, to mark that it
// had removed the last one of the subject.
func isMarker(m *jetstream.RawStreamMsg) bool {
	return m.Header.Get(jetstream.MarkerReasonHeader) != ""
}

// findSubscribed returns the stream of that name or, with no name, the one stream
// that takes a subject, which may hold wildcards. It also returns the subject as
// that stream stores it.
func findSubscribed(ctx context.Context, js jetstream.JetStream, name, subject string) (*store, string, error) {
	if name != "" {
		s, err := openStore(ctx, js, func(context.Context) (string, error) { return name, nil })
		if err != nil {
			return nil, "", fmt.Errorf("stream %s: %w", name, err)
		}
		return s, subject, nil
	}
	s, err := findStore(ctx, js, subject)
	if err != nil {
		return nil, "", err
	}
	var names []string
	err = s.retry(ctx, "STREAM.NAMES", func(ctx context.Context) error {
		names = nil
		streams := js.StreamNames(ctx, jetstream.WithStreamListSubject(subject))
		for name := range streams.Name() {
			names = append(names, name)
		}
		return streams.Err()
	})
	if err != nil {
		return nil, "", err
	}
	if len(names) > 1 {
		return nil, "", fmt.Errorf("%s matches the streams %s: name one as the Stream", subject, strings.Join(names, " and "))
	}
	stored, err := s.storedAs(subject)
	return s, stored, err
}
