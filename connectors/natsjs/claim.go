package natsjs

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// begin takes over every partition of the share.
func (w *writer[T]) begin(ctx context.Context, info stage.Info) error {
	if w.kind = info.Kind; w.kind == event.Positional {
		w.kind = event.Ticks
	}
	shape, err := json.Marshal(shape{w.Partitions, w.encoding, w.kind.String(), info.Columns, info.Bars, info.StartStamped})
	if err != nil {
		return err
	}
	if err := w.checkFirst(ctx); err != nil {
		return err
	}
	writer := rand.Text()
	w.byPartition = make([]*outbox, w.Partitions)
	for _, n := range w.own {
		p, err := w.open(ctx, n)
		if err != nil {
			return err
		}
		o, err := w.claim(ctx, p, string(shape), writer)
		for errors.Is(err, ErrReplaced) { // the old writer got one more message in
			o, err = w.claim(ctx, p, string(shape), writer)
		}
		if err == nil {
			o.backlog, err = w.backlogOf(ctx, o)
		}
		if err != nil {
			return p.blame(err)
		}
		w.outboxes, w.byPartition[n] = append(w.outboxes, o), o
	}
	return nil
}

// claim reads how far a partition has got, and stores a message with no events
// after that. The broker then refuses whatever an older writer sends, even if it
// is already on its way.
func (w *writer[T]) claim(ctx context.Context, p *partition, shape, writer string) (*outbox, error) {
	last, err := p.last(ctx)
	switch {
	case err != nil:
		return nil, err
	case last.seq > 0 && last.shape != shape:
		return nil, fmt.Errorf("the topic is %s, but this stream is %s", last.shape, shape)
	case last.ended && w.resume == Live:
		return nil, errEnded
	}
	o := &outbox{partition: p, state: last.state, seq: last.seq}
	o.shape, o.writer, o.summed = shape, writer, o.summed && w.resume != WarmUp

	const otherHeaders = 512
	limit := int(p.js.Conn().MaxPayload())
	if most := int(p.stream.CachedInfo().Config.MaxMsgSize); most > 0 {
		limit = min(limit, most)
	}
	o.room = limit - len(shape) - otherHeaders
	o.full = min(w.fullBody(), o.room)
	if o.ended {
		return o, nil
	}
	if err := o.send(ctx); err != nil {
		return nil, err
	}
	return o, o.settle(ctx)
}

func (p *partition) blame(err error) error { return fmt.Errorf("partition %s: %w", p.subject, err) }
