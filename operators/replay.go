package operators

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/stage"
)

// Replay emits stored events at the pace of their times, or speed times faster,
// starting at once with the first. Indexes stay as they are, and the watermark
// keeps pace between events, so bars close when they did live. A drain stops it
// where it is, and a run that resumes from a checkpoint plays on from there.
//
// Each Replay counts from its own first event. To keep several feeds in step,
// [Merge] them first.
func Replay[T any](from stage.Stream[T], speed float64) stage.Stream[T] {
	r := &replay[T]{speed: speed}
	r.stage = stage.New(stage.Spec{
		Tuning: pace,
		Name:   fmt.Sprintf("Replay(%v)", speed),
		Err:    errIf(!(speed > 0), errors.New("the speed must be positive")),
		Describe: func(out *stage.Info, in []stage.Info) error {
			out.Columns, out.MaxLen = in[0].Columns, in[0].MaxLen
			return needsTimes(out.Kind)
		},
		Pure:  true,
		State: stage.Remember(&r.playhead),
	})
	r.in, r.out = stage.In(r.stage, from), stage.Out[T](r.stage)
	r.stage.Do(r.step, nil)
	return r.out.Stream()
}

// replay is the stage of [Replay].
type replay[T any] struct {
	stage *stage.Stage
	in    *stage.Input[T]
	out   *stage.Output[T]
	speed float64
	playhead

	// The pace is counted from the moment began, when the playhead stood at origin.
	// A resumed run sets both anew, so it does not race to make up for its downtime.
	began  time.Time
	origin event.Index
}

// playhead is how far a replay has come.
type playhead struct {
	started bool        `checkpoint:"started"` // it has seen an event
	now     event.Index `checkpoint:"now"`     // events up to here are due
}

// step leaves each event in hand until it is due, since a checkpoint may be taken
// during a sleep.
func (r *replay[T]) step(context.Context) error {
	b := r.in.Peek()
	if !r.started && b.Len() == 0 {
		return nil
	}
	if !r.started {
		r.playhead = playhead{started: true, now: b.Index[0]}
	}
	if r.began.IsZero() {
		r.began, r.origin = time.Now(), r.now
	}
	for b.Len() > 0 {
		if err := r.await(b.Index[0]); err != nil {
			return err
		}
		var due event.Batch[T]
		due, b = b.Cut(offset.Through(b.Index, r.now))
		emitAll(r.out, due)
		r.in.Skip(due.Len())
	}
	return r.await(b.Watermark)
}

// await sleeps until the playhead has reached an index. Meanwhile the watermark
// follows the playhead.
func (r *replay[T]) await(at event.Index) error {
	const longest = 1 << 62 // keeps a float within int64 when it is converted
	for r.now < at {
		elapsed := float64(time.Since(r.began))
		played := elapsed * min(r.speed, math.MaxFloat32) // 0 times an infinite speed would be NaN
		r.now = max(r.now, offset.Clamp(r.origin, int64(min(played, longest))))
		left := float64(offset.Between(r.origin, at))/r.speed - elapsed
		if left <= 0 || r.now >= at {
			r.now = max(r.now, at)
			return nil
		}
		r.out.SetWatermark(r.now)
		if err := r.stage.Sleep(time.Duration(math.Ceil(min(left, longest)))); err != nil {
			return err
		}
	}
	return nil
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
