package operators

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/operators/internal/keyed"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// Sliding makes bars that overlap, such as the last five minutes every ten
// seconds. At each multiple c of the step there is a bar of [c - width, c),
// stamped c.
//
//	index       0  1  2  3  4  5  6
//	s           1  2  .  4  .  .  .
//	4, 2, sum   .  .  3  .  7  .  4
//
// Empty bars are skipped, and a key is held only while it has an event in the
// next one. The end of the input flushes the next close only.
//
// Sums, moments, extrema, counts and the other functions that have a
// [window.Merger] cost the same whatever width/step is. With any other, the events
// are held and each bar is reduced from them.
//
// It takes [Origin], [DropPartial], [IncludeEnd] and [MaxHeld]. Since a lone event
// gives width/step bars, that may be at most the [FillLimit].
func Sliding[S event.Span](width, step S) Buckets {
	b := Every(step)
	b.name = call("Sliding", offset.Of(width).String(), offset.Of(step).String())
	b.err = errors.Join(
		errIf(width <= 0, errWidthNotPositive),
		errIf(step <= 0, errors.New("the step between bars must be positive")))
	b.accepts = forOrigin | forPartial | forEnd | forLimit | forHeld
	b.overlap = int64(width)
	return b
}

// checkOverlap refuses sliding bars that would repeat an event too often, as a
// step given in the wrong unit does.
func checkOverlap(width int64, closes evenGrid, o *options) error {
	if width/closes.width <= int64(o.fillLimit) {
		return nil
	}
	return fmt.Errorf("each event would lie in %d bars, more than the limit of %d: check the width and the step, or raise operators.FillLimit",
		width/closes.width, o.fillLimit)
}

// slidingState is each key's events from the start of the next bar on. When that
// bar closes they are all in it, since no later event has been taken.
type slidingState[K comparable, In, Out any] struct {
	keys *keyed.Table[K, keyed.Trail[In, Out]]
	next bucket // the step that ends with the next close
}

// slidingCutter walks the closes of sliding bars.
type slidingCutter[T any, K comparable, In, Out, E any] struct {
	slidingState[K, In, Out]
	barShape[T, K, In, Out, E]
	*options
	width   int64
	closes  grid
	starts  grid // the bars' starts, where panes are cut
	trails  *keyed.Trails[In, Out]
	reducer window.Reducer[In, Out]
	scratch [1]In
	in      *stage.Input[T]
	out     *stage.Output[E]

	// Scratch space for workers.
	slots []*keyed.Slot[K, keyed.Trail[In, Out]]
	bars  []Out
}

func newSlidingCutter[T any, K comparable, In, Out, E any](shape barShape[T, K, In, Out, E], f window.Func[In, Out], o *options,
	width int64, closes evenGrid,
) *slidingCutter[T, K, In, Out, E] {
	c := &slidingCutter[T, K, In, Out, E]{barShape: shape, options: o, width: width, closes: closes, trails: keyed.NewTrails(f)}
	c.keys = keyed.NewTrailTable[K](o.maxKeys, keyed.Never, c.trails)
	c.starts = evenGrid{width: closes.width, phase: floorMod(closes.phase-width, closes.width)}
	c.reducer = c.trails.Reducer()
	return c
}

func cutSliding[T any, K comparable, In, Out, E any](from stage.Stream[T], spec stage.Spec, c *slidingCutter[T, K, In, Out, E]) stage.Stream[E] {
	spec.State = stage.Remember(&c.slidingState)
	s := stage.New(spec)
	c.in, c.out = stage.In(s, from), stage.Out[E](s)
	s.Do(c.step, c.flush)
	return c.out.Stream()
}

