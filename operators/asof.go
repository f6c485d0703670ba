package operators

import (
	"context"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/stage"
)

// AsOf emits one [Match] for each left event, with the latest right value at or
// before its index, and ends with left.
//
//	index  1  2  3  4  5
//	left   a  .  b  c  .
//	right  .  10 11 .  12
//	out    a-    b11 c11
//
// A match is emitted once right has moved past its index. It takes the options
// [StrictlyBefore], [MaxAge], [Initial] and [NotPastEnd].
func AsOf[L, R any](left stage.Stream[L], right stage.Stream[R], opts ...Option) stage.Stream[Match[L, R]] {
	o := configure(forAsOf, opts)
	latest := &latestRight[L, R]{rule: newMatcher[L, R](o)}
	spec := stage.Spec{Name: o.name("AsOf"), Pure: true, State: stage.Remember(latest)}
	return lookUp(left, right, spec, o, latest.join)
}

// latestRight is the state of [AsOf]: the last right event of the earlier steps.
type latestRight[L, R any] struct {
	rule  matcher[L, R] `checkpoint:"-"`
	event event.Event[R]
	found bool
}

func (s *latestRight[L, R]) join(in lookup[L, R], out []Match[L, R]) error {
	var held *event.Event[R]
	if s.found {
		held = &s.event
	}
	// The first left events see no right event of this step, and the rest all do.
	n := 0
	for ; n < len(out) && in.seen[n] == 0; n++ {
		out[n] = s.rule.match(in.left.At(n), held, in.end)
	}
	_, rest := in.left.Cut(n)
	s.rule.matchAll(out[n:], rest, in.right, in.seen[n:])
	if last := in.right.Len() - 1; last >= 0 {
		s.event, s.found = in.right.At(last), true
	}
	return nil
}

// lookup is one step's work for an as-of join.
type lookup[L, R any] struct {
	kind  event.Kind
	left  event.Batch[L] // to be answered
	right event.Batch[R] // to be remembered
	seen  []int32        // how many of right each left event may see
	end   event.Index    // left events after this index find nothing
}

// lookUp makes the stage of an as-of join, whose join sets one output for each
// left event.
func lookUp[L, R, Out any](leftStream stage.Stream[L], rightStream stage.Stream[R], spec stage.Spec, o *options,
	join func(in lookup[L, R], out []Out) error,
) stage.Stream[Out] {
	spec.Err, spec.Order, spec.Params = o.err, stage.WithFirst, o.initialText
	spec.EndIsSilence = !o.notPastEnd
	spec.Describe = func(out *stage.Info, in []stage.Info) error {
		out.Columns, out.MaxLen = pairedColumns[L, R](in[0].Columns, in[1].Columns), in[0].MaxLen
		return o.fits(out.Kind)
	}
	s := stage.New(spec)
	left, right, out := stage.In(s, leftStream), stage.In(s, rightStream), stage.Out[Out](s)

	// A left event is settled once no right event that it may see can follow.
	settled, visible := offset.Below, offset.Through
	if o.strict {
		settled, visible = offset.Through, offset.Below
	}
	var seen []int32
	s.Do(func(context.Context) error {
		in := lookup[L, R]{kind: out.Info().Kind, left: left.Peek(), right: right.Peek(), end: math.MaxInt64}
		if !right.Done() {
			in.left, _ = in.left.Cut(settled(in.left.Index, in.right.Watermark))
		} else if o.notPastEnd {
			in.end = lastCovered(in.kind, in.right.Watermark)
		}
		left.Skip(in.left.Len())
		next := follow(left, out)
		in.right, _ = in.right.Cut(visible(in.right.Index, next))
		right.Skip(in.right.Len())

		seen = resized(seen, in.left.Len())
		countBefore(seen, in.left.Index, in.right.Index, !o.strict)
		in.seen = seen
		index, values := out.Reserve(in.left.Len())
		if err := join(in, values); err != nil {
			return err
		}
		out.Commit(copy(index, in.left.Index))
		return nil
	}, nil)
	return out.Stream()
}

// lastCovered returns the last index that a stream speaks for, given the watermark
// at which it ended. That of a positional stream is its number of rows.
func lastCovered(kind event.Kind, mark event.Index) event.Index {
	if kind == event.Positional {
		return max(mark, 0) - 1
	}
	return mark
}
