package natsjs

import (
	"context"
	"fmt"

	"github.com/braid/braid/event"
)

// take puts the events and the watermark of b in the outboxes.
func (w *writer[T]) take(ctx context.Context, b event.Batch[T], ended bool) error {
	o, keyed := w.outboxes[0], w.Key != nil && w.Partitions > 1
	for i, at := range b.Index {
		v := &b.Values[i]
		if keyed {
			n := partitionOf(w.Key(*v), w.Partitions)
			if o = w.byPartition[n]; o == nil {
				return fmt.Errorf("key %.80q belongs in partition %d, outside Share(%d, %d)", w.Key(*v), n, w.worker, w.workers)
			}
		}
		start := len(o.body)
		body, err := w.appendRecord(o.body, at, v)
		switch {
		case err != nil:
			err = fmt.Errorf("encoding: %w", err)
		case len(body) <= o.full && at >= o.mark && o.backlog == nil && !o.ended:
			o.add(body, at)
		default:
			err = w.place(ctx, o, body, start, at, v)
		}
		if err != nil {
			return o.blame(fmt.Errorf("at index %s: %w", w.kind.Format(at), err))
		}
	}
	return w.each(func(o *outbox) error {
		o.sumUp()
		return o.advance(b.Watermark, ended)
	})
}

// place deals with the record at body[start:], which may be stored already, be
// refused, or belong in the next message.
func (w *writer[T]) place(ctx context.Context, o *outbox, body []byte, start int, at event.Index, v *T) error {
	record := body[start:]
	if o.backlog != nil {
		if held, err := o.repeats(at, w.keyOf(v), record); held || err != nil {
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

func (w *writer[T]) refusal(o *outbox, at event.Index, size int) error {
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
