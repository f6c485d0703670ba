package operators

import (
	"context"
	"fmt"
	"reflect"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/stage"
)

// CombineLatest2 aligns two streams on their index. For each distinct index it
// emits one pair of the inputs' latest values, once both have moved past it.
//
//	index  1  2  3  4  5
//	a      10 .  11 .  12
//	b      .  5  .  6  7
//	A         10 11 11 12
//	B         5  5  6  7
//
// It starts when both inputs have a value, or at once with the option [OnAny].
// NaN is a value like any other. Positional inputs pair by row, and must be
// equally long.
func CombineLatest2[A, B any](a stage.Stream[A], b stage.Stream[B], opts ...Option) stage.Stream[event.Pair[A, B]] {
	o := configure(forCombine, opts)
	c := &pairer[A, B]{hasA: o.onAny, hasB: o.onAny}
	if o.onAny {
		c.latest = event.Pair[A, B]{A: unseen[A](o), B: unseen[B](o)}
	}
	z := &zipper[A, B]{}
	state := &pairState[A, B]{c, &z.rows}
	z.wire(stage.Spec{Name: o.name("CombineLatest"), Err: o.err, Describe: describeCombined, EndIsSilence: true, State: stage.Remember(state)}, a, b)
	z.stage.Do(func(ctx context.Context) error {
		if z.out.Info().Kind == event.Positional {
			return z.step(ctx)
		}
		a, b := z.a.Take(), z.b.Take()
		index, pairs := z.out.Reserve(1 + a.Len() + b.Len())
		n := c.align(index, pairs, a, b)
		// The last pair waits while another event may still come at its index.
		c.open = n > 0 && !z.stage.Passed(c.at)
		if c.open {
			n--
		}
		z.out.Commit(n)
		return nil
	}, nil)
	return z.out.Stream()
}

// OnAny makes [CombineLatest2] and [CombineLatest] start with the first event of
// any input, and give NaN for the inputs not yet seen. It needs values that have
// a NaN: floats, or structs of them.
func OnAny() Option { return flag("OnAny", forCombine, func(o *options) { o.onAny = true }) }

func unseen[T any](o *options) T {
	v, ok := nan.Value[T]()
	if !ok {
		o.refuse(fmt.Errorf("OnAny needs a NaN for an input not yet seen, but a %v has none", reflect.TypeFor[T]()))
	}
	return v
}

func describeCombined(out *stage.Info, in []stage.Info) error {
	if out.Kind == event.Positional {
		return firstLength(out, in)
	}
	err := allEvents(out, in)
	out.Columns = nil
	return err
}

// pairer holds the latest value of two inputs.
type pairer[A, B any] struct {
	latest event.Pair[A, B] `checkpoint:"latest"`
	hasA   bool             `checkpoint:"hasA"`
	hasB   bool             `checkpoint:"hasB"`
	at     event.Index      `checkpoint:"at"`   // of the latest event
	open   bool             `checkpoint:"open"` // the pair there is not yet emitted
}

// align writes the open pair and one for each further index in a and b, and
// returns how many that is.
func (c *pairer[A, B]) align(index []event.Index, pairs []event.Pair[A, B], a event.Batch[A], b event.Batch[B]) (n int) {
	if c.open {
		index[0], pairs[0], n = c.at, c.latest, 1
	}
	for i, j := 0, 0; i < a.Len() || j < b.Len(); {
		switch {
		case i > 0 && j > 0 && i+1 < a.Len() && j+1 < b.Len():
			i, j, n = alignBoth(index, pairs, a, b, i, j, n)
			c.at, c.latest = index[n-1], pairs[n-1]
			continue
		case j == b.Len() || i < a.Len() && a.Index[i] <= b.Index[j]:
			c.at, c.latest.A, c.hasA = a.Index[i], a.Values[i], true
			i++
		default:
			c.at, c.latest.B, c.hasB = b.Index[j], b.Values[j], true
			j++
		}
		if c.hasA && c.hasB {
			if n == 0 || index[n-1] != c.at {
				n++
			}
			index[n-1], pairs[n-1] = c.at, c.latest
		}
	}
	return n
}

// alignBoth is the inner loop of align, for when both inputs have a value in this
// batch. It goes on from a[i], b[j] and n pairs until a or b is at its last event,
// and returns the new i, j and n. A repeated index overwrites its pair.
//
// Which input comes next is a coin flip. So the loop counts and does not branch,
// and it loads both successors before it knows which of them it needs.
func alignBoth[A, B any](index []event.Index, pairs []event.Pair[A, B], a event.Batch[A], b event.Batch[B], i, j, n int) (int, int, int) {
	ai, bi := a.Index, b.Index
	av, bv, pairs := a.Values[:len(ai)], b.Values[:len(bi)], pairs[:len(index)]
	n--
	at, x, y := index[n], ai[i], bi[j]
	for uint(i+1) < uint(len(ai)) && uint(j+1) < uint(len(bi)) {
		afterX, afterY, lowest := ai[i+1], bi[j+1], min(x, y)
		first, second := x <= y, y <= x
		i, j, n, at = i+bit(first), j+bit(second), n+bit(lowest != at), lowest
		if first {
			x = afterX
		}
		if second {
			y = afterY
		}
		index[n], pairs[n] = at, event.Pair[A, B]{A: av[i-1], B: bv[j-1]}
	}
	return i, j, n + 1
}

// pairState is what a checkpoint holds of [CombineLatest2].
type pairState[A, B any] struct {
	pairs *pairer[A, B] `checkpoint:"pairs"`
	rows  *int          `checkpoint:"rows,inplace"` // of positional inputs
}
