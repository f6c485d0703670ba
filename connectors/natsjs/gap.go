package natsjs

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Ordinary messages carry no count, and nothing tells the subject of one that is
// gone. So a subscription goes by the sequences that its consumer skips.

// skip is a run of sequences at which the consumer had no message.
type skip struct {
	first, last uint64
	since       time.Time // none was stored earlier
}

// skips returns those between the cursor and the messages in hand, or else the
// sequence that the consumer has passed. What was gone before the subscription began
// to read is none of them, and nor is what a snapshot leaves out.
func (r *subscriber[T]) skips(passed uint64) (all []skip) {
	at := r.at
	step := func(to uint64) {
		from := max(at.Seq, at.Snapshot)
		if at.Unread {
			from = max(from, at.Began)
		}
		if to > from {
			all = append(all, skip{first: from + 1, last: to, since: at.Time})
		}
	}
	for _, d := range r.batch {
		if d.Sequence > at.Seq {
			step(d.Sequence - 1)
			at.reach(d)
		}
	}
	step(passed)
	return all
}

// checkSkips fails if the stream may have dropped a message of the subscription's.
func (r *subscriber[T]) checkSkips(skips []skip, info *jetstream.StreamInfo) error {
	if r.AllowGaps {
		return nil
	}
	sole := takesAll(r.feed.subjects[0], &info.Config)
	for _, s := range skips {
		switch {
		case sole && s.last > r.at.Began:
			return gapError(info, max(s.first, r.at.Began+1), s.last)
		case info.State.FirstSeq <= s.first:
		// Under any other retention, those that other readers acknowledge go too.
		case info.Config.Retention == jetstream.LimitsPolicy || mayHaveExpired(info, s.since):
			return gapError(info, s.first, min(s.last, info.State.FirstSeq-1))
		}
	}
	return nil
}

// checkLapse is for a durable that has had to be made again. Meanwhile an interest
// stream has kept nothing for it.
func (r *subscriber[T]) checkLapse(ctx context.Context) error {
	if r.AllowGaps || r.feed.config.Retention != jetstream.InterestPolicy {
		return nil
	}
	info, err := r.feed.current(ctx)
	if err != nil {
		return err
	}
	state := info.State
	if state.LastSeq <= r.at.Seq || state.FirstSeq <= r.at.Seq+1 && !hasHoles(state) {
		return nil
	}
	return fmt.Errorf("it had expired or been deleted, and stream %s keeps messages only for a consumer: "+
		"any of %d to %d may be lost (AllowGaps goes on without them)", info.Config.Name, r.at.Seq+1, state.LastSeq)
}

// takesAll reports whether a filter matches every message that a stream can have at
// any sequence. A mirror may leave sequences out.
func takesAll(filter string, c *jetstream.StreamConfig) bool {
	if c.Mirror != nil {
		return false
	}
	if len(c.Sources) > 0 || c.SubjectTransform != nil {
		return filter == ">"
	}
	for _, subject := range c.Subjects {
		_, _, matches := match(filter, subject)
		if !matches || strings.HasSuffix(subject, ">") && !strings.HasSuffix(filter, ">") {
			return false
		}
	}
	return true
}

// mayHaveExpired reports whether a stream's limits may have removed a message that
// was stored after a time: it would be old enough, or the stream is about full.
func mayHaveExpired(info *jetstream.StreamInfo, since time.Time) bool {
	c, state := &info.Config, &info.State
	full := func(used uint64, limit int64) bool { return limit > 0 && float64(used) >= 0.9*float64(limit) }
	next := state.Bytes / max(state.Msgs, 1)
	return c.MaxAge > 0 && info.TimeStamp.Sub(since) >= c.MaxAge ||
		c.Discard == jetstream.DiscardOld && (full(state.Msgs, c.MaxMsgs) || full(state.Bytes+next, c.MaxBytes))
}

// hasHoles reports whether a message is missing after a stream's first.
func hasHoles(state jetstream.StreamState) bool {
	return state.Msgs > 0 && state.Msgs <= state.LastSeq-state.FirstSeq
}

func gapError(info *jetstream.StreamInfo, first, last uint64) error {
	return fmt.Errorf("messages %d to %d of stream %s were removed before this source had reached them (AllowGaps goes on without them)",
		first, last, info.Config.Name)
}
