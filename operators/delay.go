package operators

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/stage"
)

// Delay adds a span to every index, so that a join sees each value that much
// later. It does not sleep. It needs an indexed stream, and fails if an index
// would overflow. To look back a number of samples, apply window.Lag.
func Delay[T any, S event.Span](s stage.Stream[T], by S) stage.Stream[T] {
	span := offset.Of(by)
	spec := stage.Spec{
		Name: call("Delay", span.String()),
		Err:  errIf(by < 0, errors.New("a negative delay would show the future")),
		Pure: true, State: stage.Stateless(),
		Describe: func(out *stage.Info, in []stage.Info) error {
			out.Columns, out.MaxLen = in[0].Columns, in[0].MaxLen
			if out.Bars != "" && by > 0 {
				out.Bars += fmt.Sprintf(" delayed by %d", span.N)
			}
			return span.Fits(out.Kind)
		},
	}
	return stage.Process(s, spec, func(_ context.Context, in event.Batch[T], out *stage.Output[T]) error {
		if fit := offset.Through(in.Index, math.MaxInt64-event.Index(span.N)); fit < in.Len() {
			return fmt.Errorf("index %s overflows when it is delayed", out.Info().Kind.Format(in.Index[fit]))
		}
		index, values := out.Reserve(in.Len())
		for i, at := range in.Index {
			index[i] = at + event.Index(span.N)
		}
		out.Commit(copy(values, in.Values))
		out.SetWatermark(offset.Clamp(in.Watermark, span.N))
		return nil
	}, nil)
}
