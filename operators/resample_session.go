package operators

import (
	"context"
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/stage"
)

// Sessions makes a bar of each burst of events. A session runs until gap after its
// last event, and is stamped there; an event exactly there starts the next.
//
//	index   0  1  2  3  4  5  6  7
//	s       1  2  .  .  4  .  .  .
//	3, sum  .  .  .  .  3  .  .  4
//
// With [window.Last] it is a debounce. A key is held only while its session is
// open. It takes [DropPartial].
func Sessions[S event.Span](gap S) Buckets {
	span := offset.Of(gap)
	return Buckets{
		name:    call("Sessions", span.String()),
		err:     errIf(gap <= 0, errors.New("the gap between sessions must be positive")),
		accepts: forPartial,
		fits:    fitsOrCountsRows(span),
		gap:     span.N,
	}
}

// sessionCutter closes the bar of a key that has been idle for the gap. The book's
// keys expire just then, so its table lists the sessions in the order they end.
type sessionCutter[T any, K comparable, In, Out, E any] struct {
	book *barBook[T, K, In, Out, E]
	gap  int64
}

func cutBySession[T any, K comparable, In, Out, E any](from stage.Stream[T], spec stage.Spec, gap int64, book *barBook[T, K, In, Out, E]) {
	c := &sessionCutter[T, K, In, Out, E]{book: book, gap: gap}
	book.keys.Windowed()
	s := book.newStage(spec, stage.Remember(&book.bookState))
	in := stage.In(s, from)
	step := func(context.Context) error {
		events := in.Take()
		if err := c.add(events); err != nil {
			return err
		}
		c.reach(events.Watermark)
		return nil
	}
	end := func(context.Context) error {
		for slot := range book.keys.All() {
			c.finish(slot, book.dropPartial)
		}
		return nil
	}
	s.Do(book.settled(step), book.settled(end))
}

func (c *sessionCutter[T, K, In, Out, E]) add(events event.Batch[T]) error {
	for events.Len() > 0 {
		c.reach(events.Index[0])
		slot, samples, err := c.book.next(events)
		if err != nil {
			return err
		}
		n := 1
		for n < len(samples) && offset.Between(events.Index[n-1], events.Index[n]) < uint64(c.gap) {
			n++
		}
		slot.Last = events.Index[n-1]
		if _, fits := offset.Add(slot.Last, c.gap); !fits {
			return atIndex(c.book.out.Info().Kind, slot.Last, errStampOverflows)
		}
		c.book.put(slot, events.Index[:n], samples[:n])
		c.book.showForming(slot, slot.Last)
		events.Index, events.Values = events.Index[n:], events.Values[n:]
	}
	return nil
}

// reach closes the sessions that end at or before an index.
func (c *sessionCutter[T, K, In, Out, E]) reach(now event.Index) {
	for slot := c.book.keys.Expired(now); slot != nil; slot = c.book.keys.Expired(now) {
		c.finish(slot, false)
	}
}

func (c *sessionCutter[T, K, In, Out, E]) finish(slot *barSlot[K, In, Out], drop bool) {
	c.book.finish(slot, slot.Last+event.Index(c.gap), drop)
	c.book.keys.Remove(slot)
}
