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

// takeover is what the claims of one run have in common.
type takeover struct {
	shape, writer string
	notes         notes
}

// begin takes over every partition of the share.
func (w *writer) begin(ctx context.Context, info stage.Info) error {
	w.kind = info.Kind
	if w.kind == event.Positional {
		w.kind = event.Ticks
	}
	shape, err := json.Marshal(shape{w.Partitions, w.encoding, w.kind.String(), info.Columns, info.Bars, info.StartStamped})
	if err != nil {
		return err
	}
	if err := w.checkFirst(ctx); err != nil {
		return err
	}
	run := takeover{shape: string(shape), writer: rand.Text()}
	w.byPartition = make([]*outbox, w.Partitions)
	for i, n := range w.own {
		p, err := w.open(ctx, n)
		if err != nil {
			return err
		}
		if i == 0 && expires(p.config) {
			run.notes, err = p.notes(ctx)
			if err != nil {
				return err
			}
			w.older = run.notes.older
		}
		o, err := w.claim(ctx, p, &run)
		for errors.Is(err, ErrReplaced) { // the old writer got one more message in
			o, err = w.claim(ctx, p, &run)
		}
		if err == nil {
			o.backlog, err = w.backlogOf(ctx, o)
		}
		if err != nil {
			return p.blame(err)
		}
		w.outboxes, w.byPartition[n] = append(w.outboxes, o), o
	}
	return w.leaveNote(ctx, w.ended())
}

// claim reads how far a partition has got, and stores a message with no events
// after that. The broker then refuses whatever an older writer sends, even if it
// is already on its way.
func (w *writer) claim(ctx context.Context, p *partition, run *takeover) (*outbox, error) {
	last, err := p.last(ctx)
	if err != nil {
		return nil, err
	}
	begun, ended := run.notes.of(p)
	saved, resumes := (*w.saved)[p.number]
	if resumes {
		last.state, err = saved.reconcile(p, &last)
		if err != nil {
			return nil, err
		}
	}
	switch {
	case last.exists() && last.shape != run.shape:
		return nil, fmt.Errorf("the topic is %s, but this stream is %s", last.shape, run.shape)
	case w.resume == Live && !w.restored && (last.ended || ended && !last.exists()):
		return nil, errEnded
	case !last.exists() && (begun || last.marker) && !resumes && !w.resume.replays():
		// This stream does not bring the expired events again.
		last.state = afterLoss
	}
	o := &outbox{partition: p, state: last.state, seq: last.seq}
	o.shape, o.writer, o.summed = run.shape, run.writer, o.summed && w.resume != WarmUp
	o.confirmed = o.state

	const otherHeaders = 512
	o.room = p.maxMessage() - len(run.shape) - otherHeaders
	// Any program may fetch a message as base64, and that too should fit in max_payload.
	fetchable := int(p.js.Conn().MaxPayload())/4*3 - len(run.shape) - 2*otherHeaders
	o.full = min(w.fullBody(), o.room, fetchable)
	if o.ended {
		return o, nil
	}
	if err := o.send(ctx); err != nil {
		return nil, err
	}
	return o, o.settle(ctx)
}

// maxMessage is the most bytes of headers and body that the broker takes.
func (s *store) maxMessage() int {
	limit := int(s.js.Conn().MaxPayload())
	if s.config.MaxMsgSize > 0 {
		return min(limit, int(s.config.MaxMsgSize))
	}
	return limit
}
