package operators

import (
	"bytes"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/window"
)

// reducing computes the bars of a ReviseByKey from their keys' events.
type reducing[In, Out any] struct {
	plan    *revisePlan
	f       window.Func[In, Out]
	scratch window.Reducer[In, Out]
	trails  *keyed.Trails[In, Out]
	merges  bool // the bars slide, and are merged from panes

	copier     *codec.States // copies a reducer, by saving and loading it; nil until it is needed
	cannotCopy bool
}

// recent is the bar of a key that was last reduced. Events that follow it, as a backlog's or the next
// sliding bar's do, then need not start from the beginning.
type recent[In, Out any] struct {
	valid       bool
	first, last event.Index
	events      int // the place of the first that it has not had
	reducer     window.Reducer[In, Out]
	trail       keyed.Trail[In, Out]
}

func newReducing[In, Out any](plan *revisePlan, f window.Func[In, Out]) reducing[In, Out] {
	r := reducing[In, Out]{plan: plan, f: f}
	r.scratch = r.newReducer()
	if plan.panes != nil {
		r.trails = keyed.NewTrails(f)
		r.merges = r.trails.Merges()
	}
	return r
}

func (r *reducing[In, Out]) newReducer() window.Reducer[In, Out] {
	reducer, _ := r.f.NewReducer() // the wiring reports the error
	return reducer
}

// noteInsertion is told of an event that was put at a place among a key's.
func (r *reducing[In, Out]) noteInsertion(s *backlogged[In, Out], at event.Index, place int) {
	if c := s.recent; c != nil && (place < c.events || r.merges && at <= c.last) {
		c.valid = false
	}
}

// reduce returns the value of a bar.
func (r *reducing[In, Out]) reduce(s *backlogged[In, Out], i int) Out {
	// A bar with fewer events is quicker to reduce again than to keep a reducer for.
	const few = 64
	b := &s.bars[i]
	if r.merges {
		return r.merge(s, b, b.split)
	}
	from, to, c, reducer := s.below(b.first), s.through(b.last), s.recent, r.scratch
	switch {
	case c != nil && c.valid && c.first == b.first && c.events >= from:
		from, reducer = c.events, c.reducer
	case i == 0 && s.settled != nil:
		reducer = r.copyOf(s.settled)
	case b.emitted > 0 && to-from > few:
		reducer = r.newReducer()
	default:
		reducer.Reset()
	}
	if from < to {
		reducer.Add(s.times[from:to], s.values[from:to])
	}
	if reducer != r.scratch {
		if c == nil {
			c = new(recent[In, Out])
		}
		s.recent, c.valid, c.first, c.events, c.reducer = c, true, b.first, to, reducer
	}
	return reducer.Result()
}

// merge returns the value of a sliding bar, if its panes are split at a time.
func (r *reducing[In, Out]) merge(s *backlogged[In, Out], b *ownBar, split event.Index) Out {
	if s.recent == nil {
		s.recent = new(recent[In, Out])
	}
	c, to := s.recent, s.through(b.last)
	if c.valid && c.events >= 0 && c.last < b.last && offset.Between(c.last, b.last) == uint64(r.plan.step) {
		r.trails.Evict(&c.trail, b.first)
		split = noSplit // the trail has made its own
	} else {
		r.trails.Evict(&c.trail, math.MaxInt64)
		c.trail, c.events = keyed.Trail[In, Out]{}, s.below(b.first)
	}
	for c.events < to {
		from, pane := c.events, r.plan.paneOf(s.times[c.events])
		c.events += offset.Through(s.times[from:to], pane)
		r.trails.Add(&c.trail, pane, s.times[from:c.events], s.values[from:c.events])
		if split != noSplit && pane > split {
			r.trails.Fold(&c.trail)
			split = noSplit
		}
	}
	c.valid, c.last = true, b.last
	return r.trails.Result(&c.trail)
}

// differs reports whether a sliding bar has other bits than it had with an old split.
func (r *reducing[In, Out]) differs(s *backlogged[In, Out], i int, old event.Index) bool {
	var texts [2][]byte
	for j, split := range []event.Index{old, s.bars[i].split} {
		if s.recent != nil {
			s.recent.valid = false
		}
		var err error
		if texts[j], err = codec.Marshal(new(r.merge(s, &s.bars[i], split))); err != nil {
			return true
		}
	}
	return !bytes.Equal(texts[0], texts[1])
}

// settle reduces the first n events of a key for good, and reports whether it could. That needs a
// function whose state a checkpoint could hold.
func (r *reducing[In, Out]) settle(s *backlogged[In, Out], n int) bool {
	if r.cannotCopy {
		return false
	}
	settled := r.newReducer()
	if s.settled != nil {
		settled = r.copyOf(s.settled)
	}
	settled.Add(s.times[:n], s.values[:n])
	if _, err := r.tryCopy(settled); err != nil {
		r.cannotCopy = true
		return false
	}
	s.settled = settled
	return true
}

// copyOf copies a reducer that settle has made, or a checkpoint has held.
func (r *reducing[In, Out]) copyOf(reducer window.Reducer[In, Out]) window.Reducer[In, Out] {
	copied, err := r.tryCopy(reducer)
	if err != nil {
		panic("a window function's state could be saved once, and not again: " + err.Error())
	}
	return copied
}

func (r *reducing[In, Out]) tryCopy(reducer window.Reducer[In, Out]) (copied window.Reducer[In, Out], err error) {
	if r.copier == nil {
		r.copier = codec.OwnStates(codec.MakerOf(r.newReducer))
		if err := r.copier.Check(); err != nil {
			return nil, err
		}
	}
	saved, err := r.copier.Marshal(&reducer)
	if err == nil {
		err = r.copier.Unmarshal(saved, &copied)
	}
	return copied, err
}
