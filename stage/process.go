package stage

import (
	"context"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// Process makes a stage with one input and one output. It calls step for each
// batch, which may hold only a watermark, and then passes that watermark on.
// End, which may be nil, flushes partial results; see [Stage.Do].
func Process[A, B any](from Stream[A], spec Spec,
	step func(ctx context.Context, in event.Batch[A], out *Output[B]) error,
	end func(out *Output[B]) error,
) Stream[B] {
	s := New(spec)
	in, out := In(s, from), Out[B](s)
	s.doWith(step != nil, func(ctx context.Context) error { return step(ctx, in.Take(), out) },
		func(context.Context) error {
			if end == nil {
				return nil
			}
			return end(out)
		})
	return out.Stream()
}

// Map makes a stage that gives one output for each input, at the same index,
// without copying the indexes. It calls f for each batch that has events, and f
// sets every element of out without reading it: it may hold values that were
// sent before. If f returns an error, none of out is sent.
func Map[A, B any](from Stream[A], spec Spec, f func(ctx context.Context, in event.Batch[A], out []B) error) Stream[B] {
	return Stream[B]{h: mapBatches(from.h, untyped.TypeOf[A](), untyped.TypeOf[B](), spec, f != nil,
		func(ctx context.Context, in untyped.Batch, out untyped.Slice) error {
			return f(ctx, untyped.Events[A](in), untyped.Values[B](out))
		})}
}

// mapBatches is Map from a type a to a type b.
func mapBatches(from *handle, a, b *untyped.Type, spec Spec, hasFunction bool, f func(context.Context, untyped.Batch, untyped.Slice) error) *handle {
	s := New(oneToOne(spec))
	in, out := s.addInput(from, a), s.addOutput(b).port
	s.doWith(hasFunction, func(ctx context.Context) error {
		events := in.take()
		if events.Len() == 0 {
			return nil
		}
		p := parcel{Batch: events, index: in.held.index, values: out.values.get(events.Len())}
		defer p.values.release()
		p.Values = p.values.room.Range(0, events.Len())
		if err := f(ctx, events, p.Values); err != nil {
			return err
		}
		if err := s.check(); err != nil { // f may have stopped halfway
			return err
		}
		s.noteFull(out, out.send(&p))
		return nil
	}, nil)
	return &out.handle
}

// oneToOne completes the spec of a stage whose output is as long as its input.
func oneToOne(spec Spec) Spec {
	return spec.describing(func(out *Info, in []Info) error {
		out.MaxLen = in[0].MaxLen
		return nil
	})
}
