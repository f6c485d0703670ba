package natsjs

import (
	"context"
	"time"
)

// tick is the longest that an event waits in a busy sink, and that a failed
// publish goes unseen in an idle one.
func (w *writer) tick() time.Duration { return min(w.Heartbeat, defaultHeartbeat) }

// flush sends what is due, and reports whether something is left to send or to
// settle.
func (w *writer) flush(ctx context.Context, idle bool) (unsettled bool, err error) {
	now := time.Now()
	if now.Before(w.restUntil) {
		return true, nil
	}
	beats := 0
	err = w.each(func(o *outbox) (err error) {
		switch age := now.Sub(o.sent); {
		case len(o.body) > 0 && (idle || age >= w.tick()):
			err = o.send(ctx)
		case o.news && age >= w.Heartbeat:
			beats++
			err = o.send(ctx)
		case age >= w.tick():
			err = o.settle(ctx)
		}
		unsettled = unsettled || o.news || o.flying != nil
		return err
	})
	// Heartbeats to many partitions can take longer than the Heartbeat. Without a rest
	// as long, every batch would be followed by another round of them.
	if took := time.Since(now); beats > 0 && took > w.Heartbeat/2 {
		w.restUntil = now.Add(2 * took)
	}
	return unsettled, err
}

// finish sends everything and waits until it is stored.
func (w *writer) finish(ctx context.Context) error {
	err := w.each(func(o *outbox) error {
		if !o.news {
			return nil
		}
		return o.send(ctx)
	})
	if err != nil {
		return err
	}
	return w.each(func(o *outbox) error { return o.settle(ctx) })
}

func (w *writer) each(f func(*outbox) error) error {
	for _, o := range w.outboxes {
		if err := f(o); err != nil {
			return o.blame(err)
		}
	}
	return nil
}
