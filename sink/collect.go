package sink

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// Collected holds the events of a stream. Read it once Run has returned; after
// an error it holds those that had arrived.
type Collected[T any] struct {
	events event.Batch[T]
	info   stage.Info
}

// Collect keeps every event of s in memory.
func Collect[T any](s stage.Stream[T]) *Collected[T] {
	c := new(Collected[T])
	stage.Sink(s, stage.Spec{Name: "Collect"}, func(_ context.Context, in *stage.Reader[T]) error {
		c.info = in.Info()
		index, values := make([]event.Index, 0, c.info.MaxLen), make([]T, 0, c.info.MaxLen)
		defer func() { c.events = event.Batch[T]{Index: fit(index), Values: fit(values)} }()
		return eachBatch(in, func(b event.Batch[T]) error {
			index, values = appendDoubling(index, b.Index), appendDoubling(values, b.Values)
			return nil
		})
	})
	return c
}

// appendDoubling copies a long slice fewer times than append, which grows it by
// a quarter.
func appendDoubling[T any](s, more []T) []T {
	if len(more) > cap(s)-len(s) {
		s = slices.Grow(s, len(s)+len(more))
	}
	return append(s, more...)
}

// fit lets go of the memory behind a slice that turned out much shorter.
func fit[T any](s []T) []T {
	if len(s) < cap(s)/4 {
		return append(make([]T, 0, len(s)), s...)
	}
	return s
}

// Index returns the events' indexes.
func (c *Collected[T]) Index() []event.Index { return c.events.Index }

// Values returns the events' values.
func (c *Collected[T]) Values() []T { return c.events.Values }

// All iterates over the events.
func (c *Collected[T]) All() iter.Seq[event.Event[T]] { return c.events.All() }

// Kind returns what the indexes mean.
func (c *Collected[T]) Kind() event.Kind { return c.info.Kind }

// Columns returns the names of the columns, for a stream of rows that has them.
func (c *Collected[T]) Columns() []string { return slices.Clone(c.info.Columns) }

// eachBatch calls f for every batch, and returns nil only at a clean end.
func eachBatch[T any](in *stage.Reader[T], f func(event.Batch[T]) error) error {
	for {
		b, err := in.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = f(b)
		}
		if err != nil {
			return err
		}
	}
}
