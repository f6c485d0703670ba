package operators

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/nan"
	"github.com/braid/braid/stage"
)

// Keep emits the events whose value satisfies pred. The watermark passes even
// when no event does, so it cannot stall a join.
func Keep[T any](s stage.Stream[T], pred func(T) bool) stage.Stream[T] {
	return kept(s, "Keep", errIf(pred == nil, errNilFunc), pred)
}

func kept[T any](s stage.Stream[T], name string, err error, pred func(T) bool) stage.Stream[T] {
	spec := stage.Spec{Name: name, Err: err, Describe: sameColumns}
	return stage.Process(s, spec, func(ctx context.Context, in event.Batch[T], out *stage.Output[T]) error {
		index, values := out.Reserve(in.Len())
		n := 0
		for i, v := range in.Values {
			if interrupted(ctx, i) {
				return stage.ErrStopped
			}
			index[n], values[n] = in.Index[i], v
			n += bit(pred(v))
		}
		out.Commit(n)
		return nil
	}, nil)
}

// Dropna drops the values that are NaN. A row, pair or other struct is dropped
// if any of its numbers is NaN or, with the option [AllNaN], if all are.
func Dropna[T any](s stage.Stream[T], opts ...Option) stage.Stream[T] {
	o := configure(forDropna, opts)
	countNaNs := nan.Counter[T]()
	if countNaNs == nil {
		o.refuse(fmt.Errorf("a %v holds no floats, so it is never NaN", reflect.TypeFor[T]()))
	}
	return kept(s, o.name("Dropna"), o.err, func(v T) bool {
		nans, floats := countNaNs(v)
		return nans == 0 || o.allNaN && nans < floats
	})
}

// AllNaN makes [Dropna] drop only the values whose every number is NaN.
func AllNaN() Option { return flag("AllNaN", forDropna, func(o *options) { o.allNaN = true }) }

// Take emits the first n events and ends. What feeds it then stops, unless
// another stage still reads it, and Run returns nil.
func Take[T any](s stage.Stream[T], n int) stage.Stream[T] {
	spec := stage.Spec{
		Name:     call("Take", strconv.Itoa(n)),
		Err:      errIf(n < 0, errors.New("the count cannot be negative")),
		Describe: sameColumns,
	}
	return stage.Process(s, spec, func(_ context.Context, in event.Batch[T], out *stage.Output[T]) error {
		in, _ = in.Cut(min(n, in.Len()))
		n -= in.Len()
		emitAll(out, in)
		return errIf(n == 0, stage.ErrStopped)
	}, nil)
}

func emitAll[T any](out *stage.Output[T], b event.Batch[T]) {
	index, values := out.Reserve(b.Len())
	copy(index, b.Index)
	out.Commit(copy(values, b.Values))
}
