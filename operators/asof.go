package operators

import (
	"context"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/nan"
	"github.com/braid/braid/internal/offset"
	"github.com/braid/braid/stage"
)

// Match is a left value with the right value that held at its index.
type Match[L, R any] struct {
	Left L
	// Right is NaN if nothing was found, or the zero value if an R has no NaN.
	Right R
	Found bool
	// Age is how far the right event lies behind the left one, if one was found.
	// On a stream of times, it converts to a [time.Duration].
	Age event.Index
}

// AsOf emits one [Match] for each left event, with the latest right value at or
// before its index, and ends with left.
//
//	index  1  2  3  4  5
//	left   a  .  b  c  .
//	right  .  10 11 .  12
//	out    a-    b11 c11
//
// A match is emitted once right has moved past its index. It takes the options
// [StrictlyBefore] and [MaxAge].
func AsOf[L, R any](left stage.Stream[L], right stage.Stream[R], opts ...Option) stage.Stream[Match[L, R]] {
	o := configure(forAsOf, opts)
	var held *event.Event[R]
	var latest event.Event[R]
	match := matcher[L, R](o)
	return lookUp(left, right, "AsOf", o,
		func(_ event.Kind, b event.Batch[R]) error {
			latest, held = b.At(b.Len()-1), &latest
			return nil
		},
		func(e event.Event[L]) Match[L, R] { return match(e, held) })
}

// StrictlyBefore makes [AsOf] and [AsOfByKey] pass over right events at the left
// event's own index.
func StrictlyBefore() Option {
	return flag("StrictlyBefore", forAsOf, func(o *options) { o.strict = true })
}

// MaxAge makes [AsOf] and [AsOfByKey] find nothing when the latest right event is
// more than a span old.
func MaxAge[S event.Span](age S) Option {
	span := offset.Of(age)
	return distance("MaxAge", forAsOf, span, func(o *options) { o.maxAge = &span })
}

// matcher returns the function that joins a left event with a right one, or nil.
func matcher[L, R any](o *options) func(event.Event[L], *event.Event[R]) Match[L, R] {
	none, _ := nan.Value[R]()
	return func(left event.Event[L], right *event.Event[R]) Match[L, R] {
		if right == nil || o.maxAge != nil && offset.Between(right.Index, left.Index) > uint64(o.maxAge.N) {
			return Match[L, R]{Left: left.Value, Right: none}
		}
		age := min(offset.Between(right.Index, left.Index), 1<<63-1)
		return Match[L, R]{left.Value, right.Value, true, event.Index(age)}
	}
}

// lookUp makes a stage that gives store the right events that a left event may
// see, and then emits its answer.
func lookUp[L, R, Out any](left stage.Stream[L], right stage.Stream[R], name string, o *options,
	store func(event.Kind, event.Batch[R]) error, answer func(event.Event[L]) Out,
) stage.Stream[Out] {
	s := stage.New(stage.Spec{Name: o.name(name), Err: o.err, Order: stage.WithFirst,
		Describe: func(out *stage.Info, in []stage.Info) error {
			out.Columns, out.MaxLen = pairedColumns[L, R](in[0].Columns, in[1].Columns), in[0].MaxLen
			return o.fits(out.Kind)
		}})
	leftIn, rightIn, out := stage.In(s, left), stage.In(s, right), stage.Out[Out](s)
	visible := func(right, left event.Index) bool { return right < left || right == left && !o.strict }
	s.Do(func(context.Context) error {
		l, r, ended := leftIn.Peek(), rightIn.Peek(), rightIn.Done()
		stored := 0
		catchUp := func(at event.Index) error {
			from := stored
			for stored < r.Len() && visible(r.Index[stored], at) {
				stored++
			}
			if stored == from {
				return nil
			}
			return store(out.Info().Kind, event.Batch[R]{Index: r.Index[from:stored], Values: r.Values[from:stored]})
		}
		index, values := out.Reserve(l.Len())
		n := 0
		for ; n < l.Len() && (ended || !visible(r.Watermark, l.Index[n])); n++ {
			if err := catchUp(l.Index[n]); err != nil {
				return err
			}
			index[n], values[n] = l.Index[n], answer(l.At(n))
		}
		out.Commit(n)
		leftIn.Skip(n)
		err := catchUp(follow(leftIn, out))
		rightIn.Skip(stored)
		return err
	}, nil)
	return out.Stream()
}
