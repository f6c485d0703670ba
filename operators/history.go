package operators

import (
	"context"
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/stage"
)

// HistoryThenLive emits all of history and then continues with live, so that
// whatever reads it is warm when the live events come. Those that arrive
// meanwhile wait, up to the [stage.QueueLimit].
//
// The two are views of one feed, and should overlap: let the history reach the
// moment when the live source has connected. Live events before the history's
// last index are left out. At that index, as many are left out as the history
// had there. If the live feed begins at that very index, it may have missed some
// of them: then the longest run that ends the history and begins the live feed
// is left out, and same tells whether two values are one event, as by their IDs.
// If the live feed also ends there, with a run that lies anywhere within the
// history's, all of it is left out.
func HistoryThenLive[T any](history, live stage.Stream[T], same func(a, b T) bool) (stage.Stream[T], *Seam) {
	return spliced("HistoryThenLive", history, live, same, func(out *stage.Output[T], b event.Batch[T], _ int) {
		emitAll(out, b)
	})
}

// HistoryThenLiveTagged is [HistoryThenLive], with the tag 0 on the events of the
// history and 1 on those that only the live feed had. Use it to act on each new
// event once, as a journal does: [Seam.Live] goes by the index, so it misses new
// events at the history's last one.
func HistoryThenLiveTagged[T any](history, live stage.Stream[T], same func(a, b T) bool) (stage.Stream[event.Tagged[T]], *Seam) {
	return spliced("HistoryThenLiveTagged", history, live, same, func(out *stage.Output[event.Tagged[T]], b event.Batch[T], input int) {
		for e := range b.All() {
			out.Emit(e.Index, event.Tagged[T]{Source: input, Value: e.Value})
		}
	})
}

const fromHistory, fromLive = 0, 1

// spliced makes the stage, which gives emit each run of events with its input.
func spliced[T, Out any](name string, history, live stage.Stream[T], same func(a, b T) bool,
	emit func(out *stage.Output[Out], b event.Batch[T], input int),
) (stage.Stream[Out], *Seam) {
	j := &splice[T, Out]{same: same, emit: emit}
	j.seam.Seam = new(Seam)
	s := stage.New(stage.Spec{
		Name:     name,
		Err:      errIf(same == nil, errNilFunc),
		Order:    stage.InTurn,
		Describe: describeSpliced,
		State:    stage.Remember(&j.spliceState),
	})
	j.history, j.live, j.out = stage.In(s, history), stage.In(s, live), stage.Out[Out](s)
	s.Do(j.step, j.finish)
	return j.out.Stream(), j.seam.Seam
}

func describeSpliced(out *stage.Info, in []stage.Info) error {
	if out.Kind == event.Positional {
		return errors.New("it needs an index to find the seam, but the streams are positional")
	}
	return sameColumns(out, in)
}

// splice is the stage of [HistoryThenLive].
type splice[T, Out any] struct {
	history, live *stage.Input[T]
	out           *stage.Output[Out]
	same          func(a, b T) bool
	emit          func(out *stage.Output[Out], b event.Batch[T], input int)
	spliceState[T]
}

type spliceState[T any] struct {
	seam   savedSeam   `checkpoint:"seam"`
	end    event.Index `checkpoint:"end"`    // the history's watermark
	stored []T         `checkpoint:"stored"` // the history's values at that index
	early  bool        `checkpoint:"early"`  // the live feed began before that index
	doubt  []T         `checkpoint:"doubt"`  // the live values there, until it is clear which are new
	joined bool        `checkpoint:"joined"` // it is clear, and live events pass straight through
}

func (j *splice[T, Out]) step(context.Context) error {
	if !j.seam.reached() {
		j.passHistory(j.history.Take())
		if !j.history.Done() {
			return nil
		}
		j.seam.reach(j.end)
	}
	b := j.live.Take()
	if !j.joined {
		b = j.holdBack(b)
		enough := len(j.doubt) >= max(len(j.stored), 1)
		if !enough && b.Watermark <= j.end {
			j.out.SetWatermark(j.end)
			return nil
		}
		j.join(j.repeated())
	}
	j.emit(j.out, b, fromLive)
	return nil
}

// finish settles the doubt of a live feed that ended at the history's last index.
// It may have stopped before the history did, so a run from the middle of the
// history's is a repeat too.
func (j *splice[T, Out]) finish(context.Context) error {
	switch {
	case j.joined:
	case holdsRun(j.stored, j.doubt, j.same):
		j.join(len(j.doubt))
	default:
		j.join(j.repeated())
	}
	return nil
}

// passHistory emits a batch of the history, and keeps what lies at its watermark.
func (j *splice[T, Out]) passHistory(b event.Batch[T]) {
	if b.Watermark != j.end {
		j.end, j.stored = b.Watermark, j.stored[:0]
	}
	j.stored = append(j.stored, b.Values[offset.Below(b.Index, j.end):]...)
	j.emit(j.out, b, fromHistory)
}

// holdBack drops the live events before the history's last index, keeps those at
// it in doubt, and returns those after it.
func (j *splice[T, Out]) holdBack(b event.Batch[T]) event.Batch[T] {
	before, b := b.Cut(offset.Below(b.Index, j.end))
	j.seam.overlap.Add(int64(before.Len()))
	j.early = j.early || before.Len() > 0
	atEnd, after := b.Cut(offset.Through(b.Index, j.end))
	j.doubt = append(j.doubt, atEnd.Values...)
	return after
}

// repeated returns how many of the values in doubt the history had too.
func (j *splice[T, Out]) repeated() int {
	n := min(len(j.stored), len(j.doubt))
	if j.early {
		return n
	}
	return sharedRun(j.stored[len(j.stored)-n:], j.doubt[:n], j.same)
}

// join emits the values in doubt, except for the first few that are repeats.
func (j *splice[T, Out]) join(repeats int) {
	j.seam.overlap.Add(int64(repeats))
	for i := repeats; i < len(j.doubt); i++ {
		j.emit(j.out, event.Batch[T]{Index: []event.Index{j.end}, Values: j.doubt[i : i+1]}, fromLive)
	}
	j.stored, j.doubt, j.joined = nil, nil, true
}
