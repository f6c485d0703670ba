package operators

import (
	"context"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// total is a running sum that keeps its rounding error, so that ten weights of
// 0.1 reach 1.
type total struct{ sum, lost float64 }

// fill adds weights until the total reaches the threshold, or n are used. It
// returns how many it used. Nil weights are all 1.
func (t *total) fill(weights []float64, n int, threshold float64) (used int, reached bool) {
	if weights == nil {
		used = int(min(float64(n), threshold-t.sum))
		t.sum += float64(used)
		return used, t.sum >= threshold
	}
	// The weights and the threshold were rounded too: three of 0.3 must reach 0.9.
	enough := threshold * (1 - 0x1p-51)
	for i, w := range weights[:n] {
		if math.IsNaN(w) {
			continue
		}
		// Knuth's two-sum finds what rounding takes from the sum.
		sum := t.sum + w
		part := sum - t.sum
		t.sum, t.lost = sum, t.lost+((t.sum-(sum-part))+(w-part))
		if sum+t.lost >= enough || math.IsInf(sum, 1) {
			return i + 1, true
		}
	}
	return n, false
}

// totalCutter closes the bar of a key when its count or total is reached.
type totalCutter[T any, K comparable, In, Out, E any] struct {
	book      *barBook[T, K, In, Out, E]
	threshold float64
	latest    event.Index // of an event, or of a bar that expired
}

// totalState points to what a checkpoint holds of a totalCutter and its lockstep.
type totalState[K comparable, In, Out any] struct {
	bars   *bookState[K, In, Out]
	latest *event.Index `checkpoint:",inplace"`
	rows   *int         `checkpoint:",inplace"`
}

func cutByTotal[T any, K comparable, In, Out, E any](from stage.Stream[T], spec stage.Spec, buckets Buckets, book *barBook[T, K, In, Out, E]) {
	c := &totalCutter[T, K, In, Out, E]{book: book, threshold: buckets.threshold}
	l := new(lockstep)
	s := book.newStage(spec, stage.Remember(&totalState[K, In, Out]{&book.bookState, &c.latest, &l.rows}))
	l.stage = s
	data := inLockstep(l, from)
	var driver *stage.Input[float64]
	if buckets.driver != nil {
		driver = inLockstep(l, *buckets.driver)
	}
	step := func(context.Context) error {
		var weights []float64
		if driver != nil {
			weights = driver.Peek().Values
		}
		values := data.Peek().Values
		rows, mismatch := l.take()
		if err := c.add(event.Batch[T]{Index: rows, Values: values[:len(rows)]}, weights); err != nil {
			return err
		}
		if mismatch != nil {
			if s.Draining() { // the stage stops here without its end, so flush now
				book.flush(c.latest, c.latest)
			}
			return mismatch
		}
		c.expire(s.Watermark())
		if book.open > 0 && !book.dropPartial {
			book.out.SetWatermark(c.latest)
		}
		return nil
	}
	end := func(context.Context) error {
		book.flush(c.latest, c.latest)
		return nil
	}
	s.Do(book.settled(step), book.settled(end))
}

func (c *totalCutter[T, K, In, Out, E]) add(events event.Batch[T], weights []float64) error {
	for events.Len() > 0 {
		c.expire(events.Index[0])
		s, samples, err := c.book.next(events)
		if err != nil {
			return err
		}
		n, reached := s.State.total.fill(weights, len(samples), c.threshold)
		c.book.put(s, events.Index[:n], samples[:n])
		c.latest = events.Index[n-1]
		if reached {
			c.book.finish(s, c.latest, false)
			c.book.retire(s)
		} else {
			c.book.showForming(s, c.latest)
		}
		events.Index, events.Values = events.Index[n:], events.Values[n:]
		if weights != nil {
			weights = weights[n:]
		}
	}
	return nil
}

// expire ends the bars of the keys that have expired by an index.
func (c *totalCutter[T, K, In, Out, E]) expire(now event.Index) {
	keys := c.book.keys
	for s := keys.Expired(now); s != nil; s = keys.Expired(now) {
		c.latest = keys.Deadline(s)
		c.book.finish(s, c.latest, c.book.dropPartial)
		keys.Remove(s)
	}
}
