package natsjs

import (
	"context"
	"fmt"

	"github.com/braid/braid/event"
)

// take puts the events and the watermark of b in the outboxes.
func (w *writer[T]) take(ctx context.Context, b event.Batch[T], ended bool) error {
	rows := w.rows
	if w.Key == nil || w.Partitions == 1 {
		only := rows[w.worker]
		for i := range b.Values {
			only = append(only, i)
		}
		rows[w.worker] = only
	} else {
		for i := range b.Values {
			n := partitionOf(w.Key(b.Values[i]), len(rows))
			rows[n] = append(rows[n], i)
		}
	}
	for n := range rows {
		if len(rows[n]) > 0 && n%w.workers != w.worker {
			return fmt.Errorf("key %.80q belongs in partition %d, outside Share(%d, %d)", w.Key(b.Values[rows[n][0]]), n, w.worker, w.workers)
		}
	}
	return w.each(func(o *outbox) error {
		mine := rows[o.number]
		rows[o.number] = mine[:0]
		if done, err := w.pack(ctx, o, b, mine); err != nil {
			return fmt.Errorf("at index %s: %w", w.kind.Format(b.Index[mine[done]]), err)
		}
		return o.advance(b.Watermark, ended)
	})
}

// pack adds some rows of b to an outbox, or returns how many it added before an
// error.
func (w *writer[T]) pack(ctx context.Context, o *outbox, b event.Batch[T], rows []int) (int, error) {
	body, full := o.body, min(w.fullBody(), o.room)
	for done, i := range rows {
		at, start := b.Index[i], len(body)
		var err error
		if body, err = w.appendRecord(body, at, &b.Values[i]); err != nil {
			return done, fmt.Errorf("encoding: %w", err)
		}
		if o.backlog != nil {
			if held, err := o.repeats(at, w.keyOf(&b.Values[i]), body[start:]); err != nil {
				return done, err
			} else if held {
				body = body[:start]
				continue
			}
		}
		if o.ended || at < o.mark || len(body)-start > o.room {
			return done, w.refusal(o, at, len(body)-start)
		}
		if len(body) > full && start > 0 {
			o.extend(body[:start])
			if err := o.send(ctx); err != nil {
				return done, err
			}
			body = append(o.body, body[start:]...)
		}
		o.count, o.mark, o.news = o.count+1, at, true
	}
	o.extend(body)
	return len(rows), nil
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
