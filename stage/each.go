package stage

import (
	"context"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/poll"
	"github.com/braid/braid/internal/base/untyped"
)

// MapEach is [Map] for a function of one value.
func MapEach[A, B any](from Stream[A], spec Spec, f func(A) B) Stream[B] {
	return Stream[B]{h: mapBatches(from.h, untyped.TypeOf[A](), untyped.TypeOf[B](), spec, f != nil,
		func(ctx context.Context, events untyped.Batch, results untyped.Slice) error {
			in, out := untyped.Values[A](events.Values), untyped.Values[B](results)
			for i := range poll.Rows(ctx, len(in)) {
				out[i] = f(in[i])
			}
			return nil
		})}
}

// Filter makes a stage that passes on the events whose value keep accepts.
func Filter[T any](from Stream[T], spec Spec, keep func(T) bool) Stream[T] {
	return Stream[T]{h: filterBatches(from.h, untyped.TypeOf[T](), spec, keep != nil, func(ctx context.Context, events, kept untyped.Batch) int {
		in, out := untyped.Values[T](events.Values), untyped.Values[T](kept.Values)
		n := 0
		for i := range poll.Rows(ctx, len(in)) {
			// Every event is written and only the count depends on keep, so that
			// there is no branch for the processor to guess wrong.
			kept.Index[n], out[n] = events.Index[i], in[i]
			if keep(in[i]) {
				n++
			}
		}
		return n
	})}
}

// filterBatches makes a stage whose function fills room with some of the events, and
// returns how many.
func filterBatches(from handle, typ *untyped.Type, spec Spec, hasFunction bool, f func(ctx context.Context, events, room untyped.Batch) int) handle {
	s := New(spec)
	in, out := s.addInput(from, typ), s.addOutput(typ)
	s.doWith(hasFunction, func(ctx context.Context) error {
		events := in.take()
		index, values := out.reserve(events.Len())
		out.commit(f(ctx, events, untyped.Batch{Index: index, Values: typ.Slice(values, len(index))}))
		return nil
	}, nil)
	return handle{port: out.port}
}

// ProcessEach is [Process] for a stage that takes one event at a time, and needs
// neither the watermark nor the end.
func ProcessEach[A, B any](from Stream[A], spec Spec, step func(e event.Event[A], out *Output[B]) error) Stream[B] {
	s := New(spec)
	in, out := s.addInput(from.h, untyped.TypeOf[A]()), Out[B](s)
	s.doWith(step != nil, func(ctx context.Context) error {
		events := in.take()
		values := untyped.Values[A](events.Values)
		for i := range poll.Rows(ctx, len(values)) {
			if err := step(event.Event[A]{Index: events.Index[i], Value: values[i]}, out); err != nil {
				return err
			}
		}
		return nil
	}, nil)
	return out.Stream()
}
