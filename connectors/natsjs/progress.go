package natsjs

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/braid/braid/event"
)

// progress is what a checkpoint holds of a partition that is being written: how
// far the sink's own stream has got in it. The zero value is its start.
type progress struct {
	Created  time.Time   `checkpoint:"Created"` // of the JetStream stream
	Seen     sighting    `checkpoint:"Seen"`
	Count    int64       `checkpoint:"Count"`
	Sum      uint32      `checkpoint:"Sum"`
	Unsummed bool        `checkpoint:"Unsummed"`
	Mark     event.Index `checkpoint:"Mark"`
	// Repeating says that the sink was passing over events by their index. Count is
	// then all that the partition held, and Ties what was still to come at Mark.
	Repeating bool           `checkpoint:"Repeating"`
	Ties      map[string]int `checkpoint:"Ties"`
}

// prepare stores every event that the sink has taken, so that a checkpoint need
// hold none.
func (w *writer) prepare(ctx context.Context) error {
	if len(w.outboxes) < len(w.own) { // the claims are still to come, and the saved progress stands
		return nil
	}
	if err := w.finish(ctx); err != nil {
		return err
	}
	*w.saved = map[int]progress{}
	for _, o := range w.outboxes {
		(*w.saved)[o.number] = o.progress()
	}
	return nil
}

func (o *outbox) progress() progress {
	p := progress{Count: o.count, Sum: o.sum, Unsummed: !o.summed, Mark: o.mark}
	p.Created, p.Seen = o.identity()
	switch b := o.backlog; {
	case b == nil:
	case b.ties == nil:
		p.Count, p.Sum, p.Mark = o.count-b.left, b.sum, noMessage.mark
	default:
		p.Repeating, p.Unsummed, p.Ties = true, true, maps.Clone(b.ties)
	}
	return p
}

// reconcile returns the state from which a resumed sink goes on, given the
// partition's last message.
func (saved progress) reconcile(p *partition, last *message) (state, error) {
	if err := p.mustReach(0, saved.Created, saved.Seen); err != nil {
		return state{}, err
	}
	if !last.exists() && (last.marker || expires(p.config)) {
		return state{count: saved.Count, sum: saved.Sum, summed: !saved.Unsummed, mark: saved.Mark}, nil
	}
	if last.count < saved.Count {
		return state{}, fmt.Errorf("the checkpoint follows %d events, but the broker holds %d: messages have been deleted or lost", saved.Count, last.count)
	}
	return last.state, nil
}
