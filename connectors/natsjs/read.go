package natsjs

import (
	"context"
	"math"
	"sync/atomic"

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
// run fails.
func Read[T any](p *stage.Pipeline, t Topic[T]) stage.Stream[T] {
	return ReadFrom(p, t, math.MinInt64)
}

// ReadFrom is [Read] for the events at or after an index. It finds the place by
// bisection, and needs only the last message whose watermark is below the index,
// so older ones may have expired.
func ReadFrom[T any](p *stage.Pipeline, t Topic[T], from event.Index) stage.Stream[T] {
	name := "ReadJetStream(" + t.Subject + ")"
	checked, err := t.check()
	if err != nil {
		return stage.Source(p, stage.SourceConfig{Name: name, Err: err}, func(context.Context, *stage.Emitter[T]) error { return err })
	}
	r := &reader[T]{topic: checked, from: from}
	var partitions []stage.Stream[T]
	for i, l := range r.lanes() {
		n := r.own[i]
		config := stage.SourceConfig{Name: "JetStream(" + r.subject(n) + ")", Stored: true}
		partitions = append(partitions, stage.Source(p, config, func(ctx context.Context, e *stage.Emitter[T]) error {
			return r.read(ctx, n, l, e)
		}))
	}
	spec := stage.Spec{Name: name, Describe: r.describe}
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

type reader[T any] struct {
	*topic[T]
	from  event.Index
	shape atomic.Pointer[shape] // set before any partition gives its kind
}

func (r *reader[T]) describe(out *stage.Info, _ []stage.Info) error {
	if s := r.shape.Load(); s != nil {
		out.Columns, out.Bars, out.StartStamped = s.Columns, s.Bars, s.StartStamped
	}
	return nil
}

func (r *reader[T]) read(ctx context.Context, n int, l *lane, e *stage.Emitter[T]) error {
	if n == r.own[0] {
		if err := r.checkFirst(ctx); err != nil {
			return err
		}
	}
	p, err := r.open(ctx, n)
	if err != nil {
		return err
	}
	u := unpacker[T]{decode: r.decoder()}
	described := false
	visit := func(m *message) (bool, error) {
		if !described {
			s, err := r.shapeOf(m)
			if err != nil {
				return false, err
			}
			r.shape.Store(&s)
			if err := e.Describe(s.kind(), nil); err != nil {
				return false, err
			}
			described = true
		}
		if err := u.unpack(m, r.from, e.EmitBatch); err != nil {
			return false, err
		}
		e.Advance(m.mark)
		return !m.ended, nil
	}
	previous, err := p.lastBelow(ctx, r.from)
	if err != nil {
		return err
	}
	if previous.exists() {
		if more, err := visit(&previous); !more || err != nil {
			return err
		}
	}
	return p.follow(ctx, l, previous, r.from, visit)
}
