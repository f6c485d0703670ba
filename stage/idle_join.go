package stage

import (
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
)

// idleWatch keeps idle inputs from holding one join back. A watermark is a promise that the
// stages in between rely on, so the join cannot simply ignore such an input. Instead the supervisor
// raises the watermarks of the sources above it.
type idleWatch struct {
	inputs  []watchedInput
	sources []*emitter // above any of them
}

type watchedInput struct {
	*edge
	sources []*emitter
	lag     int64       // by how much the stages in between hold the watermark back
	atBeat  event.Index // its watermark at the last beat
}

// planIdleWatches finds the joins that an idle source could hold back.
func (p *Pipeline) planIdleWatches() {
	if len(p.clock.idlers) == 0 {
		return
	}
	above := make([][]*emitter, len(p.nodes))
	for _, n := range p.nodes {
		switch {
		case n.source != nil:
			above[n.id] = []*emitter{n.source}
		case len(n.inputs) == 1:
			above[n.id] = above[n.inputs[0].from.node.id]
		default:
			above[n.id] = n.watchInputs(above)
		}
	}
}

// watchInputs returns the sources above a join, and watches it if they wait for each other.
func (n *node) watchInputs(above [][]*emitter) []*emitter {
	w := new(idleWatch)
	for _, e := range n.inputs {
		w.inputs = append(w.inputs, watchedInput{edge: e, sources: above[e.from.node.id], atBeat: nothing})
		w.sources = append(w.sources, above[e.from.node.id]...)
	}
	slices.SortFunc(w.sources, func(a, b *emitter) int { return a.node.id - b.node.id })
	w.sources = slices.Compact(w.sources)
	timed := slices.ContainsFunc(w.sources, func(e *emitter) bool { return e.timed })
	if len(w.sources) > 1 && timed && !n.spec.Order.takesTurns() && n.role != idleJoin {
		c := &n.p.clock
		c.joins, c.pulls = append(c.joins, w), make(chan struct{}, 1)
		for _, e := range n.inputs {
			e.from.pulls = true
		}
		for _, e := range w.sources {
			e.out.pulls = true
		}
	}
	return w.sources
}

// pull asks the supervisor to bring the idle sources up to a port that has sent something.
func (p *port) pull(index []event.Index) {
	if len(index) > 0 {
		p.latest.Store(int64(index[len(index)-1]))
	}
	if c := &p.node.p.clock; c.idle.Load() > 0 {
		select {
		case c.pulls <- struct{}{}:
		default:
		}
	}
}

// isIdle reports whether an input has an idle source, and none that could send an event now.
func (in *watchedInput) isIdle() (idle bool) {
	for _, e := range in.sources {
		awaitsTurn := len(e.startsAfter) > 0 && !e.started.Load()
		if e.idle.Load() {
			idle = true
		} else if e.node.phase() < stopping && !awaitsTurn {
			return false
		}
	}
	return idle
}

// target returns the lowest watermark of the inputs that are not idle and have more to come or, if
// there are none, the highest of all. So an idle source promises no more than the join needs.
func (w *idleWatch) target() event.Index {
	lowest, highest, active := event.Index(math.MaxInt64), nothing, false
	for i := range w.inputs {
		in := &w.inputs[i]
		mark, idle := in.from.watermark(), in.isIdle()
		if !idle && in.from.node.phase() < stopping {
			lowest, active = min(lowest, mark), true
		}
		// What an idle input has sent counts, but not a watermark that lies ahead of its sources.
		for j := 0; idle && j < len(in.sources); j++ {
			mark = min(mark, in.sources[j].out.watermark())
		}
		highest = max(highest, mark)
	}
	if active {
		return lowest
	}
	return highest
}

// keepUp raises the idle inputs to the target.
//
// A watermark may lie in the future, as a ticker's does. An idle source follows only as far as the
// present, less its lateness, so that its next event is not late for being on time.
func (w *idleWatch) keepUp(present event.Index, beat bool) {
	target := w.target()
	for _, e := range w.sources {
		present = max(present, event.Index(e.out.latest.Load()))
	}
	for i := range w.inputs {
		in := &w.inputs[i]
		mark := in.from.watermark()
		stuck := beat && mark == in.atBeat && mark != nothing && in.to.waitsOn.Load() == in.edge
		if beat {
			in.atBeat = mark
		}
		if mark >= target || !in.isIdle() {
			continue
		}
		for _, e := range in.sources {
			if own := e.out.watermark(); stuck && e.idle.Load() && own >= target {
				in.lag = max(in.lag, int64(min(offset.Between(mark, own), math.MaxInt64)))
			}
			e.keepUp(min(offset.Clamp(target, in.lag), offset.Clamp(present, -int64(e.config.Lateness))))
		}
	}
}

// keepUp raises the watermark of a source, if it is idle.
func (e *emitter) keepUp(mark event.Index) {
	if e.idle.Load() && e.out.watermark() < mark {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.idle.Load() {
			e.moveOn(mark)
		}
	}
}
