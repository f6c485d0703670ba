package stagetest_test

import (
	"context"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/stage/stagetest"
)

// changes drops each value that equals the one before it.
func changes(s stage.Stream[string]) stage.Stream[string] {
	var state struct{ Last string }
	spec := stage.Spec{Name: "Changes", State: stage.Remember(&state)}
	return stage.Process(s, spec, func(_ context.Context, in event.Batch[string], out *stage.Output[string]) error {
		for i, v := range in.Values {
			if v != state.Last {
				out.Emit(in.Index[i], v)
			}
			state.Last = v
		}
		return nil
	}, nil)
}

func ExampleCheck() {
	ctx := context.Background()
	in := stagetest.Input[string]{
		Index:  []event.Index{1, 2, 2, 5, 9},
		Values: []string{"up", "up", "down", "down", "up"},
	}
	results, err := stagetest.Check(ctx, in, changes)
	fmt.Println(results, err)

	// This one forgets the last value between batches.
	_, err = stagetest.Check(ctx, in, func(s stage.Stream[string]) stage.Stream[string] {
		return stage.Process(s, stage.Spec{}, func(_ context.Context, in event.Batch[string], out *stage.Output[string]) error {
			for i, v := range in.Values {
				if i == 0 || v != in.Values[i-1] {
					out.Emit(in.Index[i], v)
				}
			}
			return nil
		}, nil)
	})
	fmt.Println(err)
	// Output:
	// [{1 up} {2 down} {9 up}] <nil>
	// stagetest: one event at a time: result 1 is up at index 2, but in one batch it is down at index 2
}
