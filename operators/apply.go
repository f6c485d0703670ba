package operators

import (
	"context"
	"errors"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/poll"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// Apply runs a window function over a stream, and emits one output for each
// event, at its index.
func Apply[In, Out any](s stage.Stream[In], f window.Func[In, Out]) stage.Stream[Out] {
	state, err := f.New()
	spec := functionOf(f).spec("Apply")
	spec.Err, spec.State = err, stage.Remember(&state)
	return stage.Map(s, spec, func(ctx context.Context, in event.Batch[In], out []Out) error {
		for from, to := range poll.Pieces(ctx, len(out)) {
			state.Run(in.Index[from:to], in.Values[from:to], out[from:to])
		}
		return nil
	})
}

// function is what the wiring needs of a window function, whatever its types.
type function struct {
	described
	keepsType bool // its outputs are of the type of its samples
}

type described interface {
	String() string
	Signature() string
	Columns() []string
	Check(event.Kind) error
}

func functionOf[In, Out any](f window.Func[In, Out]) function {
	_, keepsType := any((*In)(nil)).(*Out)
	return function{f, keepsType}
}

func (f function) spec(operator string) stage.Spec {
	return stage.Spec{Name: call(operator, f.String()), Params: f.Signature(), Tuning: holidays, Describe: describeFunc(f)}
}

// describeFunc checks f against the first input, and names the columns it gives.
func describeFunc(f function) func(*stage.Info, []stage.Info) error {
	return func(out *stage.Info, in []stage.Info) error {
		out.Columns = f.Columns()
		if out.Columns == nil && f.keepsType {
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
		Tuning: holidays,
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
		for i := 0; i < len(fields) && poll.Live(ctx, i); i++ {
			fields[i] = field(in.Values[i])
		}
		if ctx.Err() != nil { // some fields may be missing
			return stage.ErrStopped
		}
		for from, to := range poll.Pieces(ctx, len(fields)) {
			state.Run(in.Index[from:to], fields[from:to], results[from:to])
		}
		for i, v := range in.Values {
			out[i] = event.Pair[T, Out]{A: v, B: results[i]}
		}
		return nil
	})
}

// resized returns scratch space for n values, reusing s.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
