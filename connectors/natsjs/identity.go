package natsjs

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

var errRecreated = errors.New("was deleted and made again, so it no longer holds what came before")

// sighting tells a stream from a later one of the same name, together with its time
// of creation. That time is not enough: a server from before 2.15.3 may move it
// forward, as 2.14.0 does at an update after a restart. Release 23f4fe7 saved no sighting.
type sighting struct {
	At     time.Time `checkpoint:"At"`     // by the broker's clock, the stream existed then
	Seq    uint64    `checkpoint:"Seq"`    // and had reached this sequence
	Steady bool      `checkpoint:"Steady"` // its server keeps the time of creation
}

func sightingOf(info *jetstream.StreamInfo) sighting {
	steady := atLeast(info.Config.Metadata["_nats.ver"], 2, 15, 3)
	return sighting{At: info.TimeStamp, Seq: info.State.LastSeq, Steady: steady}
}

// atLeast reports whether a server's version is known, and is no lower than another.
func atLeast(version string, least ...int) bool {
	has := make([]int, 3)
	_, err := fmt.Sscanf(version, "%d.%d.%d", &has[0], &has[1], &has[2])
	return err == nil && slices.Compare(has, least) >= 0
}

// mustBeSame fails unless info is of the stream that was created and seen earlier.
// A zero time of creation stands for no stream.
func mustBeSame(info *jetstream.StreamInfo, created time.Time, seen sighting) error {
	moved := info.Created.After(created) && !seen.Steady
	if created.IsZero() || created.Equal(info.Created) || moved && seen.matches(info) {
		return nil
	}
	return fmt.Errorf("stream %s %w", info.Config.Name, errRecreated)
}

// matches goes by what a stream holds. One that was made again has begun its
// sequence anew, with later messages.
func (s sighting) matches(info *jetstream.StreamInfo) bool {
	switch state := info.State; {
	case !info.Created.After(s.At):
		return true
	case state.LastSeq < s.Seq:
		return false
	case state.Msgs == 0 || state.FirstSeq > s.Seq:
		// Nothing from that time is left, and the sequence goes on from it.
		return s.Seq == 0 || info.Config.FirstSeq <= s.Seq
	case s.At.IsZero():
		return state.FirstTime.Before(info.Created)
	default:
		return !state.FirstTime.After(s.At)
	}
}

// identity returns what a checkpoint holds to know the stream again.
func (s *store) identity() (created time.Time, seen sighting) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.created, s.seen
}

// saw notes that the stream had a message by some time.
func (s *store) saw(seq uint64, at time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if seq > s.seen.Seq {
		s.seen.Seq = seq
		if at.After(s.seen.At) {
			s.seen.At = at
		}
	}
}

// recognise fails unless info is of this stream, and otherwise notes it.
func (s *store) recognise(info *jetstream.StreamInfo) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := mustBeSame(info, s.created, s.seen); err != nil {
		return err
	}
	s.created, s.seen = info.Created, sightingOf(info)
	return nil
}

// mustReach fails unless this is the stream in which a checkpoint saw a sequence.
func (s *store) mustReach(seq uint64, created time.Time, seen sighting) error {
	info := s.stream.CachedInfo()
	seen.Seq = max(seen.Seq, seq)
	if err := mustBeSame(info, created, seen); err != nil {
		return err
	}
	return mustHold(info, seq)
}

// mustHold fails if a stream ends before a sequence that has been read.
func mustHold(info *jetstream.StreamInfo, seq uint64) error {
	if last := info.State.LastSeq; last < seq {
		return fmt.Errorf("message %d has been read, but stream %s ends at %d: the broker has lost messages", seq, info.Config.Name, last)
	}
	return nil
}
