package operators

import (
	"cmp"
	"context"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/keyed"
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
	spec := asOfSpec("AsOf", pairOf[L, R](), o)
	spec.State = stage.Remember(latest)
	s := stage.New(spec)
	l, r, out := keyed.LaneOf(s, left), keyed.LaneOf(s, right), stage.Out[Match[L, R]](s)
	var seen []int32
	s.Do(func(context.Context) error {
		in := takeAsOf(l, r, o)
		out.SetWatermark(in.watermark)
		seen = resized(seen, in.left.Len())
		countBefore(seen, in.left.Index, in.right.Index, !o.strict)
		index, values := out.Reserve(len(seen))
		latest.join(values, untyped.Events[L](in.left), untyped.Events[R](in.right), seen, in.end)
		out.Commit(copy(index, in.left.Index))
		return nil
	}, nil)
	return out.Stream()
}

// latestRight is the state of [AsOf]: the last right event of the earlier steps.
type latestRight[L, R any] struct {
	rule  matcher[L, R]  `checkpoint:"-"`
	event event.Event[R] `checkpoint:"event"`
	found bool           `checkpoint:"found"`
}

// join sets a match for each left event. Seen says how many of right each may see.
func (s *latestRight[L, R]) join(out []Match[L, R], left event.Batch[L], right event.Batch[R], seen []int32, end event.Index) {
	var held *event.Event[R]
	if s.found {
		held = &s.event
	}
	// The first left events see no right event of this step, and the rest all do.
	n := 0
	for ; n < len(out) && seen[n] == 0; n++ {
		s.rule.match(&out[n], left.Index[n], &left.Values[n], held, end)
	}
	_, rest := left.Cut(n)
	s.rule.matchAll(out[n:], rest, right, seen[n:])
	if last := right.Len() - 1; last >= 0 {
		s.event, s.found = right.At(last), true
	}
}

func asOfSpec(operator string, types pair, o *options) stage.Spec {
	spec := stage.Spec{Name: o.name(operator), Err: o.err, Params: o.initialText, Tuning: initialRecord, Order: stage.WithFirst, Pure: true, EndIsSilence: !o.notPastEnd}
	spec.Describe = func(out *stage.Info, in []stage.Info) error {
		out.Columns, out.MaxLen = types.columns(in[0].Columns, in[1].Columns), in[0].MaxLen
		return o.fits(out.Kind)
	}
	return spec
}

// lookup is one step's work for an as-of join.
type lookup struct {
	left      untyped.Batch // to be answered
	right     untyped.Batch // to be remembered
	end       event.Index   // left events after this index find nothing
	watermark event.Index   // of the output, which has the indexes of left
}

// takeAsOf takes the left events that are settled, since no right event that they may see
// can follow, and the right events that the next left one will see.
func takeAsOf(left, right *keyed.Lane, o *options) lookup {
	settled, visible := offset.Below, offset.Through
	if o.strict {
		settled, visible = offset.Through, offset.Below
	}
	in := lookup{left: left.Peek(), right: right.Peek(), end: math.MaxInt64}
	if !right.Done() {
		in.left, _ = in.left.Cut(settled(in.left.Index, in.right.Watermark))
	} else if o.notPastEnd {
		in.end = lastCovered(cmp.Or(left.Info().Kind, right.Info().Kind), in.right.Watermark)
	}
	left.Skip(in.left.Len())
	in.watermark = in.left.Watermark // that of its next event, if there is one in hand
	in.right, _ = in.right.Cut(visible(in.right.Index, in.watermark))
	right.Skip(in.right.Len())
	return in
}

// lastCovered returns the last index that a stream speaks for, given the watermark
// at which it ended. That of a positional stream is its number of rows.
func lastCovered(kind event.Kind, mark event.Index) event.Index {
	if kind == event.Positional {
		return max(mark, 0) - 1
	}
	return mark
}
