package operators

import (
	"context"
	"fmt"

	"github.com/braid/braid/stage"
)

// Failure is a value for which the function of a [TryMap] returned an error.
type Failure[T any] struct {
	Value T
	Err   error
}

// TryMap is [MapContext], except that an error does not fail the run: the value and
// the error go to the second stream, at the value's index. If no sink reads that
// stream, a failure does fail the run; to ignore them, give it to sink.Discard.
// Cancellation and panics still end the run.
func TryMap[A, B any](s stage.Stream[A], f func(context.Context, A) (B, error), opts ...Option) (ok stage.Stream[B], failed stage.Stream[Failure[A]]) {
	spec, config := calling("TryMap", f == nil, opts)
	attempts := callEach(s, spec, config, func(ctx context.Context, v A) (attempt[A, B], error) {
		result, err := f(ctx, v)
		if err == nil {
			return attempt[A, B]{result: result}, nil
		}
		// An error that comes of the stage's stopping is no failure of the value.
		return attempt[A, B]{failure: Failure[A]{v, err}}, ctx.Err()
	})

	sorter := stage.New(stage.Spec{Name: "Outcomes", State: stage.Stateless(), Pure: true})
	in, results, failures := stage.In(sorter, attempts), stage.Out[B](sorter), stage.Out[Failure[A]](sorter)
	sorter.Do(func(context.Context) error {
		for e := range in.Take().All() {
			switch failure := e.Value.failure; {
			case failure.Err == nil:
				results.Emit(e.Index, e.Value.result)
			case failures.Read():
				sorter.CountFailure()
				failures.Emit(e.Index, failure)
			default:
				return atIndex(in.Info().Kind, e.Index, fmt.Errorf("a call of TryMap failed, and no sink reads the failures: "+
					"read them, or ignore them with sink.Discard: %w", failure.Err))
			}
		}
		return nil
	}, nil)
	return results.Stream(), failures.Stream()
}

// attempt holds a result, unless its failure has an error.
type attempt[A, B any] struct {
	result  B          `checkpoint:"result"`
	failure Failure[A] `checkpoint:"failure"`
}
