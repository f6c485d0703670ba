package operators

import (
	"cmp"
	"errors"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/keyed"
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

const forAcross = forKeyLimit | forExpiry | forAge

// across makes a stage that calls emit with each section, which is scratch space.
func across[K comparable, T, Out any](from stage.Stream[event.Keyed[K, T]], name string, o *options,
	emit func(at event.Index, section []event.Keyed[K, T], out *stage.Output[Out]),
) stage.Stream[Out] {
	c := &crossSection[K, T]{maxAge: sectionAge(o)}
	type key = keyed.Key[member[T], struct{}]
	var out *stage.Output[Out]
	// closeBefore emits the open section, unless it is at an index.
	closeBefore := func(at event.Index) {
		if c.open && c.at < at {
			c.open = false
			emit(c.at, c.section(), out)
		}
	}
	e := keyed.New(acrossSpec(name, o), c.config(o), func() keyed.Rule[member[T], struct{}] {
		return keyed.Rule[member[T], struct{}]{
			OnEvent: keyed.Each(func(k *key, v T) {
				closeBefore(k.Now())
				if !c.open {
					c.at, c.open = k.Now(), true
					c.prune(c.at)
				}
				m := k.State()
				if k.IsNew() {
					m.arrival = c.arrivals
					c.arrivals++
				}
				m.value = v
				c.refresh(&k.Cursor, m)
			}),
			OnIdle: func(k *key) {
				if k.State().fresh { // so the list points to it
					closeBefore(k.Now() + 1)
					c.prune(k.Now() + 1)
				}
				k.Forget()
			},
			OnLoad: func(k *key) {
				wasFresh := k.State().fresh
				k.State().fresh = false
				if wasFresh && offset.Between(k.Last(), c.at) <= c.maxAge {
					c.refresh(&k.Cursor, k.State())
				}
			},
		}
	})
	in := keyed.Input(e, from)
	out = stage.Out[Out](e.Stage)
	e.Do(func() error {
		err := e.Feed(in.Take())
		if err == nil && c.open && in.Passed(c.at) {
			c.open = false
			emit(c.at, c.section(), out)
		}
		return err
	}, nil)
	return out.Stream()
}

func acrossSpec(name string, o *options) stage.Spec {
	return stage.Spec{Name: name, Err: o.err, Pure: true, Describe: func(out *stage.Info, in []stage.Info) error {
		if out.Kind == event.Positional {
			return errors.New("it needs an index to tell which events belong together, but the stream is positional")
		}
		out.Columns = in[0].Columns
		return o.fits(out.Kind)
	}}
}

// sectionAge returns how old a value in a section may be. No key expires while it is in one.
func sectionAge(o *options) uint64 {
	if o.maxAge == nil {
		return 0
	}
	return uint64(shortest(o.maxAge, o.expiry))
}

// sections is where a stream of sections stands.
type sections struct {
	arrivals uint64      `checkpoint:"arrivals"` // how many keys have appeared
	at       event.Index `checkpoint:"at"`       // of the latest event
	open     bool        `checkpoint:"open"`     // the section there has yet to be emitted
}

func (s *sections) config(o *options) keyed.Config {
	config := o.engine()
	config.Shared, config.Released = s, s.released
	return config
}

// member is the state of a key.
type member[T any] struct {
	value   T           `checkpoint:"value"`
	arrival uint64      `checkpoint:"arrival"` // its place among the keys that have appeared
	fresh   bool        `checkpoint:"fresh"`
	at      event.Index `checkpoint:"-"` // of the value
}

// crossSection knows which keys have a fresh value.
type crossSection[K comparable, T any] struct {
	sections
	maxAge  uint64
	fresh   []event.Pair[*K, *member[T]]
	scratch []event.Keyed[K, T]
}

// refresh notes that a key has a value at the index of its latest event.
func (c *crossSection[K, T]) refresh(k *keyed.Cursor, m *member[T]) {
	if !m.fresh {
		c.fresh = append(c.fresh, event.Pair[*K, *member[T]]{A: keyed.KeyOf[K](k), B: m})
	}
	m.fresh, m.at = true, k.Last()
}

// prune lets go of the values that are too old for a section at an index.
func (c *crossSection[K, T]) prune(at event.Index) {
	kept := c.fresh[:0]
	for _, key := range c.fresh {
		if m := key.B; offset.Between(m.at, at) <= c.maxAge {
			kept = append(kept, key)
		} else {
			*m = member[T]{arrival: m.arrival}
		}
	}
	c.fresh = kept
}

// section returns the fresh values.
func (c *crossSection[K, T]) section() []event.Keyed[K, T] {
	slices.SortFunc(c.fresh, func(a, b event.Pair[*K, *member[T]]) int { return cmp.Compare(a.B.arrival, b.B.arrival) })
	c.scratch = resized(c.scratch, len(c.fresh))
	for i, key := range c.fresh {
		c.scratch[i] = event.Keyed[K, T]{Key: *key.A, Value: key.B.value}
	}
	return c.scratch
}
