package operators

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/offset"
	"github.com/braid/braid/stage"
)

// Replay emits stored events at the pace of their times, or speed times faster,
// starting at once with the first. Indexes stay as they are, and the watermark
// keeps pace between events, so bars close when they did live. A drain stops it
// where it is.
//
// Each Replay counts from its own first event. To keep several feeds in step,
// [Merge] them first.
func Replay[T any](from stage.Stream[T], speed float64) stage.Stream[T] {
	s := stage.New(stage.Spec{
		Name: fmt.Sprintf("Replay(%v)", speed),
		Err:  errIf(!(speed > 0), errors.New("the speed must be positive")),
		Describe: func(out *stage.Info, in []stage.Info) error {
			out.Columns, out.MaxLen = in[0].Columns, in[0].MaxLen
			return needsTimes(out.Kind)
		},
	})
	in, out := stage.In(s, from), stage.Out[T](s)
	var began time.Time
	var first, now event.Index
	// await sleeps until an index is due.
	await := func(at event.Index) error {
		for !began.IsZero() && now < at {
			elapsed := float64(time.Since(began))
			left := float64(offset.Between(first, at))/speed - elapsed
			now = offset.Clamp(first, int64(min(elapsed*min(speed, math.MaxFloat32), 1<<62)))
			if left <= 0 || now >= at {
				break
			}
			out.SetWatermark(now)
			if err := s.Sleep(time.Duration(math.Ceil(min(left, 1<<62)))); err != nil {
				return err
			}
		}
		return nil
	}
	s.Do(func(context.Context) error {
		b := in.Take()
		for e := range b.All() {
			if began.IsZero() {
				began, first, now = time.Now(), e.Index, e.Index
			}
			if err := await(e.Index); err != nil {
				return err
			}
			out.Emit(e.Index, e.Value)
		}
		return await(b.Watermark)
	}, nil)
	return out.Stream()
}

func needsTimes(kind event.Kind) error {
	switch kind {
	case event.Positional:
		return errors.New("it needs a stream of times, but this one is positional")
	case event.Ticks:
		return errors.New("it needs a stream of times, but this one has ticks: give the source the option source.Times if its indexes are nanoseconds since 1970")
	}
	return nil
}
