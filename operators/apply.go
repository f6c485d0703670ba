package operators

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/slab"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// Apply runs a window function over a stream, and emits one output for each
// event, at its index.
func Apply[In, Out any](s stage.Stream[In], f window.Func[In, Out]) stage.Stream[Out] {
	state, err := f.New()
	spec := stage.Spec{Name: call("Apply", f.String()), Err: err, Describe: describeFunc(f)}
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
		if out.Columns = f.Columns(); out.Columns == nil && reflect.TypeFor[In]() == reflect.TypeFor[Out]() {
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
		Name: call("ApplyField", f.String()),
		Err:  errors.Join(err, errIf(field == nil, errNilFunc)),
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

// ApplyColumns runs a window function over each column of a stream of rows, with
// a state for each. Every row must be as long as the first.
func ApplyColumns(s stage.Stream[event.Row], f window.Func[float64, float64]) stage.Stream[event.Row] {
	spec := stage.Spec{Name: call("ApplyColumns", f.String()), Err: f.Check(event.Unknown), Describe: describeFunc(f)}
	var states []window.State[float64, float64]
	var column, results []float64
	var rows slab.Rows
	seen := 0
	return stage.Map(s, spec, func(ctx context.Context, in event.Batch[event.Row], out []event.Row) error {
		for seen == 0 && len(states) < len(in.Values[0]) {
			state, _ := f.New() // spec.Err has reported the error
			states = append(states, state)
		}
		for i, row := range in.Values {
			if len(row) != len(states) {
				return fmt.Errorf("row %d has %d columns, but the rows before it have %d", seen+i, len(row), len(states))
			}
			out[i] = rows.Next(len(states))
		}
		seen += in.Len()
		column, results = resized(column, in.Len()), resized(results, in.Len())
		for c, state := range states {
			for i, row := range in.Values {
				column[i] = row[c]
			}
			if err := runAll(ctx, state, in.Index, column, results); err != nil {
				return err
			}
			for i, x := range results {
				out[i][c] = x
			}
		}
		return nil
	})
}

// resized returns scratch space for n values, reusing s.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
