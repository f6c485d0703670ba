package operators

import (
	"context"
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Concat emits all of each stream in turn. The sources of a later stream are not
// started until its turn, unless another stage reads them too; then its events
// wait, up to the [stage.QueueLimit].
//
// Positional streams are numbered anew. An indexed stream that begins before the
// one ahead of it ended fails the run: to interleave streams, use [Merge]. Concat
// needs at least one stream: with none, its result belongs to no pipeline.
func Concat[T any](streams ...stage.Stream[T]) stage.Stream[T] {
	reached := event.Index(math.MinInt64) // the highest watermark so far
	s := stage.New(stage.Spec{Name: "Concat", Order: stage.OneByOne, Describe: allEvents, Pure: true, State: stage.Remember(&reached)})
	var ins []*stage.Input[T]
	for _, from := range streams {
		ins = append(ins, stage.In(s, from))
	}
	out := stage.Out[T](s)
	turn := 0 // found again after a restore, from the inputs that are done
	s.Do(func(context.Context) error {
		kind := out.Info().Kind
		for ; turn < len(ins); turn++ {
			b := ins[turn].Take()
			if kind != event.Positional && b.Len() > 0 && b.Index[0] < reached {
				return fmt.Errorf("input %d begins at index %s, but those before it reached %s: put them in order, or interleave them with Merge",
					turn, kind.Format(b.Index[0]), kind.Format(reached))
			}
			emitAll(out, b)
			reached = max(reached, b.Watermark)
			if !ins[turn].Done() {
				break
			}
		}
		return nil
	}, nil)
	return out.Stream()
}
