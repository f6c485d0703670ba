package operators

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/offset"
	"github.com/braid/braid/stage"
)

// gridCutter walks the buckets of a grid.
type gridCutter[T any, K comparable, In, Out, E any] struct {
	grid  grid
	in    *stage.Input[T]
	book  *barBook[T, K, In, Out, E]
	begun bool
	shift int64 // 1 if the input is bars stamped at their close, which belong before it

	// The current bucket.
	last    event.Index // the highest index in it
	stamp   bound
	empties uint64 // how many before it were empty
}

func cutByGrid[T any, K comparable, In, Out, E any](s *stage.Stage, g grid, in *stage.Input[T], book *barBook[T, K, In, Out, E]) {
	c := &gridCutter[T, K, In, Out, E]{grid: g, in: in, book: book}
	s.Do(c.step, func(context.Context) error {
		book.flush(c.stamp.at)
		return nil
	})
}

func (c *gridCutter[T, K, In, Out, E]) step(ctx context.Context) error {
	if info := c.in.Info(); !c.begun {
		c.begun, c.shift = true, int64(bit(c.book.includeEnd || info.Bars != "" && !info.StartStamped))
		c.moveTo(math.MinInt64)
	}
	events := c.in.Take()
	for events.Len() > 0 {
		if err := c.reach(ctx, events.Index[0]); err != nil {
			return err
		}
		if !c.stamp.fits {
			return atIndex(c.in.Info().Kind, events.Index[0], errors.New("the stamp of its bar would overflow"))
		}
		var inBucket event.Batch[T]
		inBucket, events = events.Cut(offset.Through(events.Index, c.last))
		if err := c.book.add(inBucket); err != nil {
			return err
		}
		c.empties = 0
	}
	err := c.reach(ctx, events.Watermark)
	if !c.book.forming {
		c.book.out.SetWatermark(c.stamp.at)
	}
	return err
}

// reach closes the buckets before the one that holds an index.
func (c *gridCutter[T, K, In, Out, E]) reach(ctx context.Context, at event.Index) error {
	for c.last < at {
		if c.book.open == 0 && !c.book.idle() {
			if err := c.checkGap(ctx, at); err != nil {
				return err
			}
		}
		if c.book.closeAll(c.stamp.at, c.last); c.book.idle() {
			c.moveTo(at)
		} else {
			c.moveTo(c.last + 1)
		}
	}
	return nil
}

// checkGap counts an empty bucket, and refuses a gap up to an index that is too
// long to fill.
func (c *gridCutter[T, K, In, Out, E]) checkGap(ctx context.Context, at event.Index) error {
	until := at
	if keys := c.book.keys; keys.expiry != nil {
		if keys.deadline(keys.tail) < c.last {
			return nil // no key lives to the end of this bucket
		}
		until = max(min(at, keys.deadline(keys.tail)), c.last+1)
	}
	c.empties++
	limit := uint64(c.book.fillLimit)
	if ahead := c.grid.whole(offset.Between(c.last+1, until)); c.empties > limit || ahead > limit-c.empties {
		return fmt.Errorf("the gap before index %s has more than %d empty bars: check the indexes and the width, or raise operators.FillLimit",
			c.in.Info().Kind.Format(at), limit)
	}
	return ctx.Err()
}

func (c *gridCutter[T, K, In, Out, E]) moveTo(at event.Index) {
	start, end := c.grid.around(offset.Clamp(at, -c.shift))
	if c.last, c.stamp = end.at, end; end.fits {
		c.last += event.Index(c.shift - 1)
	}
	if c.book.stampStart {
		c.stamp = start
	}
}
