package stage_test

import (
	"context"

	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// Changes emits each value that differs from the one before it.
func Changes[T comparable](s stage.Stream[T]) stage.Stream[T] {
	var state struct {
		previous T
		seen     bool
	}
	return stage.Process(s, stage.Spec{Name: "Changes", State: stage.Remember(&state)},
		func(_ context.Context, in event.Batch[T], out *stage.Output[T]) error {
			for e := range in.All() {
				if !state.seen || e.Value != state.previous {
					out.Emit(e.Index, e.Value)
				}
				state.previous, state.seen = e.Value, true
			}
			return nil
		}, nil)
}

// An operator of your own, with one input.
func ExampleProcess() {
	p := stage.NewPipeline()
	show(p, Changes(prices(p)))
	// Output: [1 4 8] [10 11 9]
}

// LastOfIndex emits the last value at each index.
func LastOfIndex[T any](s stage.Stream[T]) stage.Stream[T] {
	var held event.Event[T]
	var holding bool
	flush := func(out *stage.Output[T]) error {
		if holding {
			out.Emit(held.Index, held.Value)
		}
		holding = false
		return nil
	}
	return stage.Process(s, stage.Spec{Name: "LastOfIndex"},
		func(_ context.Context, in event.Batch[T], out *stage.Output[T]) error {
			for e := range in.All() {
				if holding && e.Index > held.Index {
					out.Emit(held.Index, held.Value)
				}
				held, holding = e, true
			}
			if in.Watermark > held.Index {
				return flush(out)
			}
			return nil
		}, flush)
}

// An operator that holds an event until the watermark has passed it.
func ExampleProcess_watermark() {
	p := stage.NewPipeline()
	show(p, LastOfIndex(source.Indexed(p, []string{"a", "b", "c", "d"}, []event.Index{1, 1, 2, 2})))
	// Output: [1 2] [b d]
}

// CountUntil emits, at each tick, the number of events since the tick before.
func CountUntil[A, B any](events stage.Stream[A], ticks stage.Stream[B]) stage.Stream[int] {
	count := 0
	s := stage.New(stage.Spec{Name: "CountUntil", State: stage.Remember(&count)})
	in, clock, out := stage.In(s, events), stage.In(s, ticks), stage.Out[int](s)
	s.Do(func(context.Context) error {
		index := in.Take().Index
		for _, tick := range clock.Take().Index {
			for len(index) > 0 && index[0] <= tick {
				index, count = index[1:], count+1
			}
			out.Emit(tick, count)
			count = 0
		}
		count += len(index)
		return nil
	}, nil)
	return out.Stream()
}

// An operator of your own, with two inputs.
func ExampleNew() {
	p := stage.NewPipeline()
	ticks := source.Indexed(p, make([]struct{}, 3), []event.Index{4, 6, 9})
	show(p, CountUntil(prices(p), ticks))
	// Output: [4 6 9] [3 0 2]
}
