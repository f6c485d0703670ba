package stage

import (
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// cargo is the events on their way to a stage, whatever their type.
type cargo interface {
	save(*inputRecord) error
	load(r *inputRecord, writerIsOver bool) error
	reopen()
	view() *cursor
}

func (in *Input[T]) view() *cursor { return &in.c }

// consignment is the saved form of an input's events.
type consignment[T any] struct {
	index  []event.Index
	values []T
	inHand int // the first so many; the others are queued
}

func (c *consignment[T]) add(index []event.Index, values []T) {
	c.index = append(c.index, index...)
	c.values = append(c.values, values...)
}

func (in *Input[T]) save(r *inputRecord) (err error) {
	e := in.edge
	e.mu.Lock()
	defer e.mu.Unlock()
	var all consignment[T]
	if !e.left {
		all.inHand = len(in.c.index)
		all.add(in.c.index, in.held.Values[in.held.Len()-all.inHand:])
		all.add(e.head.Index, e.head.Values)
		for i := range e.backlog.Len() {
			all.add(e.backlog.At(i).Index, e.backlog.At(i).Values)
		}
	}
	r.taken, r.readMark, r.sentMark = e.taken, in.c.mark, e.mark
	r.readEnding, r.sentEnding = in.c.ending, e.ending
	if len(all.index) > 0 {
		r.events, err = codec.Marshal(&all)
	}
	return err
}

func (in *Input[T]) load(r *inputRecord, writerIsOver bool) error {
	var all consignment[T]
	if len(r.events) > 0 {
		if err := codec.Unmarshal(r.events, &all); err != nil {
			return err
		}
	}
	if len(all.index) != len(all.values) || all.inHand < 0 || all.inHand > len(all.index) || !slices.IsSorted(all.index) {
		return errMalformed
	}
	hand, queued := event.Batch[T]{Index: all.index, Values: all.values, Watermark: r.sentMark}.Cut(all.inHand)
	in.held = parcel[T]{Batch: hand}
	in.c.index, in.c.mark = hand.Index, r.readMark

	e := in.edge
	e.mu.Lock()
	defer e.mu.Unlock()
	e.taken, e.events, e.mark = r.taken, queued.Len(), r.sentMark
	for more := queued.Len() > 0 || r.sentMark > r.readMark; more; more = queued.Len() > 0 {
		var p parcel[T]
		p.Batch, queued = queued.Cut(min(queued.Len(), e.size.maxBatch))
		e.push(p)
	}
	if writerIsOver {
		in.c.ending, e.ending = r.readEnding, r.sentEnding
		e.refill()
	}
	return nil
}
