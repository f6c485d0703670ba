package operators

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/offset"
	"github.com/braid/braid/stage"
)

// Seam is where a history ended. Its methods are safe from any goroutine.
type Seam struct {
	end     atomic.Pointer[event.Index]
	overlap atomic.Int64
}

// Live reports whether an index lies after the history. Ask it downstream, with
// the index of an event or a bar, before acting on the world. The history's last
// index is not live, even if the live feed added events there.
//
// The open bar that a drain flushes is live too. Give [Resample] the option
// [DropPartial] so as not to act on it at shutdown.
func (s *Seam) Live(at event.Index) bool {
	end := s.end.Load()
	return end != nil && at > *end
}

// Overlap returns how many live events have been left out because the history
// covered them. If it is still 0 once events are live, the history may have ended
// before the live feed began.
func (s *Seam) Overlap() int64 { return s.overlap.Load() }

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
func HistoryThenLive[T any](history, live stage.Stream[T], same func(a, b T) bool) (stage.Stream[T], *Seam) {
	s := stage.New(stage.Spec{Name: "HistoryThenLive", Err: errIf(same == nil, errNilFunc), Order: stage.InTurn,
		Describe: func(out *stage.Info, in []stage.Info) error {
			if out.Kind == event.Positional {
				return errors.New("it needs an index to find the seam, but the streams are positional")
			}
			return sameColumns(out, in)
		}})
	j := &splice[T]{history: stage.In(s, history), live: stage.In(s, live), out: stage.Out[T](s), same: same, seam: new(Seam)}
	s.Do(j.step, nil)
	return j.out.Stream(), j.seam
}

type splice[T any] struct {
	history, live *stage.Input[T]
	out           *stage.Output[T]
	same          func(a, b T) bool
	seam          *Seam

	end    event.Index // the history's watermark
	stored []T         // its values at that index
	early  bool        // the live feed began before that index
	doubt  []T         // live values there, until it is clear which are new
	joined bool
}

func (j *splice[T]) step(context.Context) error {
	if j.seam.end.Load() == nil {
		if j.remember(j.history.Take()); !j.history.Done() {
			return nil
		}
		j.seam.end.Store(&j.end)
	}
	b := j.live.Take()
	if !j.joined {
		before, rest := b.Cut(offset.Below(b.Index, j.end))
		j.seam.overlap.Add(int64(before.Len()))
		j.early = j.early || before.Len() > 0
		atEnd, rest := rest.Cut(offset.Through(rest.Index, j.end))
		if j.doubt, b = append(j.doubt, atEnd.Values...), rest; len(j.doubt) < max(len(j.stored), 1) && !j.live.Passed(j.end) {
			j.out.SetWatermark(j.end)
			return nil
		}
		j.join()
	}
	emitAll(j.out, b)
	return nil
}

// remember passes a batch of the history on, and keeps what lies at its watermark.
func (j *splice[T]) remember(b event.Batch[T]) {
	if b.Watermark != j.end {
		j.end, j.stored = b.Watermark, j.stored[:0]
	}
	j.stored = append(j.stored, b.Values[offset.Below(b.Index, j.end):]...)
	emitAll(j.out, b)
}

// join emits the new ones among the live events at the history's last index.
func (j *splice[T]) join() {
	n := min(len(j.stored), len(j.doubt))
	if !j.early {
		n = sharedRun(j.stored[len(j.stored)-n:], j.doubt[:n], j.same)
	}
	j.seam.overlap.Add(int64(n))
	for _, v := range j.doubt[n:] {
		j.out.Emit(j.end, v)
	}
	j.stored, j.doubt, j.joined = nil, nil, true
}

// sharedRun returns the length of the longest run that ends a and begins b, which
// are equally long. It is the search of Knuth, Morris and Pratt.
func sharedRun[T any](a, b []T, same func(a, b T) bool) (n int) {
	shorter := make([]int, len(b)+1) // the longest other run that begins and ends b[:i]
	extend := func(n int, v T) int {
		for ; !same(v, b[n]); n = shorter[n] {
			if n == 0 {
				return 0
			}
		}
		return n + 1
	}
	for i := 1; i < len(b); i++ {
		shorter[i+1] = extend(shorter[i], b[i])
	}
	for _, v := range a {
		n = extend(n, v)
	}
	return n
}
