package operators

import (
	"context"
	"errors"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/base/queue"
	"github.com/braid/braid/operators/internal/keyed"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// Windowed is a left event with a function of the right events around it.
type Windowed[L, Out any] struct {
	Left L
	// At is the left event's own index.
	At    event.Index
	Value Out
}

// WindowJoin emits each left event at t with a function of the right events in
// [t - before, t + after], such as the volume around a trade. It is stamped
// t + after, when that is known.
//
//	index          1  2  3  4  5
//	left           .  a  .  .  .
//	right          10 .  20 40 .
//	1, 1 and sum   .  .  a30
//
// The function reduces as it does a bar of [Resample], at the cost of one of
// [Sliding]. With no right event it gives NaN, but 0 for a sum or a count.
//
// It ends with both inputs, and does not emit a left event whose interval reaches
// beyond the last watermark. It takes [MaxHeld].
func WindowJoin[L, R, Out any, S event.Span](left stage.Stream[L], right stage.Stream[R], before, after S,
	f window.Func[R, Out], opts ...Option,
) stage.Stream[Windowed[L, Out]] {
	o := configure(forHeld, opts)
	return windowJoin(left, right, newInterval(before, after, o), f, o, windowShape[struct{}, L, R, L, R, Out, Windowed[L, Out]]{
		name:       "WindowJoin",
		splitLeft:  func(v L) (struct{}, L) { return struct{}{}, v },
		splitRight: func(v R) (struct{}, R) { return struct{}{}, v },
		pack:       func(_ struct{}, w Windowed[L, Out]) Windowed[L, Out] { return w },
	})
}

// WindowJoinByKey is [WindowJoin] between events of the same key. It holds a key
// only while one of its right events can still count, and also takes [MaxKeys].
func WindowJoinByKey[K comparable, L, R, Out any, S event.Span](left stage.Stream[event.Keyed[K, L]], right stage.Stream[event.Keyed[K, R]],
	before, after S, f window.Func[R, Out], opts ...Option,
) stage.Stream[event.Keyed[K, Windowed[L, Out]]] {
	type result = event.Keyed[K, Windowed[L, Out]]
	o := configure(forKeyLimit|forHeld, opts)
	return windowJoin(left, right, newInterval(before, after, o), f, o, windowShape[K, event.Keyed[K, L], event.Keyed[K, R], L, R, Out, result]{
		name:       "WindowJoinByKey",
		splitLeft:  func(v event.Keyed[K, L]) (K, L) { return v.Key, v.Value },
		splitRight: func(v event.Keyed[K, R]) (K, R) { return v.Key, v.Value },
		pack:       func(key K, w Windowed[L, Out]) result { return result{Key: key, Value: w} },
	})
}

// windowShape is how a kind of WindowJoin gets keys K and values L and R from its
// events A and B, and makes its events E.
type windowShape[K comparable, A, B, L, R, Out, E any] struct {
	name       string
	splitLeft  func(A) (K, L)
	splitRight func(B) (K, R)
	pack       func(K, Windowed[L, Out]) E
}

func windowJoin[K comparable, A, B, L, R, Out, E any](left stage.Stream[A], right stage.Stream[B], around interval,
	f window.Func[R, Out], o *options, shape windowShape[K, A, B, L, R, Out, E],
) stage.Stream[E] {
	o.refuse(f.Check(event.Unknown))
	j := &windowing[K, A, B, L, R, Out, E]{windowShape: shape, options: o, interval: around, trails: keyed.NewTrails(f)}
	j.scratch = j.trails.Reducer()
	width, fits := offset.Add(event.Index(around.before.N), around.after.N)
	if !fits {
		width = keyed.Never
	}
	j.keys = keyed.NewTrailTable[K](o.maxKeys, int64(width), j.trails)

	spec := stage.Spec{Name: o.name(shape.name, around.String(), f.String()), Params: f.Signature(), Err: o.err}
	spec.State = stage.Remember(&j.windowState)
	spec.Describe = func(out *stage.Info, in []stage.Info) error {
		err := describeFunc(f)(out, in[1:])
		out.Columns, out.MaxLen = pairedColumns[L, Out](in[0].Columns, out.Columns), in[0].MaxLen
		return errors.Join(around.describe(out, o), err)
	}
	s := stage.New(spec)
	leftIn, rightIn := stage.In(s, left), stage.In(s, right)
	j.out = stage.Out[E](s)
	s.Do(func(ctx context.Context) error { return joinInOrder(ctx, s, leftIn, rightIn, j) }, nil)
	return j.out.Stream()
}

// windowState is the left events whose intervals are open, and the right events
// that can still lie in one.
type windowState[K comparable, A, R, Out any] struct {
	waiting queue.FIFO[event.Event[A]]
	keys    *keyed.Table[K, keyed.Trail[R, Out]]
}

// windowing is the intervalJoiner of a WindowJoin.
type windowing[K comparable, A, B, L, R, Out, E any] struct {
	windowState[K, A, R, Out]
	windowShape[K, A, B, L, R, Out, E]
	*options
	interval interval
	trails   *keyed.Trails[R, Out]
	scratch  window.Reducer[R, Out]
	index    [1]event.Index
	sample   [1]R
	out      *stage.Output[E]
}

func (j *windowing[K, A, B, L, R, Out, E]) left(at event.Index, v A) error {
	j.waiting.Push(event.Event[A]{Index: at, Value: v})
	return j.checkHeld(j.waiting.Len() + j.trails.Held())
}

func (j *windowing[K, A, B, L, R, Out, E]) right(at event.Index, v B) error {
	key, value := j.splitRight(v)
	slot, _, err := j.keys.Touch(key, at)
	if err != nil {
		return err
	}
	earliestLeft := offset.Clamp(at, -j.interval.after.N)
	j.trails.Evict(&slot.State, offset.Clamp(earliestLeft, -j.interval.before.N))
	j.index[0], j.sample[0] = at, value
	j.trails.Add(&slot.State, at, j.index[:], j.sample[:])
	return j.checkHeld(j.waiting.Len() + j.trails.Held())
}

func (j *windowing[K, A, B, L, R, Out, E]) reach(ctx context.Context, now event.Index, final bool) error {
	for i := 0; j.waiting.Len() > 0 && j.interval.over(j.waiting.At(0).Index, now, final); i++ {
		if interrupted(ctx, i) {
			return stage.ErrStopped
		}
		j.answer(j.waiting.Pop())
	}
	for slot := j.keys.Expired(now); slot != nil; slot = j.keys.Expired(now) {
		j.trails.Evict(&slot.State, math.MaxInt64)
		j.keys.Remove(slot)
	}
	return nil
}

// answer emits a left event whose interval is over. No later right event has been
// taken yet, so only the start of the interval needs cutting.
func (j *windowing[K, A, B, L, R, Out, E]) answer(e event.Event[A]) {
	key, value := j.splitLeft(e.Value)
	trail := new(keyed.Trail[R, Out])
	if slot := j.keys.Find(key); slot != nil {
		trail = &slot.State
		j.trails.Evict(trail, offset.Clamp(e.Index, -j.interval.before.N))
	}
	stamp := e.Index + event.Index(j.interval.after.N)
	j.out.Emit(stamp, j.pack(key, Windowed[L, Out]{Left: value, At: e.Index, Value: trail.Result(j.scratch)}))
}
