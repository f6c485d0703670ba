package natsjs

import (
	"context"
	"hash/crc32"
	"math"

	"github.com/braid/braid/event"
)

// backlog is what a partition holds and the stream has yet to repeat.
type backlog struct {
	left    int64          // by count: the events still to come
	sum     uint32         // and the checksum of those that came,
	upgrade bool           // which replaces the partition's and need not equal it
	ties    map[string]int // by index: the events still to come at the watermark
}

// backlogOf returns nil if the stream has nothing to repeat. It starts at the
// checkpoint, if there is one.
func (w *writer) backlogOf(ctx context.Context, o *outbox) (*backlog, error) {
	saved, resumes := (*w.saved)[o.number]
	switch {
	case w.resume == Live && (!w.restored || resumes && saved.Count == o.count && !saved.Repeating):
		return nil, nil
	case w.resume.replays() && o.summed && !saved.Unsummed:
		return w.backlogByCount(o, saved)
	}
	ties, err := w.countTies(ctx, o, saved.Count)
	if err != nil {
		return nil, err
	}
	if saved.Mark == o.mark {
		for key, n := range saved.Ties {
			ties[key] += n
		}
	}
	return &backlog{ties: ties}, nil
}

func (w *writer) backlogByCount(o *outbox, saved progress) (*backlog, error) {
	if saved.Count < o.count {
		return &backlog{left: o.count - saved.Count, sum: saved.Sum, upgrade: w.resume == Upgrade}, nil
	}
	return nil, o.agree(saved.Sum, w.resume == Upgrade)
}

// countTies counts, by key, the events at the partition's watermark, other than
// the partition's first skip. A later start can change the order of the keys
// within an index, so a plain count would pass over the wrong ones.
func (w *writer) countTies(ctx context.Context, o *outbox, skip int64) (map[string]int, error) {
	ties := map[string]int{}
	if o.count == skip || o.count == afterLoss.count && o.mark == afterLoss.mark {
		return ties, nil
	}
	previous, err := o.lastBelow(ctx, o.mark)
	if err != nil || previous.count == o.count {
		return ties, err
	}
	l := newLane([]string{o.subject}, pull{messages: 8, bytes: pullBudget}, w.fullBody())
	return ties, o.follow(ctx, l, previous, math.MaxInt64, func(m *message) (bool, error) {
		if m.count > o.count {
			return false, ErrReplaced
		}
		number := m.count - int64(m.events)
		return m.count < o.count, w.countKeys(m, ties, func(at event.Index) bool {
			number++
			return at == o.mark && number > skip
		})
	})
}

// repeats reports whether the partition already holds an event.
func (o *outbox) repeats(at event.Index, key string, record []byte) (bool, error) {
	switch b := o.backlog; {
	case b.ties == nil:
		return true, o.passOver(at, record)
	case at == o.mark && b.ties[key] > 0:
		b.ties[key]--
		return true, nil
	case at > o.mark:
		o.backlog = nil
	}
	return at < o.mark, nil
}

// passOver counts an event that the partition holds, and after the last one
// compares the checksums.
func (o *outbox) passOver(at event.Index, record []byte) error {
	b := o.backlog
	b.sum = crc32.Update(b.sum, castagnoli, record)
	b.left--
	switch {
	case at > o.mark:
		return errDiffers
	case b.left > 0:
		return nil
	}
	o.backlog = nil
	return o.agree(b.sum, b.upgrade)
}

// agree compares the stream's checksum of the held events with the partition's.
// An upgrade replaces the partition's.
func (o *outbox) agree(sum uint32, upgrade bool) error {
	if sum == o.sum {
		return nil
	}
	if !upgrade {
		return errDiffers
	}
	o.sum, o.upgraded, o.news = sum, true, true
	return nil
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
