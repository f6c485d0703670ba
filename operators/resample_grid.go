package operators

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/stage"
)

var errStampOverflows = errors.New("the stamp of its bar would overflow")

// bucket is where a cutter stands on its grid.
type bucket struct {
	begun      bool
	shift      int64 // see shiftOf
	stampStart bool

	last   event.Index // the highest index in it
	stamp  event.Index
	fits   bool // the stamp did not overflow
	closed bool // it gives no bar
}

// begin moves to the first bucket, once the input is known. Later calls do nothing.
func (b *bucket) begin(g grid, in stage.Info, o *options) {
	if b.begun {
		return
	}
	b.begun, b.shift, b.stampStart = true, shiftOf(in, o), o.stampStart
	b.moveTo(g, math.MinInt64)
}

// shiftOf returns how far before its index an event belongs: 1 for a bar that is
// stamped at its close, and otherwise 0.
func shiftOf(in stage.Info, o *options) int64 {
	if o.includeEnd || in.Bars != "" && !in.StartStamped {
		return 1
	}
	return 0
}

// moveTo moves to the bucket that holds an index.
func (b *bucket) moveTo(g grid, at event.Index) {
	at = offset.Clamp(at, -b.shift)
	start, end := g.around(at)
	b.last, b.closed = end.at, g.closed(at)
	if end.fits {
		b.last += event.Index(b.shift - 1)
	}
	b.stamp, b.fits = end.at, end.fits
	if b.stampStart {
		b.stamp, b.fits = start.at, start.fits
	}
}

// gridState is what a checkpoint holds of a gridCutter.
type gridState[K comparable, In, Out any] struct {
	bars    *bookState[K, In, Out]
	bucket  bucket
	empties uint64 // how many buckets before this one were empty
}

// gridCutter walks the buckets of a grid.
type gridCutter[T any, K comparable, In, Out, E any] struct {
	gridState[K, In, Out]
	book *barBook[T, K, In, Out, E]
	grid grid
	in   *stage.Input[T]
}

func cutByGrid[T any, K comparable, In, Out, E any](from stage.Stream[T], spec stage.Spec, g grid, book *barBook[T, K, In, Out, E]) {
	c := &gridCutter[T, K, In, Out, E]{grid: g, book: book}
	c.bars = &book.bookState
	s := book.newStage(spec, stage.Remember(&c.gridState))
	c.in = stage.In(s, from)
	end := func(context.Context) error {
		book.flush(c.bucket.stamp, c.bucket.last)
		return nil
	}
	s.Do(book.settled(c.step), book.settled(end))
}

func (c *gridCutter[T, K, In, Out, E]) step(ctx context.Context) error {
	c.bucket.begin(c.grid, c.in.Info(), c.book.options)
	events := c.in.Take()
	for events.Len() > 0 {
		if err := c.reach(ctx, events.Index[0]); err != nil {
			return err
		}
		var inBucket event.Batch[T]
		inBucket, events = events.Cut(offset.Through(events.Index, c.bucket.last))
		if c.bucket.closed {
			continue
		}
		if !c.bucket.fits {
			return atIndex(c.in.Info().Kind, inBucket.Index[0], errStampOverflows)
		}
		if err := c.book.add(inBucket); err != nil {
			return err
		}
		c.empties = 0
	}
	err := c.reach(ctx, events.Watermark)
	if !c.book.forming {
		c.book.out.SetWatermark(c.bucket.stamp)
	}
	return err
}

// reach closes the buckets before the one that holds an index.
func (c *gridCutter[T, K, In, Out, E]) reach(ctx context.Context, at event.Index) error {
	for c.bucket.last < at {
		if err := c.close(ctx, at); err != nil {
			return err
		}
		if c.book.idle() {
			c.bucket.moveTo(c.grid, at)
		} else {
			c.bucket.moveTo(c.grid, c.bucket.last+1)
		}
	}
	return nil
}

// close ends the current bucket, on the way to an index.
func (c *gridCutter[T, K, In, Out, E]) close(ctx context.Context, at event.Index) error {
	if c.bucket.closed || c.book.idle() {
		return nil
	}
	if c.book.open == 0 {
		if err := c.checkGap(ctx, at); err != nil {
			return err
		}
	}
	c.book.closeAll(c.bucket.stamp, c.bucket.last)
	return nil
}

// checkGap counts an empty bucket, and refuses a gap up to an index that is too
// long to fill.
func (c *gridCutter[T, K, In, Out, E]) checkGap(ctx context.Context, at event.Index) error {
	until, next := at, c.bucket.last+1
	if keys := c.book.keys; keys.Expires() {
		lastAlive := keys.Deadline(keys.Back())
		if lastAlive < c.bucket.last {
			return nil // no key lives to the end of this bucket
		}
		until = max(min(at, lastAlive), next)
	}
	c.empties++
	limit, ahead := uint64(c.book.fillLimit), c.grid.whole(offset.Between(next, until))
	if c.empties > limit || ahead > limit-c.empties {
		return fmt.Errorf("the gap before index %s has more than %d empty bars: check the indexes and the width, or raise operators.FillLimit",
			c.in.Info().Kind.Format(at), limit)
	}
	return ctx.Err()
}
