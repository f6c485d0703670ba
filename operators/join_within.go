package operators

import (
	"context"
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/operators/internal/keyed"
	"github.com/braid/braid/stage"
)

// Joined is a left event with a right one that lies near it.
type Joined[L, R any] struct {
	Left L
	// Right is NaN if nothing was found, or the zero value if an R has no NaN.
	Right R
	// Found is false only with the option [Unmatched].
	Found bool
	// The indexes of the two events. RightIndex is 0 if nothing was found.
	LeftIndex, RightIndex event.Index
}

// JoinWithin emits a pair for each left event at t and each right event of the
// same key in [t - before, t + after], stamped at the later of the two.
//
//	index      1  2   3   4  5  6
//	left       a  .   .   b  .  .
//	right      .  10  11  .  .  .
//	0 and 2    .  a10 a11 .  .  b-   (b- with Unmatched)
//
// It ends with both inputs. It holds a key only while one of its events can still
// find a partner, and takes [Unmatched], [MaxKeys] and [MaxHeld].
func JoinWithin[K comparable, L, R any, S event.Span](left stage.Stream[event.Keyed[K, L]], right stage.Stream[event.Keyed[K, R]],
	before, after S, opts ...Option,
) stage.Stream[event.Keyed[K, Joined[L, R]]] {
	o := configure(forKeyLimit|forHeld|forUnmatched, opts)
	j := &pairing[K, L, R]{options: o, interval: newInterval(before, after, o), keys: keyed.NewTable[K, sides](o.maxKeys, keyed.Never).Windowed()}
	j.none, _ = nan.Value[R]()
	spec := stage.Spec{Name: o.name("JoinWithin", j.interval.String()), Err: o.err, Pure: true, State: stage.Remember(j)}
	spec.Describe = func(out *stage.Info, in []stage.Info) error {
		out.Columns = pairedColumns[L, R](in[0].Columns, in[1].Columns)
		return j.interval.describe(out, o)
	}
	s := stage.New(spec)
	leftIn, rightIn := stage.In(s, left), stage.In(s, right)
	j.out = stage.Out[event.Keyed[K, Joined[L, R]]](s)
	s.Do(func(ctx context.Context) error { return joinInOrder(ctx, s, leftIn, rightIn, j) }, nil)
	return j.out.Stream()
}

// Unmatched makes [JoinWithin] also emit each left event that found no partner,
// at t + after: a timeout. The watermark drives it, and one that lies beyond the
// last watermark is not emitted.
func Unmatched() Option {
	return flag("Unmatched", forUnmatched, func(o *options) { o.unmatched = true })
}

// pairing holds the events of a JoinWithin that can still find a partner.
type pairing[K comparable, L, R any] struct {
	keys   *keyed.Table[K, sides]
	lefts  keyed.Backlog[suitor[L]]
	rights keyed.Backlog[R]

	*options
	interval interval
	none     R
	out      *stage.Output[event.Keyed[K, Joined[L, R]]]
}

// sides finds the events of one key in the two backlogs.
type sides struct{ left, right keyed.Chain }

// suitor is a left value, and whether it has found a partner.
type suitor[L any] struct {
	value L
	found bool
}

func (j *pairing[K, L, R]) SaveState(e *codec.Encoder) {
	keyed.SaveBacklog(e, j.keys, &j.lefts)
	keyed.SaveBacklog(e, j.keys, &j.rights)
}

func (j *pairing[K, L, R]) LoadState(d *codec.Decoder) {
	keyed.LoadBacklog(d, j.keys, &j.lefts, func(s *sides) *keyed.Chain { return &s.left })
	keyed.LoadBacklog(d, j.keys, &j.rights, func(s *sides) *keyed.Chain { return &s.right })
}

func (j *pairing[K, L, R]) CheckState() error {
	return errors.Join(j.keys.CheckState(), codec.Check[L](), codec.Check[R]())
}

func (j *pairing[K, L, R]) left(at event.Index, v event.Keyed[K, L]) error {
	slot, _, err := j.keys.Touch(v.Key, at)
	if err != nil {
		return err
	}
	for r := range j.rights.Of(slot.State.right) {
		j.emit(at, v.Key, Joined[L, R]{v.Value, r.Value, true, at, r.At})
	}
	j.lefts.Push(&slot.State.left, slot.ID(), at, suitor[L]{value: v.Value, found: !slot.State.right.Empty()})
	return j.checkHeld(j.lefts.Len() + j.rights.Len())
}

func (j *pairing[K, L, R]) right(at event.Index, v event.Keyed[K, R]) error {
	slot, _, err := j.keys.Touch(v.Key, at)
	if err != nil {
		return err
	}
	for l := range j.lefts.Of(slot.State.left) {
		l.Value.found = true
		j.emit(at, v.Key, Joined[L, R]{l.Value.value, v.Value, true, l.At, at})
	}
	j.rights.Push(&slot.State.right, slot.ID(), at, v.Value)
	return j.checkHeld(j.lefts.Len() + j.rights.Len())
}

func (j *pairing[K, L, R]) reach(_ context.Context, now event.Index, final bool) error {
	for j.lefts.Len() > 0 && j.interval.over(j.lefts.Oldest().At, now, final) {
		slot := j.keys.At(j.lefts.Oldest().Owner)
		l := j.lefts.Pop(&slot.State.left)
		if j.unmatched && !l.Value.found {
			timeout := l.At + event.Index(j.interval.after.N)
			j.emit(timeout, slot.Key, Joined[L, R]{Left: l.Value.value, Right: j.none, LeftIndex: l.At})
		}
		j.dropIfEmpty(slot)
	}
	for j.rights.Len() > 0 && offset.Between(j.rights.Oldest().At, now) > uint64(j.interval.before.N) {
		slot := j.keys.At(j.rights.Oldest().Owner)
		j.rights.Pop(&slot.State.right)
		j.dropIfEmpty(slot)
	}
	return nil
}

func (j *pairing[K, L, R]) dropIfEmpty(slot *keyed.Slot[K, sides]) {
	if slot.State.left.Empty() && slot.State.right.Empty() {
		j.keys.Remove(slot)
	}
}

func (j *pairing[K, L, R]) emit(at event.Index, key K, pair Joined[L, R]) {
	j.out.Emit(at, event.Keyed[K, Joined[L, R]]{Key: key, Value: pair})
}
