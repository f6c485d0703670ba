package natsjs

import (
	"context"
	"fmt"
	"math"

	"github.com/braid/braid/event"
)

// take puts the events and the watermark of b in the outboxes.
func (k *packer[T]) take(ctx context.Context, b event.Batch[T], ended bool) error {
	w := k.w
	o, keyed := w.outboxes[0], k.key != nil && w.Partitions > 1
	for i, at := range b.Index {
		v := &b.Values[i]
		if keyed {
			n := partitionOf(k.key(*v), w.Partitions)
			if o = w.byPartition[n]; o == nil {
				return fmt.Errorf("key %.80q belongs in partition %d, outside Share(%d, %d)", k.key(*v), n, w.worker, w.workers)
			}
		}
		start := len(o.body)
		body, err := k.coder.appendRecord(o.body, at, v)
		switch {
		case err != nil:
			err = fmt.Errorf("encoding: %w", err)
		case len(body) <= o.full && at >= o.mark && o.backlog == nil && !o.ended:
			o.add(body, at)
		default:
			err = w.place(ctx, o, body, start, at, func() string { return k.keyOf(v) })
		}
		if err != nil {
			return o.blame(fmt.Errorf("at index %s: %w", w.kind.Format(at), err))
		}
	}
	return w.advance(b.Watermark, ended)
}

func (k *packer[T]) keyOf(v *T) string {
	if k.key == nil {
		return ""
	}
	return k.key(*v)
}

// countKeys asks picks about each event of a message in turn, and counts the keys of
// those that it picks.
func (k *packer[T]) countKeys(m *message, counts map[string]int, picks func(event.Index) bool) error {
	u := unpacker[T]{decode: k.coder.decoder()}
	return u.unpack(m, math.MinInt64, func(index []event.Index, values []T) error {
		for i, at := range index {
			if picks(at) {
				counts[k.keyOf(&values[i])]++
			}
		}
		return nil
	})
}

func (w *writer) advance(mark event.Index, ended bool) error {
	return w.each(func(o *outbox) error {
		o.sumUp()
		return o.advance(mark, ended)
	})
}

// place deals with the record at body[start:], which may be stored already, be
// refused, or belong in the next message.
func (w *writer) place(ctx context.Context, o *outbox, body []byte, start int, at event.Index, key func() string) error {
	record := body[start:]
	if o.backlog != nil {
		if held, err := o.repeats(at, key(), record); held || err != nil {
			o.body = body[:start]
			return err
		}
	}
	if o.ended || at < o.mark || len(record) > o.room {
		return w.refusal(o, at, len(record))
	}
	if len(body) > o.full && start > 0 {
		if err := o.send(ctx); err != nil {
			return err
		}
		body = append(o.body, record...)
	}
	o.add(body, at)
	return nil
}

func (w *writer) refusal(o *outbox, at event.Index, size int) error {
	switch {
	case o.ended:
		return errEnded
	case at >= o.mark:
		return fmt.Errorf("the event takes %d bytes, and the broker's message limit leaves %d", size, o.room)
	case w.resume == Live:
		return fmt.Errorf("the topic's watermark is already %s", w.kind.Format(o.mark))
	}
	return errDiffers
}
