package operators

import (
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/window"
)

// backlogged is the state of a key of ReviseByKey. It holds the key's events, as only reducing them again in
// their order gives the right bits.
type backlogged[In, Out any] struct {
	ownBars `checkpoint:"own"`
	values  []In `checkpoint:"values"`
	// settled, unless nil, has reduced the earliest events of the first bar, before which no more can come.
	settled window.Reducer[In, Out] `checkpoint:"settled"`
	recent  *recent[In, Out]        `checkpoint:"-,scratch"`
}

// revised is what the rule emits.
type revised[In, Out any] struct {
	bar       Revision[Out]
	tooLate   event.Event[In]
	isTooLate bool
}

// reviser is the rule of a ReviseByKey.
type reviser[In, Out any] struct {
	*revisePlan
	reducing[In, Out]
	held int
}

type reviseKey[In, Out any] = keyed.Key[backlogged[In, Out], revised[In, Out]]

func reviseRule[In, Out any](plan *revisePlan, f window.Func[In, Out]) keyed.Rule[backlogged[In, Out], revised[In, Out]] {
	type key = reviseKey[In, Out]
	r := &reviser[In, Out]{revisePlan: plan, reducing: newReducing(plan, f)}
	forget := func(k *key) {
		r.held -= k.State().size()
		k.Forget()
	}
	return keyed.Rule[backlogged[In, Out], revised[In, Out]]{
		Held:     &r.held,
		LoadOver: keyed.Alike(func() backlogged[In, Out] { return backlogged[In, Out]{settled: r.newReducer()} }),
		OnLoad:   func(k *key) { r.held += k.State().size() },
		OnEvent:  keyed.Absorbing(keyed.Each(r.onEvent), r.absorb),
		OnIdle: func(k *key) {
			r.flush(k, true)
			switch {
			case plan.expiry == nil:
			case plan.closeAfter == nil || plan.expiry.N <= plan.closeAfter.N:
				forget(k)
			default:
				k.SetTimer(offset.Clamp(k.Last(), plan.expiry.N))
			}
		},
		OnTimer: forget,
		OnEnd:   func(k *key) { r.flush(k, !plan.dropPartial) },
	}
}

// absorb takes an event that comes in order and lies in the key's last bar, and reports whether it is such a one.
func (r *reviser[In, Out]) absorb(s *backlogged[In, Out], _ event.Index, _ []event.Index, in []event.Event[In]) bool {
	c, at := &s.clock, in[0].Index
	if !s.isQuick || at < c.now || at > s.quickUntil || offset.Between(c.now, at) > uint64(r.keep.N) {
		return false
	}
	if len(s.times) == cap(s.times) || r.held >= r.maxHeld { // the long way may make room, or reports the limit
		return false
	}
	s.times = append(s.times, at)
	s.values = append(s.values, in[0].Value)
	c.now, c.highest = at, at
	r.held++
	if gap := r.buckets.gap; gap > 0 {
		s.quickUntil = at + event.Index(gap-1)
		s.bars[len(s.bars)-1].last = s.quickUntil
		s.isQuick = s.quickUntil < math.MaxInt64-event.Index(gap)
	}
	return true
}

func (r *reviser[In, Out]) onEvent(k *reviseKey[In, Out], e event.Event[In]) {
	s, at := k.State(), e.Index
	if k.IsNew() {
		s.clock, s.splitUntil = newOwnClock(), math.MinInt64
	}
	if r.closeAfter != nil && r.expiry != nil {
		k.CancelTimers()
	}
	if s.clock.isTooLate(at, r.keep.N) || r.overflows(at) {
		if !r.lateIsRead() {
			k.Blame(r.errTooLate(at, &s.clock))
			return
		}
		k.Reply(revised[In, Out]{tooLate: e, isTooLate: true})
		return
	}

	size, earliest := s.size(), min(at, s.clock.now)
	if len(s.times) == cap(s.times) || len(s.bars) == cap(s.bars) {
		r.trim(s)
	}
	added := r.add(k, e)
	horizon := s.clock.show(at, r.keep.N)
	for i := s.from(earliest); i < len(s.bars) && s.bars[i].last < horizon; i++ {
		r.emit(k, i)
	}
	s.isQuick = added && !s.clock.leapt && at == s.clock.highest && !r.overflows(s.quickUntil)
	r.held += s.size() - size
}

