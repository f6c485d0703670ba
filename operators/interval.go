package operators

import (
	"cmp"
	"context"
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/stage"
)

// interval is [t - before, t + after] around a left event at t.
type interval struct{ before, after offset.Span }

func newInterval[S event.Span](before, after S, o *options) interval {
	o.refuse(errIf(before < 0, errors.New("the span before cannot be negative")))
	o.refuse(errIf(after < 0, errors.New("the span after cannot be negative")))
	return interval{offset.Of(before), offset.Of(after)}
}

func (v interval) String() string { return v.before.String() + ", " + v.after.String() }

// describe checks the index of a join over the interval.
func (v interval) describe(out *stage.Info, o *options) error {
	notBars(out)
	return errors.Join(cmp.Or(v.after.Fits(out.Kind), v.before.Fits(out.Kind)), o.fits(out.Kind))
}

// over reports whether the interval of a left event ends before an index. If
// final, no event can follow at that index, so one that ends there is over too.
func (v interval) over(left, now event.Index, final bool) bool {
	passed := offset.Between(left, now)
	return passed > uint64(v.after.N) || final && passed == uint64(v.after.N)
}

// intervalJoiner is the part of a join over an interval that holds the events.
type intervalJoiner[L, R any] interface {
	// reach emits and drops what is over by an index; see interval.over.
	reach(ctx context.Context, now event.Index, final bool) error
	left(at event.Index, v L) error
	right(at event.Index, v R) error
}

// joinInOrder gives a joiner the events that two inputs have ready, in index
// order with the left first, and then their watermark.
func joinInOrder[L, R any](ctx context.Context, s *stage.Stage, left *stage.Input[L], right *stage.Input[R], j intervalJoiner[L, R]) error {
	l, r := left.Take(), right.Take()
	for a, b := 0, 0; a < l.Len() || b < r.Len(); {
		if interrupted(ctx, a+b) {
			return stage.ErrStopped
		}
		isLeft := b == r.Len() || a < l.Len() && l.Index[a] <= r.Index[b]
		var at event.Index
		if isLeft {
			at = l.Index[a]
		} else {
			at = r.Index[b]
		}
		if err := j.reach(ctx, at, false); err != nil {
			return err
		}
		var err error
		if isLeft {
			err = j.left(at, l.Values[a])
			a++
		} else {
			err = j.right(at, r.Values[b])
			b++
		}
		if err != nil {
			return atIndex(left.Info().Kind, at, err)
		}
	}
	return j.reach(ctx, s.Watermark(), left.Done() && right.Done())
}
