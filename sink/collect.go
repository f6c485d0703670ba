package sink

import (
	"context"
	"iter"
	"reflect"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/stage"
)

// Collected holds the events of a stream. Read it once Run has returned; after
// an error it holds those that had arrived.
type Collected[T any] struct{ state collection[T] }

type collection[T any] struct {
	Index   []event.Index `checkpoint:"Index"`
	Values  []T           `checkpoint:"Values"`
	Kind    event.Kind    `checkpoint:"Kind"`
	Columns []string      `checkpoint:"Columns"`
}

// Collect keeps every event of s in memory. A checkpoint holds them all, so that
// a restored run ends with the whole stream.
func Collect[T any](s stage.Stream[T]) *Collected[T] {
	c := new(Collected[T])
	all := &c.state
	into := &collector{&all.Index, &all.Values, untyped.TypeOf[T](), &all.Kind, &all.Columns, s.Checkpointed()}
	wire(s, stage.Spec{Name: "Collect", State: stage.Remember(all)}, into.run)
	return c
}

// collector points to the fields of a collection.
type collector struct {
	index   *[]event.Index
	values  any
	typ     *untyped.Type
	kind    *event.Kind
	columns *[]string

	checkpointed bool
}

func (c *collector) run(_ context.Context, in input) error {
	index, values := reflect.ValueOf(c.index).Elem(), reflect.ValueOf(c.values).Elem()
	if !c.checkpointed { // or else a checkpoint may be reading them as a failed run ends
		defer fit(index)
		defer fit(values)
	}
	info := in.Info()
	*c.kind, *c.columns = info.Kind, info.Columns
	reserve(index, untyped.TypeOf[event.Index](), info.MaxLen)
	reserve(values, c.typ, info.MaxLen)
	return in.each(func(b untyped.Batch) error {
		held, n := values.Len(), b.Len()
		extend(index, n)
		extend(values, n)
		copy((*c.index)[held:], b.Index)
		b.Values.Type().Slice(values.UnsafePointer(), held+n).Range(held, held+n).CopyFrom(b.Values)
		return nil
	})
}

// extend makes a slice longer by n. It copies a long one fewer times than append,
// which grows it by a quarter.
func extend(s reflect.Value, n int) {
	if n > s.Cap()-s.Len() {
		s.Grow(s.Len() + n)
	}
	s.SetLen(s.Len() + n)
}

// fit lets go of the memory behind a slice that turned out much shorter.
func fit(s reflect.Value) {
	if s.Len() < s.Cap()/4 {
		moved := reflect.MakeSlice(s.Type(), s.Len(), s.Len())
		reflect.Copy(moved, s)
		s.Set(moved)
	}
}

// reserve makes room in a slice for n values in all. The room is not zeroed.
func reserve(s reflect.Value, typ *untyped.Type, n int) {
	n = max(n, s.Len())
	moved := reflect.SliceAt(typ.Reflect, typ.Reserve(n).First(), n).Slice(0, s.Len())
	reflect.Copy(moved, s)
	s.Set(moved)
}

// Index returns the events' indexes.
func (c *Collected[T]) Index() []event.Index { return slices.Clip(c.state.Index) }

// Values returns the events' values.
func (c *Collected[T]) Values() []T { return slices.Clip(c.state.Values) }

// All iterates over the events.
func (c *Collected[T]) All() iter.Seq[event.Event[T]] {
	return event.Batch[T]{Index: c.state.Index, Values: c.state.Values}.All()
}

// Kind returns what the indexes mean.
func (c *Collected[T]) Kind() event.Kind { return c.state.Kind }

// Columns returns the names of the columns, for a stream of rows that has them.
func (c *Collected[T]) Columns() []string { return slices.Clone(c.state.Columns) }
