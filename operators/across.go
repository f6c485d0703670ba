package operators

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/operators/internal/keyed"
	"github.com/braid/braid/stage"
)

// Across emits a cross-section for each distinct index: the latest value of every
// key that has an event there or, with [MaxAge], at most that long before.
//
//	index      1        2        3
//	s          a1 b2    b3       b4 a5
//	out        [a1 b2]  [b3]     [a5 b4]
//	MaxAge(1)  [a1 b2]  [a1 b3]  [a5 b4]
//
// A section is emitted once the input has moved past its index. It lists the keys
// in the order in which they first appeared in the stream. To that end every key is
// held until it expires: it takes [MaxKeys] and [ExpireAfter].
//
// [RankAcross], [ZscoreAcross], [MeanAcross] and [TopAcross] are built on it.
func Across[K comparable, T any](s stage.Stream[event.Keyed[K, T]], opts ...Option) stage.Stream[[]event.Keyed[K, T]] {
	o := configure(forAcross, opts)
	return across(s, o.name("Across"), o, func(at event.Index, section []event.Keyed[K, T], out *stage.Output[[]event.Keyed[K, T]]) {
		out.Emit(at, slices.Clone(section))
	})
}

const forAcross = forKeys | forAge

// across makes a stage that calls emit with each section, which is scratch space.
func across[K comparable, T, Out any](from stage.Stream[event.Keyed[K, T]], name string, o *options,
	emit func(at event.Index, section []event.Keyed[K, T], out *stage.Output[Out]),
) stage.Stream[Out] {
	c := new(crossSection[K, T])
	c.keys = newKeyTable[K, member[T]](o)
	if o.maxAge != nil {
		c.maxAge = uint64(shortest(o.maxAge, o.expiry))
	}
	spec := stage.Spec{Name: name, Err: o.err, Pure: true, State: stage.Remember(c)}
	spec.Describe = func(out *stage.Info, in []stage.Info) error {
		if out.Kind == event.Positional {
			return errors.New("it needs an index to tell which events belong together, but the stream is positional")
		}
		out.Columns = in[0].Columns
		return o.fits(out.Kind)
	}
	s := stage.New(spec)
	in, out := stage.In(s, from), stage.Out[Out](s)
	s.Do(func(ctx context.Context) error {
		for e := range in.Take().All() {
			if c.open && c.at < e.Index {
				if ctx.Err() != nil {
					return stage.ErrStopped
				}
				emit(c.at, c.close(), out)
			}
			if err := c.add(e); err != nil {
				return atIndex(in.Info().Kind, e.Index, err)
			}
		}
		if c.open && in.Passed(c.at) {
			emit(c.at, c.close(), out)
		}
		return nil
	}, nil)
	return out.Stream()
}

// crossSection holds the latest value of each key, and knows which are fresh.
type crossSection[K comparable, T any] struct {
	sectionState[K, T]
	maxAge  uint64
	fresh   []*keyed.Slot[K, member[T]]
	section []event.Keyed[K, T]
}

type sectionState[K comparable, T any] struct {
	keys     *keyed.Table[K, member[T]]
	arrivals uint64      // how many keys have appeared
	at       event.Index // of the latest event
	open     bool        // the section there has yet to be emitted
}

type member[T any] struct {
	value   T
	arrival uint64 // the key's place among those that have appeared
	fresh   bool
}

func (c *crossSection[K, T]) SaveState(e *codec.Encoder) { codec.Put(e, &c.sectionState) }

func (c *crossSection[K, T]) LoadState(d *codec.Decoder) {
	keys := c.keys
	codec.Get(d, &c.sectionState)
	for slot := range keys.All() {
		if slot.State.fresh {
			c.fresh = append(c.fresh, slot)
		}
	}
}

func (c *crossSection[K, T]) CheckState() error { return c.keys.CheckState() }

func (c *crossSection[K, T]) add(e event.Event[event.Keyed[K, T]]) error {
	if !c.open {
		c.begin(e.Index)
	}
	slot, isNew, err := c.keys.Touch(e.Value.Key, e.Index)
	if err != nil {
		return err
	}
	if isNew {
		slot.State.arrival = c.arrivals
		c.arrivals++
	}
	if !slot.State.fresh {
		c.fresh = append(c.fresh, slot)
	}
	slot.State.value, slot.State.fresh = e.Value.Value, true
	return nil
}

// begin opens the section at an index, without the keys that are too old for it.
func (c *crossSection[K, T]) begin(at event.Index) {
	c.at, c.open = at, true
	kept := c.fresh[:0]
	for _, slot := range c.fresh {
		if offset.Between(slot.Last, at) <= c.maxAge {
			kept = append(kept, slot)
		} else {
			slot.State = member[T]{arrival: slot.State.arrival}
		}
	}
	c.fresh = kept
	c.keys.Expire(at)
}

// close returns the open section.
func (c *crossSection[K, T]) close() []event.Keyed[K, T] {
	c.open = false
	slices.SortFunc(c.fresh, func(a, b *keyed.Slot[K, member[T]]) int { return cmp.Compare(a.State.arrival, b.State.arrival) })
	c.section = resized(c.section, len(c.fresh))
	for i, slot := range c.fresh {
		c.section[i] = event.Keyed[K, T]{Key: slot.Key, Value: slot.State.value}
	}
	return c.section
}
