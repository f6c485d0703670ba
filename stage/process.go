package stage

import (
	"context"

	"github.com/braid/braid/event"
)

// Process makes a stage with one input and one output. It calls step for each
// batch, which may hold only a watermark, and then passes that watermark on.
// End, which may be nil, flushes partial results; see [Stage.Do].
func Process[A, B any](from Stream[A], spec Spec,
	step func(ctx context.Context, in event.Batch[A], out *Output[B]) error,
	end func(out *Output[B]) error,
) Stream[B] {
	s := New(spec.needs(step != nil))
	in, out := In(s, from), Out[B](s)
	s.Do(func(ctx context.Context) error { return step(ctx, in.Take(), out) },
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
	s := New(oneToOne(spec.needs(f != nil)))
	in, out := In(s, from), Out[B](s)
	s.Do(func(ctx context.Context) error {
		b := in.Take()
		if b.Len() == 0 {
			return nil
		}
		p := parcel[B]{index: in.held.index, values: out.out.values.get(b.Len())}
		defer p.values.release()
		p.Batch = event.Batch[B]{Index: b.Index, Values: p.values.data[:b.Len()], Watermark: b.Watermark}
		if err := f(ctx, b, p.Values); err != nil {
			return err
		}
		s.noteFull(&out.out.port, out.out.send(&p))
		return nil
	}, nil)
	return out.Stream()
}

// oneToOne completes the spec of a stage whose output is as long as its input.
func oneToOne(spec Spec) Spec {
	return spec.describing(func(out *Info, in []Info) error {
		out.MaxLen = in[0].MaxLen
		return nil
	})
}
