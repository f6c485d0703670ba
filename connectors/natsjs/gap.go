package natsjs

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

// checkGap fails if the stream has dropped messages that the subscriber had yet to
// reach. Ordinary messages carry no count, and nothing tells the subject of one that
// is gone, so it goes by the stream's first sequence.
func (r *subscriber[T]) checkGap(ctx context.Context) error {
	// Under any other retention, acknowledged messages leave gaps too.
	if r.AllowGaps || r.feed.config.Retention != jetstream.LimitsPolicy {
		return nil
	}
	reached, skips := r.beforeSkip()
	idle := len(r.batch) == 0
	if !skips && !idle {
		return nil
	}
	info, err := r.feed.current(ctx)
	if err != nil {
		return err
	}
	if first := info.State.FirstSeq; reached > 0 && first > reached+1 {
		return gapError(r.feed.config.Name, reached+1, first-1)
	}
	if !idle || info.State.LastSeq <= reached {
		return nil
	}
	// Moving past other subjects' messages keeps their expiry from looking like a gap.
	waiting, err := r.feed.firstOn(ctx, r.feed.subjects[0], reached+1)
	if err == nil && waiting == nil {
		r.at.Seq = info.State.LastSeq
	}
	return err
}

// beforeSkip returns the last sequence up to which the messages in hand follow
// the cursor one by one, and whether some message lies beyond it.
func (r *subscriber[T]) beforeSkip() (reached uint64, skips bool) {
	reached = r.at.Seq
	for _, d := range r.batch {
		if reached > 0 && d.Sequence > reached+1 {
			return reached, true
		}
		reached = max(reached, d.Sequence)
	}
	return reached, false
}

func gapError(stream string, first, last uint64) error {
	return fmt.Errorf("messages %d to %d of stream %s were removed before this source had reached them (AllowGaps goes on without them)", first, last, stream)
}