func (c *slidingCutter[T, K, In, Out, E]) step(ctx context.Context) error {
	c.next.begin(c.closes, c.in.Info(), c.options)
	events := c.in.Take()
	for events.Len() > 0 {
		at := events.Index[0]
		if err := c.reach(ctx, at); err != nil {
			return err
		}
		if !c.next.fits {
			return atIndex(c.in.Info().Kind, at, errStampOverflows)
		}
		pane := c.next
		pane.moveTo(c.starts, at)
		var inPane event.Batch[T]
		inPane, events = events.Cut(offset.Through(events.Index, min(pane.last, c.next.last)))
		if at < c.first() {
			continue // the step is longer than the width, and they lie between two bars
		}
		if err := c.add(inPane, pane.last); err != nil {
			return err
		}
	}
	err := c.reach(ctx, events.Watermark)
	if !c.forming {
		c.out.SetWatermark(c.next.stamp)
	}
	return err
}

// first returns the lowest index in the next bar.
func (c *slidingCutter[T, K, In, Out, E]) first() event.Index {
	return offset.Clamp(c.next.stamp, c.next.shift-c.width)
}

// add takes events of the pane that ends at last.
func (c *slidingCutter[T, K, In, Out, E]) add(events event.Batch[T], last event.Index) error {
	for events.Len() > 0 {
		at := events.Index[0]
		key, samples := c.firstKey(events.Values, &c.scratch)
		n := len(samples)
		if c.forming {
			n = 1
		}
		// Samples that pass the limit go one by one, so that the error has the right index.
		n = min(n, max(c.maxHeld-c.trails.Held(), 1))
		slot, _, err := c.keys.Touch(key, at)
		if err == nil {
			c.trails.Add(&slot.State, last, events.Index[:n], samples[:n])
			err = c.checkHeld(c.trails.Held())
		}
		if err != nil {
			return atIndex(c.in.Info().Kind, at, err)
		}
		if c.forming {
			c.out.Emit(at, c.pack(key, slot.State.Result(c.reducer), true))
		}
		events.Index, events.Values = events.Index[n:], events.Values[n:]
	}
	return nil
}

// reach emits the bars that close at or before an index.
func (c *slidingCutter[T, K, In, Out, E]) reach(ctx context.Context, at event.Index) error {
	for c.next.last < at {
		if c.keys.Len() == 0 {
			c.next.moveTo(c.closes, at)
			return nil
		}
		if err := c.emitAll(ctx); err != nil {
			return err
		}
		c.next.moveTo(c.closes, c.next.last+1)
		first := c.first()
		for slot := range c.keys.All() {
			c.trails.Evict(&slot.State, first)
			if slot.State.Empty() {
				c.keys.Remove(slot)
			}
		}
		if !c.next.fits && c.keys.Len() > 0 {
			return atIndex(c.in.Info().Kind, c.keys.Back().Last, errStampOverflows)
		}
	}
	return nil
}

// emitAll emits the next bar of every key.
func (c *slidingCutter[T, K, In, Out, E]) emitAll(ctx context.Context) error {
	if c.workers > 1 && c.trails.Held() >= smallBatch {
		return c.emitAllByWorkers(ctx)
	}
	for slot := range c.keys.All() {
		if ctx.Err() != nil {
			return stage.ErrStopped
		}
		c.out.Emit(c.next.stamp, c.pack(slot.Key, slot.State.Result(c.reducer), false))
	}
	return nil
}

// emitAllByWorkers is emitAll with a share of the keys for each worker.
func (c *slidingCutter[T, K, In, Out, E]) emitAllByWorkers(ctx context.Context) error {
	c.slots = slices.AppendSeq(c.slots[:0], c.keys.All())
	c.bars = resized(c.bars, len(c.slots))
	workers := min(c.workers, len(c.slots))
	share := (len(c.slots) + workers - 1) / workers
	err := stage.Parallel(workers, func(part int) error {
		reducer := c.trails.Reducer()
		for i := part * share; i < min((part+1)*share, len(c.slots)); i++ {
			if ctx.Err() != nil {
				return stage.ErrStopped
			}
			c.bars[i] = c.slots[i].State.Result(reducer)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, slot := range c.slots {
		c.out.Emit(c.next.stamp, c.pack(slot.Key, c.bars[i], false))
	}
	return nil
}

func (c *slidingCutter[T, K, In, Out, E]) flush(ctx context.Context) error {
	if c.dropPartial {
		return nil
	}
	return c.emitAll(ctx)
}
