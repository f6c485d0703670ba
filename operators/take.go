package operators

import (
	"context"
	"errors"
	"strconv"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Take emits the first n events and ends. What feeds it then stops, unless
// another stage still reads it, and Run returns nil.
func Take[T any](s stage.Stream[T], n int) stage.Stream[T] {
	left := n
	spec := stage.Spec{
		Name:     call("Take", strconv.Itoa(n)),
		Err:      errIf(n < 0, errors.New("the count cannot be negative")),
		Describe: sameColumns,
		Pure:     true,
		State:    stage.Remember(&left),
	}
	return stage.Process(s, spec, func(_ context.Context, in event.Batch[T], out *stage.Output[T]) error {
		in, _ = in.Cut(min(left, in.Len()))
		left -= in.Len()
		emitAll(out, in)
		return errIf(left == 0, stage.ErrStopped)
	}, nil)
}

func emitAll[T any](out *stage.Output[T], b event.Batch[T]) {
	index, values := out.Reserve(b.Len())
	copy(index, b.Index)
	out.Commit(copy(values, b.Values))
}
