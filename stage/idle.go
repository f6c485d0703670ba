package stage

import (
	"math"
	"slices"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
)

// A source is idle once it has been silent for its IdleTimeout. Its watermark then moves with
// the clock, and keeps up with the sources that it is joined with.

// patience measures the time a source spends waiting on its producer. Time
// inside Emit, where the pipeline holds the producer back, does not count.
type patience struct {
	timed  bool
	inside int           // calls of Emit or Place.Set under way
	deaf   bool          // it could not hear an event: it has yet to start, or is not caught up
	left   time.Duration // when it last began to wait
	silent time.Duration // the wait between the last Emit and then

	// A resumed source that does not say when it is caught up is taken to be starting until
	// its first event, or at most until this time.
	startsBy time.Duration
	pullers  bool // an idle source may have to keep up with this one
}

// longestStart is how long such a source may take.
const longestStart = time.Minute

// enter begins a call of Emit, which ends a silence.
func (e *emitter) enter() {
	e.stopWaiting()
	e.silent = 0
	if e.timed {
		e.setIdle(false)
	}
	if e.startsBy > 0 {
		e.startsBy, e.deaf = 0, false
	}
}

// stopWaiting stops counting time until leave. The silence goes on afterwards.
func (e *emitter) stopWaiting() {
	if !e.timed {
		return
	}
	e.count()
	e.inside++
}

// count adds the time since it last did, if that was silence.
func (e *emitter) count() {
	now := e.node.p.clock.elapsed()
	if e.inside == 0 && !e.deaf {
		e.waited += now - e.left
		e.silent += now - e.left
	}
	e.left = now
}

func (e *emitter) leave() {
	if e.timed {
		e.mu.Lock()
		e.count()
		e.inside--
		e.mu.Unlock()
	}
}

// beginListening is for a source whose function is about to be called.
func (e *emitter) beginListening() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if _, resumed := e.resumed(); e.timed && resumed {
		e.startsBy = e.node.p.clock.elapsed() + longestStart
	} else {
		e.setCaughtUp(true)
	}
}

// caughtUp is [Emitter.CaughtUp].
func (e *emitter) caughtUp(is bool) {
	if e.timed {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.setCaughtUp(is)
	}
}

// setCaughtUp is caughtUp for a caller that holds e.mu.
func (e *emitter) setCaughtUp(is bool) {
	e.count()
	e.deaf, e.startsBy = !is, 0
	if e.deaf {
		e.silent = 0
		e.setIdle(false)
	}
}

func (e *emitter) setIdle(is bool) {
	if e.idle.Load() == is {
		return
	}
	e.idle.Store(is)
	if is {
		e.node.p.clock.idle.Add(1)
	} else {
		e.node.p.clock.idle.Add(-1)
	}
}

// joinClock subscribes the source to the heartbeats that it needs.
func (e *emitter) joinClock(c *clock) {
	timeout := e.config.IdleTimeout
	e.timed, e.deaf = timeout > 0, true
	if e.config.OnArrival {
		e.mu = &c.mu
		c.stampers = append(c.stampers, e.moveOn)
		if len(c.stampers) == fewStampers+1 {
			c.stale = make(chan struct{}, 1)
		}
	}
	if timeout > 0 {
		c.poll = min(c.poll, max(timeout, time.Millisecond))
		c.idlers = append(c.idlers, e.beat)
	}
}

// beat moves the watermark of an idle source on with the clock.
func (e *emitter) beat() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.startsBy > 0 && e.node.p.clock.elapsed() >= e.startsBy {
		e.setCaughtUp(true)
	}
	e.count()
	e.setIdle(e.silent >= e.config.IdleTimeout && !e.closed)
	if e.idle.Load() && e.seen && e.inside == 0 {
		e.moveOn(offset.Clamp(e.high, int64(e.waited)-int64(e.config.Lateness)))
	}
}

// moveOn raises the watermark with no event. The caller holds e.mu.
func (e *emitter) moveOn(mark event.Index) {
	switch {
	case !e.settled || e.closed:
	case e.partitions != nil && !e.config.OnArrival:
		e.partitions.moveOn(mark)
	default:
		e.raise(mark)
		e.publish()
	}
}

// company is the sources above one join.
type company []*emitter

// planCompanies finds the joins that an idle source could hold back.
func (p *Pipeline) planCompanies() {
	if len(p.clock.idlers) == 0 {
		return
	}
	above := make([]company, len(p.nodes))
	for _, n := range p.nodes {
		switch {
		case n.source != nil:
			above[n.id] = company{n.source}
		case len(n.inputs) == 1:
			above[n.id] = above[n.inputs[0].from.node.id]
		default:
			above[n.id] = n.joinCompanies(above)
		}
	}
}

// joinCompanies returns the sources above a join, and notes them if they wait for each other.
func (n *node) joinCompanies(above []company) (all company) {
	for _, e := range n.inputs {
		all = append(all, above[e.from.node.id]...)
	}
	slices.SortFunc(all, func(a, b *emitter) int { return a.node.id - b.node.id })
	all = slices.Compact(all)
	timed := slices.ContainsFunc(all, func(e *emitter) bool { return e.timed })
	if len(all) > 1 && timed && !n.spec.Order.takesTurns() && n.role != idleJoin {
		c := &n.p.clock
		c.companies, c.pulls = append(c.companies, all), make(chan struct{}, 1)
		for _, e := range all {
			e.pullers = true
		}
	}
	return all
}

// pull asks the supervisor to bring the idle sources up to this one, whose watermark has moved.
// The caller holds e.mu.
func (e *emitter) pull() {
	if !e.pullers {
		return
	}
	e.highest.Store(int64(e.high))
	if c := &e.node.p.clock; c.idle.Load() > 0 && !e.idle.Load() {
		select {
		case c.pulls <- struct{}{}:
		default:
		}
	}
}

// keepUp raises the idle sources to the lowest watermark of those that are not idle or, if there
// are none, to the highest of all. So they promise no more than the join needs to go on.
//
// A watermark may lie in the future, as a ticker's does. An idle source follows only as far as the
// present, less its lateness, so that its next event is not late for being on time.
func (all company) keepUp(present event.Index) {
	lowest, highest, active := event.Index(math.MaxInt64), nothing, false
	for _, e := range all {
		mark := e.out.watermark()
		highest, present = max(highest, mark), max(present, event.Index(e.highest.Load()))
		// One that an earlier join has stopped holds this one back no more than one that has ended.
		if !e.idle.Load() && e.node.phase() < stopping {
			lowest, active = min(lowest, mark), true
		}
	}
	if !active {
		lowest = highest
	}
	for _, e := range all {
		if mark := min(lowest, offset.Clamp(present, -int64(e.config.Lateness))); e.idle.Load() && e.out.watermark() < mark {
			e.mu.Lock()
			if e.idle.Load() {
				e.moveOn(mark)
			}
			e.mu.Unlock()
		}
	}
}
