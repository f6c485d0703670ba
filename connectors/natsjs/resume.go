package natsjs

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
)

// Resume says how a writer's stream relates to what the topic already holds.
type Resume uint8

const (
	// Replay is for a stream that is the same on every run, such as the results
	// of [Read] or of a file. The sink passes over as many events as the topic
	// holds, and fails if their checksum differs. Once a topic has been written
	// with WarmUp it has no checksum, and Replay acts as WarmUp.
	Replay Resume = iota + 1
	// WarmUp is for a stream that starts again at a [Horizon]. The sink passes
	// over the events below each partition's watermark and, at the watermark, as
	// many of each key as are held. It cannot check them, so the warm-up must be
	// long enough, and even then later results may differ in the last bits.
	WarmUp
	// Live is for a stream that never repeats, such as a feed. All its events are
	// new, and one below the topic's watermark fails the run. What a killed
	// process had not yet stored is lost.
	Live
	// Upgrade is Replay for the first run on a release whose results differ in the
	// last bits. The sink passes over as many events as the topic holds, checks that
	// they reach the same index, and stores their checksum for later runs with
	// Replay. The events in the topic stay as they are.
	Upgrade
)

// replays reports whether the stream starts at the topic's first event.
func (r Resume) replays() bool { return r == Replay || r == Upgrade }

// Horizon returns the index from which a worker must read so that its pipeline
// has had warmUp of input before the first result that out lacks. Give it to
// [ReadFrom], and write to out with [WarmUp]. The warm-up must cover all that a
// result depends on, such as the widest window plus one bar. It is a duration if
// out has times, and a number if it has ticks.
func Horizon[T any, S event.Span](ctx context.Context, out Topic[T], warmUp S) (event.Index, error) {
	t, _, err := out.check()
	return t.horizon(ctx, event.Index(warmUp), offset.Of(warmUp), err)
}

// horizon is Horizon for a topic whose check gave err.
func (t *topic) horizon(ctx context.Context, warmUp event.Index, span offset.Span, err error) (event.Index, error) {
	if warmUp < 0 {
		err = errors.Join(err, errors.New("the warm-up must not be negative"))
	}
	if err != nil {
		return 0, fmt.Errorf("natsjs.Horizon: %w", err)
	}
	lowest := event.Index(math.MaxInt64)
	for _, n := range t.own {
		var m message
		p, err := t.open(ctx, n)
		if err == nil {
			m, err = p.last(ctx)
		}
		if err == nil && m.exists() {
			err = t.checkSpan(&m, span)
		}
		if err != nil {
			return 0, fmt.Errorf("natsjs.Horizon(%s): %w", t.subject(n), err)
		}
		lowest = min(lowest, m.mark)
	}
	return max(lowest, math.MinInt64+warmUp) - warmUp, nil
}

// checkSpan reports why a span does not suit the indexes of the topic that holds m.
func (t *topic) checkSpan(m *message, span offset.Span) error {
	s, err := t.shapeOf(m)
	if err != nil {
		return err
	}
	return span.Fits(s.kind())
}

var errDiffers = errors.New("this run differs from the one that wrote the topic: " +
	"use a new topic for other data or another pipeline, WarmUp after ReadFrom, Live for a feed, " +
	"and Upgrade, for one run, if a new release has changed only the last bits")