// add puts an event in its bars, and reports whether it has any.
func (r *reviser[In, Out]) add(k *reviseKey[In, Out], e event.Event[In]) bool {
	s, at := k.State(), e.Index
	switch {
	case r.grid == nil:
		r.coverSession(&s.ownBars, at, func(b *ownBar) {
			gone := Revision[Out]{N: -1}
			gone.Start, gone.End = r.bounds(b)
			gone.Value, _ = r.f.NaN()
			k.Emit(revised[In, Out]{bar: gone})
		})
	case r.panes == nil && !r.coverFixed(&s.ownBars, at), r.panes != nil && !r.coverSliding(&s.ownBars, at):
		return false
	}
	place := s.through(at)
	s.times, s.values = insert(s.times, place, at), insert(s.values, place, e.Value)
	r.noteInsertion(s, at, place)
	if r.merges && at <= s.splitUntil {
		r.resplit(&s.ownBars, at, func(i int, old event.Index) { s.bars[i].stale = r.differs(s, i, old) })
	}
	return true
}

// emit emits a bar, if it is stale.
func (r *reviser[In, Out]) emit(k *reviseKey[In, Out], i int) {
	s := k.State()
	b := &s.bars[i]
	if !b.stale {
		return
	}
	if r.panes != nil {
		r.splitThrough(&s.ownBars, i)
	}
	bar := Revision[Out]{N: b.emitted, Value: r.reduce(s, i)}
	bar.Start, bar.End = r.bounds(b)
	k.Emit(revised[In, Out]{bar: bar})
	b.emitted, b.stale = b.emitted+1, false
}

// flush emits what ResampleByKey would if the key's events ended here, with or without the open bar.
func (r *reviser[In, Out]) flush(k *reviseKey[In, Out], partial bool) {
	s := k.State()
	s.isQuick = false
	open := s.from(s.clock.highest)
	for i := s.from(s.clock.now); i < len(s.bars); i++ {
		if i < open || s.bars[i].emitted > 0 || partial && (i == open || r.flushAll) {
			r.emit(k, i)
		}
	}
}

// trim lets go of the events that no bar will need again.
func (r *reviser[In, Out]) trim(s *backlogged[In, Out]) {
	// So many final events are worth copying a reducer for, at each revision of their bar.
	const longBar = 1024
	final := 0
	if r.panes == nil && len(s.times) >= longBar {
		final = s.below(s.clock.cutoff(r.keep.N))
	}
	isLong := final >= max(longBar, len(s.times)/2)
	if bars, events := r.spent(&s.ownBars, isLong); bars > 0 {
		if r.panes != nil && bars < len(s.bars) {
			r.splitThrough(&s.ownBars, bars) // while the bar before it is known
		}
		s.bars, s.settled, final = slices.Delete(s.bars, 0, bars), nil, final-events
		s.drop(events)
	}
	if isLong && final >= longBar/2 && r.settle(s, final) {
		s.drop(final)
	}
}

// drop removes the first n events.
func (s *backlogged[In, Out]) drop(n int) {
	s.times, s.values = dropFirst(s.times, n), dropFirst(s.values, n)
	if s.recent != nil {
		s.recent.events -= n
	}
}

// dropFirst removes n elements, and gives back most of the room that a burst has left.
func dropFirst[T any](s []T, n int) []T {
	if left := len(s) - n; cap(s) > 1024 && left < cap(s)/8 {
		return append(make([]T, 0, 2*left), s[n:]...)
	}
	return slices.Delete(s, 0, n)
}
