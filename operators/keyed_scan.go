package operators

import (
	"context"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/keyed"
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

	// Scratch space for byGroups. The slices are in the order of groups.Rows.
	groups  keyed.Groups
	expired []*keyed.Slot[K, S]
	index   []event.Index
	samples []A
	results []B
	emitted []bool
}

const (
	// shortRun is the fewest events of one key that are quicker run than stepped.
	shortRun = 8
	// smallBatch is the fewest events that are worth waking workers for.
	smallBatch = 64
)

func scanKeys[K comparable, S, A, B any](s stage.Stream[event.Keyed[K, A]], spec stage.Spec, o *options, m machine[K, S, A, B]) stage.Stream[event.Keyed[K, B]] {
	c := &keyScanner[K, S, A, B]{machine: m, keys: newKeyTable[K, S](o).LoadInto(m.initial), workers: o.workers}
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
		slot, fresh, err := c.keys.Touch(v.Key, at)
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

// byGroups looks the keys up in order, runs each key's events together on one of
// the workers, and emits the results in order again.
func (c *keyScanner[K, S, A, B]) byGroups(ctx context.Context, in event.Batch[event.Keyed[K, A]], out *stage.Output[event.Keyed[K, B]]) error {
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
	index, values := out.Reserve(rows)
	n := 0
	for i, place := range c.groups.Places {
		index[n], values[n] = in.Index[i], event.Keyed[K, B]{Key: in.Values[i].Key, Value: c.results[place]}
		n += bit(c.run != nil || c.emitted[place])
	}
	out.Commit(n)
	if refused != nil {
		return atIndex(out.Info().Kind, in.Index[rows], refused)
	}
	return nil
}

// group finds the slot of each event, up to one whose key is refused, and returns
// how many it found. A key that expires keeps its slot until its events have run.
func (c *keyScanner[K, S, A, B]) group(in event.Batch[event.Keyed[K, A]]) (int, error) {
	c.groups.Reset()
	c.expired = c.expired[:0]
	for i := range in.Values {
		key, at := in.Values[i].Key, in.Index[i]
		for slot := c.keys.Expired(at); slot != nil; slot = c.keys.Expired(at) {
			c.keys.Detach(slot)
			c.expired = append(c.expired, slot)
		}
		slot, fresh, err := c.keys.Touch(key, at)
		if err != nil {
			return i, err
		}
		if fresh && c.initial != nil {
			slot.State = c.initial(key)
		}
		c.groups.Add(slot.ID())
	}
	return in.Len(), nil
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

// shareOut sorts the rows that were added to groups, and has up to a number of
// workers do each group once. A few rows are done on the caller's goroutine.
func shareOut(groups *keyed.Groups, workers int, do func(keyed.Group) error) error {
	groups.Sort()
	work := func(int) error {
		for some := groups.Claim(workers); len(some) > 0; some = groups.Claim(workers) {
			for _, g := range some {
				if err := do(g); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if workers == 1 || len(groups.Rows) < smallBatch {
		return work(0)
	}
	return stage.Parallel(min(workers, groups.Len()), work)
}
