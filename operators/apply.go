package operators

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// Apply runs a window function over a stream, and emits one output for each
// event, at its index.
func Apply[In, Out any](s stage.Stream[In], f window.Func[In, Out]) stage.Stream[Out] {
	state, err := f.New()
	spec := stage.Spec{Name: call("Apply", f.String()), Params: f.Signature(), Err: err, Describe: describeFunc(f), State: stage.Remember(&state)}
	return stage.Map(s, spec, func(ctx context.Context, in event.Batch[In], out []Out) error {
		return runAll(ctx, state, in.Index, in.Values, out)
	})
}

// runAll runs a function a piece at a time, so that a slow one does not keep a
// cancelled run waiting for the whole batch.
func runAll[In, Out any](ctx context.Context, state window.State[In, Out], index []event.Index, in []In, out []Out) error {
	for from := 0; from < len(in); from += piece {
		if from > 0 && ctx.Err() != nil {
			return stage.ErrStopped
		}
		to := min(from+piece, len(in))
		state.Run(index[from:to], in[from:to], out[from:to])
	}
	return nil
}

// describeFunc checks f against the first input, and names the columns it gives.
func describeFunc[In, Out any](f window.Func[In, Out]) func(*stage.Info, []stage.Info) error {
	return func(out *stage.Info, in []stage.Info) error {
		out.Columns = f.Columns()
		if out.Columns == nil && reflect.TypeFor[In]() == reflect.TypeFor[Out]() {
			out.Columns = in[0].Columns
		}
		return f.Check(out.Kind)
	}
}

// ApplyField runs a window function over one field of each value. It emits the
// value (A) beside the function's output (B).
func ApplyField[T, In, Out any](s stage.Stream[T], field func(T) In, f window.Func[In, Out]) stage.Stream[event.Pair[T, Out]] {
	state, err := f.New()
	spec := stage.Spec{
		Name:   call("ApplyField", f.String()),
		Err:    errors.Join(err, errIf(field == nil, errNilFunc)),
		Params: f.Signature(),
		State:  stage.Remember(&state),
		Describe: func(out *stage.Info, in []stage.Info) error {
			out.Columns = pairedColumns[T, Out](in[0].Columns, f.Columns())
			return f.Check(out.Kind)
		},
	}
	var fields []In
	var results []Out
	return stage.Map(s, spec, func(ctx context.Context, in event.Batch[T], out []event.Pair[T, Out]) error {
		fields, results = resized(fields, in.Len()), resized(results, in.Len())
		for i, v := range in.Values {
			if interrupted(ctx, i) {
				return stage.ErrStopped
			}
			fields[i] = field(v)
		}
		if err := runAll(ctx, state, in.Index, fields, results); err != nil {
			return err
		}
		for i, v := range in.Values {
			out[i] = event.Pair[T, Out]{A: v, B: results[i]}
		}
		return nil
	})
}

// resized returns scratch space for n values, reusing s.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
