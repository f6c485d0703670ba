package natsjs

import (
	"context"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
)

// Read emits the events of a topic, or of a share of it, from the first. They
// come in index order, with ties by partition and then as written, so every run
// sees the same stream. Its kind of index, column names and bars are the
// writer's; row numbers come back as ticks.
//
// Read waits for a writer, and ends once every partition has ended. A drain
// cuts it short, as it does a file. If events have expired or been deleted, the
// run fails. Under [stage.Checkpoints] it goes on after the last message that the
// checkpoint holds.
func Read[T any](p *stage.Pipeline, t Topic[T]) stage.Stream[T] {
	return ReadFrom(p, t, math.MinInt64)
}

// ReadFrom is [Read] for the events at or after an index. It finds the place by
// bisection, and needs only the last message whose watermark is below the index,
// so older ones may have expired. A run that resumes from a checkpoint keeps the
// index of the first run.
func ReadFrom[T any](p *stage.Pipeline, t Topic[T], from event.Index) stage.Stream[T] {
	name := "ReadJetStream(" + t.Subject + ")"
	checked, coder, err := t.check()
	if err != nil {
		config := stage.SourceConfig{Name: name, Err: err, State: stage.Stateless()}
		return stage.Source(p, config, func(context.Context, *stage.Emitter[T]) error { return err })
	}
	r := &reader{topic: checked, from: from}
	var partitions []stage.Stream[T]
	for i, l := range r.lanes() {
		n := r.own[i]
		config := stage.SourceConfig{Name: "JetStream(" + r.subject(n) + ")", Params: r.params(), Stored: true}
		partitions = append(partitions, stage.Resumable(p, config, func(ctx context.Context, e *stage.Emitter[T], place *stage.Place[bookmark]) error {
			ctx = countingFailures(ctx, e.CountFailure)
			u := unpacker[T]{decode: coder.decoder()}
			return r.read(ctx, n, l, e, place, func(m *message, from event.Index) error { return u.unpack(m, from, e.EmitBatch) })
		}))
	}
	spec := stage.Spec{Name: name, Describe: r.describe, State: stage.Remember(&r.shape), Pure: true}
	if len(partitions) == 1 {
		return stage.Map(partitions[0], spec, func(_ context.Context, in event.Batch[T], out []T) error {
			copy(out, in.Values)
			return nil
		})
	}
	return stage.Map(operators.Merge(partitions...), spec, func(_ context.Context, in event.Batch[event.Tagged[T]], out []T) error {
		for i := range out {
			out[i] = in.Values[i].Value
		}
		return nil
	})
}

// emitter is the methods of a [stage.Emitter] that do not depend on its type.
type emitter interface {
	Advance(mark event.Index)
	Behind(messages int64)
	Describe(kind event.Kind, columns []string) error
}

type reader struct {
	*topic
	from  event.Index
	shape sharedShape // set before any partition gives its kind
}

func (r *reader) describe(out *stage.Info, _ []stage.Info) error {
	if s := r.shape.known.Load(); s != nil {
		out.Columns, out.Bars, out.StartStamped = s.Columns, s.Bars, s.StartStamped
	}
	return nil
}

// read emits partition n from its bookmark on.
func (r *reader) read(ctx context.Context, n int, l *lane, e emitter, place *stage.Place[bookmark], emit func(m *message, from event.Index) error) error {
	at, restored := place.Restored()
	if !restored {
		at = bookmark{From: r.from}
	}
	place.Set(at)
	if at.Ended {
		return nil
	}
	if n == r.own[0] && at.Seq == 0 {
		if err := r.checkFirst(ctx); err != nil {
			return err
		}
	}
	p, err := r.open(ctx, n)
	if err != nil {
		return err
	}
	l.tellBehind.CompareAndSwap(nil, new(e.Behind))
	visit := func(m *message) (more bool, err error) {
		if at.Seq == 0 {
			if err := r.learn(m, e); err != nil {
				return false, err
			}
		}
		if err := emit(m, at.From); err != nil {
			return false, err
		}
		e.Advance(m.mark)
		at = at.after(m, p.store)
		place.Set(at)
		return !m.ended, nil
	}

	if at.Seq > 0 {
		if err := p.mustReach(at.Seq, at.Created, at.Seen); err != nil {
			return err
		}
		return p.follow(ctx, l, at.message(), at.From, visit)
	}
	previous, err := p.lastBelow(ctx, at.From)
	if err != nil {
		return err
	}
	if previous.exists() {
		more, err := visit(&previous)
		if !more {
			return err
		}
	}
	return p.follow(ctx, l, previous, at.From, visit)
}

// learn describes the stream from a partition's first message.
func (r *reader) learn(m *message, e emitter) error {
	s, err := r.shapeOf(m)
	if err != nil {
		return err
	}
	r.shape.known.Store(&s)
	return e.Describe(s.kind(), nil)
}
