package sink

import (
	"context"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Each is [Func] for a function that can block, such as a write to a service: it
// gets a context, and up to workers calls run at once. They start in order, and may
// finish in any. The first error ends the context of the others and fails the run,
// except that [stage.ErrStopped] finishes this sink early.
//
// A checkpoint waits for the calls under way. After a suspend no event comes twice;
// after a kill, those since the last checkpoint do.
func Each[T any](s stage.Stream[T], workers int, f func(context.Context, event.Event[T]) error) {
	stage.SinkWorkers(s, stage.Spec{Name: fmt.Sprintf("Each(%d)", workers), Tuning: parameters, State: stage.Stateless()}, workers, f)
}
