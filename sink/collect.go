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
type Collected[T any] struct{ state collection[T] }

type collection[T any] struct {
	Index   []event.Index
	Values  []T
	Kind    event.Kind
	Columns []string
}

// Collect keeps every event of s in memory. A checkpoint holds them all, so that
// a restored run ends with the whole stream.
func Collect[T any](s stage.Stream[T]) *Collected[T] {
	c := new(Collected[T])
	all := &c.state
	stage.Sink(s, stage.Spec{Name: "Collect", State: stage.Remember(all)}, func(_ context.Context, in *stage.Reader[T]) error {
		if !s.Checkpointed() { // or else a checkpoint may be reading them as a failed run ends
			defer func() { all.Index, all.Values = fit(all.Index), fit(all.Values) }()
		}
		info := in.Info()
		all.Kind, all.Columns = info.Kind, info.Columns
		all.Index = append(make([]event.Index, 0, info.MaxLen), all.Index...)
		all.Values = append(make([]T, 0, info.MaxLen), all.Values...)
		return eachBatch(in, func(b event.Batch[T]) error {
			all.Index, all.Values = appendDoubling(all.Index, b.Index), appendDoubling(all.Values, b.Values)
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
func (c *Collected[T]) Index() []event.Index { return c.state.Index }

// Values returns the events' values.
func (c *Collected[T]) Values() []T { return c.state.Values }

// All iterates over the events.
func (c *Collected[T]) All() iter.Seq[event.Event[T]] {
	return event.Batch[T]{Index: c.state.Index, Values: c.state.Values}.All()
}

// Kind returns what the indexes mean.
func (c *Collected[T]) Kind() event.Kind { return c.state.Kind }

// Columns returns the names of the columns, for a stream of rows that has them.
func (c *Collected[T]) Columns() []string { return slices.Clone(c.state.Columns) }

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
