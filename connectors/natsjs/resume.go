package natsjs

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/braid/braid/event"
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
)

// Horizon returns the index from which a worker must read so that its pipeline
// has had warmUp of input before the first result that out lacks. Give it to
// [ReadFrom], and write to out with [WarmUp]. The warm-up must cover all that a
// result depends on, such as the widest window plus one bar.
func Horizon[T any, S event.Span](ctx context.Context, out Topic[T], warmUp S) (event.Index, error) {
	t, err := out.check()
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
		if err != nil {
			return 0, fmt.Errorf("natsjs.Horizon(%s): %w", t.subject(n), err)
		}
		lowest = min(lowest, m.mark)
	}
	return max(lowest, math.MinInt64+event.Index(warmUp)) - event.Index(warmUp), nil
}

var errDiffers = errors.New("this run differs from the one that wrote the topic: " +
	"use a new topic for other data or another pipeline, WarmUp after ReadFrom, and Live for a feed")

// backlog is what a partition holds and the stream has yet to repeat.
type backlog struct {
	left int64          // by count: the events still to come
	sum  uint32         // and the checksum of those that came
	ties map[string]int // by index: the events still to come at the watermark
}

// backlogOf returns nil if the stream has nothing to repeat.
func (w *writer[T]) backlogOf(ctx context.Context, o *outbox) (*backlog, error) {
	if w.resume == Live || o.summed && o.count == 0 {
		return nil, nil
	}
	if o.summed {
		return &backlog{left: o.count}, nil
	}
	// A later start can change the order of the keys within an index, so a plain
	// count would pass over the wrong ones.
	ties := map[string]int{}
	if o.count == 0 {
		return &backlog{ties: ties}, nil
	}
	u := unpacker[T]{decode: w.decoder()}
	return &backlog{ties: ties}, o.follow(ctx, o.mark, w.prefetch(), func(m *message) (bool, error) {
		if m.count > o.count {
			return false, ErrReplaced
		}
		return m.count < o.count, u.unpack(m, o.mark, func(_ []event.Index, values []T) error {
			for i := range values {
				ties[w.keyOf(&values[i])]++
			}
			return nil
		})
	})
}

// repeats reports whether the partition already holds an event.
func (o *outbox) repeats(at event.Index, key string, record []byte) (bool, error) {
	switch b := o.backlog; {
	case b.ties == nil:
		b.sum = crc32.Update(b.sum, castagnoli, record)
		if b.left--; at > o.mark || b.left == 0 && b.sum != o.sum {
			return false, errDiffers
		} else if b.left == 0 {
			o.backlog = nil
		}
		return true, nil
	case at == o.mark && b.ties[key] > 0:
		b.ties[key]--
		return true, nil
	case at > o.mark:
		o.backlog = nil
	}
	return at < o.mark, nil
}

// advance raises the watermark, unless the stream has passed held events by.
func (o *outbox) advance(mark event.Index, end bool) error {
	if mark <= o.mark && !end {
		return nil
	}
	if o.backlog != nil && o.backlog.left > 0 {
		return errDiffers
	}
	if !o.ended {
		o.mark, o.ended, o.news, o.backlog = max(o.mark, mark), end, true, nil
	}
	return nil
}
