package natsjs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

var (
	errNoStream  = errors.New("no JetStream stream stores")
	errRecreated = errors.New("was deleted and made again, so it no longer holds what came before")
)

// store is a JetStream stream. The name keeps it apart from braid's streams.
type store struct {
	js      jetstream.JetStream
	stream  jetstream.Stream
	config  *jetstream.StreamConfig
	created time.Time // tells it from a later stream of the same name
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
			s.stream, err = js.Stream(ctx, name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	info := s.stream.CachedInfo()
	info.Config.AllowDirect = false // makes this handle ask the leader, since a replica may be behind
	s.config, s.created = &info.Config, info.Created
	return s, nil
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
	return info, s.mustDateFrom(info.Created)
}

// mustDateFrom fails unless the stream was created at a time, or that is zero.
func (s *store) mustDateFrom(created time.Time) error {
	if created.IsZero() || created.Equal(s.created) {
		return nil
	}
	return fmt.Errorf("stream %s %w", s.config.Name, errRecreated)
}

// mustReach fails unless this is the stream in which a checkpoint saw a sequence.
func (s *store) mustReach(seq uint64, created time.Time) error {
	if err := s.mustDateFrom(created); err != nil {
		return err
	}
	if last := s.stream.CachedInfo().State.LastSeq; last < seq {
		return fmt.Errorf("the checkpoint is at message %d, but stream %s ends at %d: the broker has lost messages", seq, s.config.Name, last)
	}
	return nil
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

// lastOn returns the last message of a subject, or nil.
func (s *store) lastOn(ctx context.Context, subject string) (*jetstream.RawStreamMsg, error) {
	return s.get(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.stream.GetLastMsgForSubject(ctx, subject)
	})
}

// firstOn returns the first message of a subject at or after seq, or nil.
func (s *store) firstOn(ctx context.Context, subject string, seq uint64) (*jetstream.RawStreamMsg, error) {
	return s.get(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.stream.GetMsg(ctx, seq, jetstream.WithGetMsgSubject(subject))
	})
}

func (s *store) get(ctx context.Context, request func(context.Context) (*jetstream.RawStreamMsg, error)) (m *jetstream.RawStreamMsg, err error) {
	err = s.retry(ctx, "STREAM.MSG.GET", func(ctx context.Context) (err error) {
		m, err = request(ctx)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		}
		return err
	})
	return m, err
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
