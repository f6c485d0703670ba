package operators

import (
	"context"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators/internal/keyed"
	"github.com/braid/braid/stage"
)

// machine is a state machine from A to B, of which each key has its own.
type machine[K comparable, S, A, B any] struct {
	initial func(K) S // nil for the zero value
	step    func(*S, event.Event[A]) (B, bool)
	// run, if set, takes many steps at once, all of which emit. Such a machine has
	// no side effects, so even one worker may take the keys in any order.
	run func(state *S, at []event.Index, in []A, out []B)
}

// keyScanner runs a machine for each key.
type keyScanner[K comparable, S, A, B any] struct {
	machine[K, S, A, B]
	keys    *keyed.Table[K, S]
	workers int

	// Scratch space for byGroups.
	groups         keyed.Groups
	found, expired []*keyed.Slot[K, S]
	// These are in the order of groups.Rows.
	index   []event.Index
	samples []A
	results []B
	emitted []bool
}

// shortRun is the fewest events of one key that are quicker run than stepped.
const shortRun = 32

func scanKeys[K comparable, S, A, B any](s stage.Stream[event.Keyed[K, A]], spec stage.Spec, o *options, m machine[K, S, A, B]) stage.Stream[event.Keyed[K, B]] {
	c := &keyScanner[K, S, A, B]{machine: m, keys: newKeyTable[K, S](o), workers: o.workers}
	if m.run == nil {
		c.keys.OfUser(m.initial)
	} else { // a window function
		c.keys.LoadInto(m.initial)
	}
	spec.Err, spec.State = o.err, stage.Remember(c.keys)
	return stage.Process(s, spec, func(ctx context.Context, in event.Batch[event.Keyed[K, A]], out *stage.Output[event.Keyed[K, B]]) error {
		scan := c.inOrder
		shared := c.workers > 1 && in.Len() >= smallBatch
		longRuns := c.run != nil && in.Len() > shortRun*c.keys.Len()
		if shared || longRuns {
			scan = c.byGroups
		}
		if err := scan(ctx, in, out); err != nil {
			return err
		}
		c.keys.Expire(in.Watermark)
		return nil
	}, nil)
}

// inOrder takes the events one by one.
func (c *keyScanner[K, S, A, B]) inOrder(ctx context.Context, in event.Batch[event.Keyed[K, A]], out *stage.Output[event.Keyed[K, B]]) error {
	index, values := out.Reserve(in.Len())
	n := 0
	for i, v := range in.Values {
		if interrupted(ctx, i) {
			return stage.ErrStopped
		}
		at := in.Index[i]
		c.keys.Expire(at)
		slot, fresh, err := c.keys.Touch(v.Key, at) // c.touch would cost a call for each event
		if err != nil {
			out.Commit(n)
			return atIndex(out.Info().Kind, at, err)
		}
		if fresh && c.initial != nil {
			slot.State = c.initial(v.Key)
		}
		result, ok := c.step(&slot.State, event.Event[A]{Index: at, Value: v.Value})
		// Writing every result and counting those that stay needs no branch.
		index[n], values[n] = at, event.Keyed[K, B]{Key: v.Key, Value: result}
		n += bit(ok)
	}
	out.Commit(n)
	return nil
}

// byGroups looks the keys up, runs each key's events together on one of the workers,
// and emits the results in order again.
func (c *keyScanner[K, S, A, B]) byGroups(ctx context.Context, in event.Batch[event.Keyed[K, A]], out *stage.Output[event.Keyed[K, B]]) error {
	if err := c.find(in.Values); err != nil {
		return err
	}
	rows, refused := c.group(in)
	c.index, c.samples = resized(c.index, rows), resized(c.samples, rows)
	c.results, c.emitted = resized(c.results, rows), resized(c.emitted, rows)
	err := shareOut(&c.groups, c.workers, func(g keyed.Group) error { return c.runGroup(ctx, in, g) })
	if err != nil {
		return err
	}
	for _, slot := range c.expired {
		c.keys.Release(slot)
	}
	if err := c.emit(in, out); err != nil {
		return err
	}
	if refused != nil {
		return atIndex(out.Info().Kind, in.Index[rows], refused)
	}
	return nil
}

