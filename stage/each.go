package stage

import (
	"context"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/poll"
	"github.com/braid/braid/internal/base/untyped"
)

// The shapes of this file call a function of the user's for each event. Their typed loops
// are given a few events at a time, and in between the stage sees whether it is to stop.

// MapEach is [Map] for a function of one value.
func MapEach[A, B any](from Stream[A], spec Spec, f func(A) B) Stream[B] {
	return Stream[B]{h: mapEach(from.h, untyped.TypeOf[A](), untyped.TypeOf[B](), spec, f != nil, func(values, results unsafe.Pointer, n int) {
		in, out := unsafe.Slice((*A)(values), n), unsafe.Slice((*B)(results), n)
		for i := range in {
			out[i] = f(in[i])
		}
	})}
}

func mapEach(from *handle, a, b *untyped.Type, spec Spec, hasFunction bool, some func(values, results unsafe.Pointer, n int)) *handle {
	return mapBatches(from, a, b, spec, hasFunction, func(ctx context.Context, in untyped.Batch, out untyped.Slice) error {
		for i := 0; i < in.Len() && poll.Going(ctx); i += poll.Every {
			some(in.Values.At(i), out.At(i), min(in.Len()-i, poll.Every))
		}
		return nil
	})
}

// Filter makes a stage that passes on the events whose value keep accepts.
func Filter[T any](from Stream[T], spec Spec, keep func(T) bool) Stream[T] {
	return Stream[T]{h: filter(from.h, untyped.TypeOf[T](), spec, keep != nil, func(index, keptIndex []event.Index, values, kept unsafe.Pointer) (n int) {
		in, out := unsafe.Slice((*T)(values), len(index)), unsafe.Slice((*T)(kept), len(index))
		if unsafe.Sizeof(in[0]) > 32 { // a copy costs more than a wrong guess
			for i := range in {
				if keep(in[i]) {
					keptIndex[n], out[n] = index[i], in[i]
					n++
				}
			}
			return n
		}
		for i, v := range in {
			// Every event is written and only the count depends on keep, so that
			// there is no branch for the processor to guess wrong.
			keptIndex[n], out[n] = index[i], v
			if keep(v) {
				n++
			}
		}
		return n
	})}
}

func filter(from *handle, typ *untyped.Type, spec Spec, hasFunction bool, some func(index, keptIndex []event.Index, values, kept unsafe.Pointer) int) *handle {
	s := New(spec)
	in, out := s.addInput(from, typ), s.addOutput(typ)
	s.doWith(hasFunction, func(ctx context.Context) error {
		events := in.take()
		index, first := out.reserve(events.Len())
		room, n := typ.Slice(first, len(index)), 0
		for i := 0; i < events.Len() && poll.Going(ctx); i += poll.Every {
			n += some(events.Index[i:min(i+poll.Every, events.Len())], index[n:], events.Values.At(i), room.At(n))
		}
		out.commit(n)
		return nil
	}, nil)
	return &out.port.handle
}

// ProcessEach is [Process] for a stage that takes one event at a time, and needs
// neither the watermark nor the end.
func ProcessEach[A, B any](from Stream[A], spec Spec, step func(e event.Event[A], out *Output[B]) error) Stream[B] {
	s := New(spec)
	in, out := s.addInput(from.h, untyped.TypeOf[A]()), Out[B](s)
	s.processEach(in, step != nil, func(index []event.Index, values unsafe.Pointer) error {
		in := unsafe.Slice((*A)(values), len(index))
		for i := range in {
			if err := step(event.Event[A]{Index: index[i], Value: in[i]}, out); err != nil {
				return err
			}
		}
		return nil
	})
	return out.Stream()
}

func (s *Stage) processEach(in *cursor, hasFunction bool, some func(index []event.Index, values unsafe.Pointer) error) {
	s.doWith(hasFunction, func(ctx context.Context) error {
		events, skipped := in.peek(), 0
		for from := 0; from < events.Len() && poll.Going(ctx); from += poll.Every {
			to := min(from+poll.Every, events.Len())
			if err := some(events.Index[from:to], events.Values.At(from)); err != nil {
				in.skip(events.Len() - skipped)
				return err
			}
			if s.pendingCut() != nil { // an event may give many results
				in.skip(to - skipped)
				skipped = to
				if err := s.Pause(); err != nil {
					return err
				}
			}
		}
		in.skip(events.Len() - skipped)
		return nil
	}, nil)
}
