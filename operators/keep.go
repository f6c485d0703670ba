package operators

import (
	"context"
	"fmt"
	"math"
	"reflect"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/stage"
)

// Keep emits the events whose value satisfies pred. The watermark passes even
// when no event does, so it cannot stall a join.
func Keep[T any](s stage.Stream[T], pred func(T) bool) stage.Stream[T] {
	return stage.Filter(s, stage.Spec{Name: "Keep", Describe: sameColumns, State: stage.Stateless()}, pred)
}

// Dropna drops the values that are NaN. A row, pair or other struct is dropped
// if any of its numbers is NaN or, with the option [AllNaN], if all are.
func Dropna[T any](s stage.Stream[T], opts ...Option) stage.Stream[T] {
	o := configure(forDropna, opts)
	countNaNs := nan.Counter[T]()
	if countNaNs == nil {
		o.refuse(fmt.Errorf("a %v holds no floats, so it is never NaN", reflect.TypeFor[T]()))
	}
	spec := stage.Spec{Name: o.name("Dropna"), Err: o.err, Describe: allEvents, Pure: true, State: stage.Stateless()}
	// For plain floats, a loop with no call in it is several times as fast.
	if step, ok := any(dropNaNs).(func(context.Context, event.Batch[T], *stage.Output[T]) error); ok {
		return stage.Process(s, spec, step, nil)
	}
	if !o.allNaN {
		hasNaN := nan.Test[T]()
		return stage.Filter(s, spec, func(v T) bool { return !hasNaN(v) })
	}
	return stage.Filter(s, spec, func(v T) bool {
		nans, floats := countNaNs(v)
		return nans == 0 || nans < floats
	})
}

func dropNaNs(_ context.Context, in event.Batch[float64], out *stage.Output[float64]) error {
	index, values := out.Reserve(in.Len())
	kept := 0
	for i, x := range in.Values {
		index[kept], values[kept] = in.Index[i], x
		kept += bit(!math.IsNaN(x))
	}
	out.Commit(kept)
	return nil
}

// AllNaN makes [Dropna] drop only the values whose every number is NaN.
func AllNaN() Option { return flag("AllNaN", forDropna, func(o *options) { o.allNaN = true }) }