// find looks up the keys that the table already has, which workers can do at once.
func (c *keyScanner[K, S, A, B]) find(values []event.Keyed[K, A]) error {
	c.found = resized(c.found, len(values))
	return shareRows(len(values), c.workers, func(from, to int) {
		keys, found := c.keys, c.found
		for i := from; i < to; i++ {
			found[i] = keys.Find(values[i].Key)
		}
	})
}

// group adds and expires keys in order, and puts each event in the group of its
// slot, up to one whose key is refused. It returns how many it grouped. A key that
// expires keeps its slot until its events have run.
func (c *keyScanner[K, S, A, B]) group(in event.Batch[event.Keyed[K, A]]) (int, error) {
	c.groups.Reset()
	c.expired = c.expired[:0]
	for i, slot := range c.found {
		at := in.Index[i]
		if c.keys.Expires() {
			c.expire(at)
		}
		if !c.keys.Retouch(slot, at) {
			var err error
			slot, err = c.touch(in.Values[i].Key, at)
			if err != nil {
				return i, err
			}
		}
		c.groups.Add(slot.ID())
	}
	return in.Len(), nil
}

func (c *keyScanner[K, S, A, B]) expire(now event.Index) {
	for slot := c.keys.Expired(now); slot != nil; slot = c.keys.Expired(now) {
		c.keys.Detach(slot)
		c.expired = append(c.expired, slot)
	}
}

func (c *keyScanner[K, S, A, B]) touch(key K, at event.Index) (*keyed.Slot[K, S], error) {
	slot, fresh, err := c.keys.Touch(key, at)
	if err == nil && fresh && c.initial != nil {
		slot.State = c.initial(key)
	}
	return slot, err
}

// emit sends the results of the events that were grouped.
func (c *keyScanner[K, S, A, B]) emit(in event.Batch[event.Keyed[K, A]], out *stage.Output[event.Keyed[K, B]]) error {
	places, results := c.groups.Places, c.results
	index, values := out.Reserve(len(places))
	n := copy(index, in.Index)
	err := shareRows(n, c.workers, func(from, to int) {
		for i := from; i < to; i++ {
			values[i] = event.Keyed[K, B]{Key: in.Values[i].Key, Value: results[places[i]]}
		}
	})
	if err != nil {
		return err
	}
	if c.run == nil {
		n = 0
		for i, place := range places {
			index[n], values[n] = index[i], values[i]
			n += bit(c.emitted[place])
		}
	}
	out.Commit(n)
	return nil
}

// runGroup runs the events of one key.
func (c *keyScanner[K, S, A, B]) runGroup(ctx context.Context, in event.Batch[event.Keyed[K, A]], g keyed.Group) error {
	state, rows := &c.keys.At(g.ID).State, c.groups.Rows[g.From:g.To]
	results := c.results[g.From:g.To]
	if c.run == nil || len(rows) < shortRun {
		emitted := c.emitted[g.From:g.To]
		for i, row := range rows {
			if interrupted(ctx, int(g.From)+i) {
				return stage.ErrStopped
			}
			results[i], emitted[i] = c.step(state, event.Event[A]{Index: in.Index[row], Value: in.Values[row].Value})
		}
		return nil
	}
	index, samples := c.index[g.From:g.To], c.samples[g.From:g.To]
	for i, row := range rows {
		index[i], samples[i] = in.Index[row], in.Values[row].Value
	}
	for from := 0; from < len(rows); from += piece {
		if ctx.Err() != nil {
			return stage.ErrStopped
		}
		to := min(from+piece, len(rows))
		c.run(state, index[from:to], samples[from:to], results[from:to])
	}
	return nil
}
