package stage

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/braid/braid/event"
)

// A checkpoint may hold sources that had ended and now have more: a live feed has new
// events in each run, a drain left rows unread, a file has grown. Such a source and the
// stages below it are opened again, if the end left no trace in them. Otherwise the
// run fails, since it could only ignore the events or give other results than an
// unbroken run.
//
// Whether a source with a position has more is found by a probe. It runs from that
// position while the other stages wait, until it returns or offers an event.

// reopening is what a resumed run does about the sources that had ended.
type reopening struct {
	sources []*node // those that have more
	probes  []*node
	done    bool // the whole job was over

	refusal error // why a run that only finishes a drain cannot go on

	findings chan *node    // a probed source, once it has an event or has returned
	decided  chan struct{} // closed when the stages may start; nil if there is no probe
}

// probe is the state of a source that is probed.
type probe struct {
	reported sync.Once
	hasMore  bool
}

// planReopening decides about the sources that had ended, as far as it can without a probe.
func (k *keeper) planReopening(drained bool) error {
	r := &k.reopening
	r.done = !slices.ContainsFunc(k.p.nodes, func(n *node) bool { return !n.over() })
	var positioned []*node // live sources, for which a probe may have to wait
	for _, n := range k.p.nodes {
		if drained && n.over() && n.ending == cutShort && (n.closure == flushed || n.closure == unknownClosure) {
			return fmt.Errorf("a drain cut the job short, and %w: %s. %s", n.errFlushed(), startAfresh, suspendInstead)
		}
		if n.source == nil || !n.over() {
			continue
		}
		feed := n.live() && !n.source.placed
		stoppedShort := n.closure == interrupted || n.closure != early && n.closure != intact && drained && (n.live() || n.ending == cutShort)
		switch {
		case !r.done && n.closure == unknownClosure:
		case n.closure != early && feed, stoppedShort:
			r.sources = append(r.sources, n)
		case n.live() && n.closure != early:
			positioned = append(positioned, n)
		case r.done && !n.live():
			r.probes = append(r.probes, n)
		case !n.live() && n.closure != early && !drained:
			if edges, _ := r.edgesBelow(n); len(edges) > 0 {
				r.probes = append(r.probes, n)
			}
		}
	}
	if r.done && len(r.sources) == 0 {
		r.probes = append(r.probes, positioned...)
	} else {
		for _, n := range positioned {
			// One that cannot go on stays at the end that it had found, while the job has other work.
			if _, err := r.edgesBelow(n); err == nil {
				r.sources = append(r.sources, n)
			} else if r.done {
				r.probes = append(r.probes, n)
			}
		}
	}
	if len(r.probes) == 0 {
		return k.reopen()
	}
	r.findings, r.decided = make(chan *node, len(r.probes)), make(chan struct{})
	for _, n := range r.probes {
		n.source.probe = new(probe)
	}
	return nil
}

// finishDrain resumes a run that died in a drain. If it cannot go on, it finishes the drain,
// so that nothing in flight is lost, and then fails.
func (k *keeper) finishDrain() {
	released := slices.ContainsFunc(k.p.nodes, func(n *node) bool { return n.over() && n.closure == unknownClosure })
	if !released {
		k.reopening.refusal = k.planReopening(true)
	}
	if released || k.reopening.refusal != nil {
		k.p.Drain()
	}
}

// probePatience is how long a live source has to say that it has ended. One that is
// still waiting then is waiting for more.
const probePatience = 5 * time.Second

// probed reports whether the stage is a source that is asked whether it has more.
func (n *node) probed() bool { return n.source != nil && n.source.probe != nil }

// found tells the keeper what the source's probe has found, unless it has been told.
func (e *emitter) found(hasMore bool) {
	e.probe.reported.Do(func() {
		e.probe.hasMore = hasMore
		e.node.p.keeper.reopening.findings <- e.node
	})
}

// report is found for the source's own goroutines, which then wait for the decision. It
// does nothing if the source is not probed.
func (e *emitter) report(hasMore bool) {
	if e.probe != nil {
		e.found(hasMore)
		e.node.p.awaitProbes()
	}
}

// awaitProbes waits until the keeper has decided which stages run.
func (p *Pipeline) awaitProbes() {
	if p.keeper != nil && p.keeper.reopening.decided != nil {
		<-p.keeper.reopening.decided
	}
}

// finishProbes waits for the probes, and then lets the stages start. A run that is asked
// to stop meanwhile leaves the checkpoint as it is.
func (k *keeper) finishProbes() {
	p, r := k.p, &k.reopening
	if r.decided == nil {
		return
	}
	defer close(r.decided)
	silence := time.NewTimer(probePatience)
	defer silence.Stop()
	for left := len(r.probes); left > 0; { // a drain ends each of them
		select {
		case <-silence.C:
			for _, n := range r.probes {
				if n.live() {
					n.source.found(true)
				}
			}
		case n := <-r.findings:
			left--
			if n.source.probe.hasMore && n.closure != early {
				r.sources = append(r.sources, n)
			}
		case asked := <-k.requests: // no event has moved, so the checkpoint on disk is up to date
			asked.reply <- nil
		case <-k.suspend:
			left = 0
		case <-p.ctx.Done():
			left = 0
		}
	}
	if p.halted() != nil {
		return
	}
	if p.suspending.Load() || p.draining.Load() && r.done {
		p.cancel(errSuspended)
		return
	}
	if err := k.reopen(); err != nil {
		p.cancel(err)
		p.failed.Store(true)
	}
	for _, n := range r.probes {
		if n.over() {
			n.stop()
		}
	}
}

const (
	startAfresh    = "remove the folder to start afresh"
	suspendInstead = "To stop a job that is to go on, use Suspend or stage.SuspendOnCancel"
)

// reopen opens the sources that have more, and the stages below them.
func (k *keeper) reopen() error {
	r := &k.reopening
	slices.SortFunc(r.sources, func(a, b *node) int { return a.id - b.id })
	var edges []*edge
	for _, n := range r.sources {
		below, err := r.edgesBelow(n)
		if err != nil {
			return n.wrap(fmt.Errorf("%s, but %w: %s. %s", n.whatIsNew(), err, startAfresh, n.howToGoOn()))
		}
		edges = append(edges, below...)
	}
	for _, e := range edges {
		// A stage that ends with its first input would end again before it had read this one.
		first := e.to.inputs[0]
		if r.done && e.to.spec.Order == WithFirst && !slices.Contains(edges, first) && e.cursor.mark < first.cursor.mark {
			return fmt.Errorf("%s may have more, but %w: %s", e.from.node.label(), e.to.errFlushed(), startAfresh)
		}
	}
	for _, e := range edges {
		e.from.node.reopen()
		e.to.reopen()
		e.cursor.reopen()
	}
	for _, n := range r.sources {
		if n.isUnread() {
			n.reopen()
		}
	}
	if slices.ContainsFunc(k.p.nodes, func(n *node) bool { return !n.over() }) {
		k.complete = false
		return nil
	}
	for _, n := range k.p.nodes {
		if n.live() && n.role == feedsSink && !n.probed() {
			return n.wrap(errors.New("it is live, but the stages that read it have finished for good, so this run would do nothing: " + startAfresh))
		}
	}
	return nil
}

func (n *node) reopen() {
	if n.move(spent, ready) {
		n.ending, n.closure = flowing, unknownClosure
	}
}

func (n *node) whatIsNew() string {
	switch {
	case n.probed() && !n.live():
		return "it has more than when the job finished"
	case n.closure == interrupted || n.ending == cutShort:
		return "a drain stopped it in an earlier run, and it has more"
	}
	return "it ended in an earlier run, and may have more"
}

func (n *node) howToGoOn() string {
	switch {
	case n.probed() && !n.live():
		return "To go on as an input grows, follow it, and stop with Suspend"
	case n.closure == interrupted || n.ending == cutShort:
		return suspendInstead
	}
	return "A feed that drops should fail the run, not end, and data that is the same in each run wants source.Slice or source.Seq"
}

// isUnread reports whether the stage has no reader, as a sink has none.
func (n *node) isUnread() bool {
	return !slices.ContainsFunc(n.outputs, func(o *port) bool { return len(o.edges) > 0 })
}

// edgesBelow returns the edges that must be opened again for more events of a source to
// get as far as they are wanted, or why that would give wrong results.
func (r *reopening) edgesBelow(source *node) (edges []*edge, err error) {
	wanted := map[*node]bool{}
	var visit func(n *node) bool
	visit = func(n *node) bool {
		if known, seen := wanted[n]; seen {
			return known
		}
		wanted[n] = n.isUnread()
		n.eachOutEdge(func(e *edge) {
			reader := e.to
			// The end of a history is the signal for what follows it, and no loss.
			hadItsTurn := !r.done && source.closure == intact && reader.spec.Order.takesTurns() && e.input < len(reader.inputs)-1
			unwanted := reader.over() && reader.closure != flushed && (reader.closure == early || !visit(reader))
			if hadItsTurn || reader.role == idleJoin || unwanted {
				return
			}
			wanted[n], edges = true, append(edges, e)
			if err == nil {
				err = e.checkReopening()
			}
		})
		return wanted[n]
	}
	if visit(source) && err == nil && source.closure != intact && source.closure != interrupted {
		err = source.errFlushed()
	}
	return edges, err
}

// checkReopening reports why the reader of an edge could not take more from it.
func (e *edge) checkReopening() error {
	reader, c := e.to, e.cursor
	silent := reader.spec.EndIsSilence && e.from.info().Kind != event.Positional
	switch {
	case reader.over() && reader.closure == intact && (silent || !reader.spec.EndIsSilence):
	case reader.over():
		return reader.errFlushed()
	case c.ending == flowing || !c.stage.stepwise: // it has not seen the end, or does not mind
	case !silent || c.ending == cutShort || c.stage.allEnded():
		return reader.errFlushed()
	}
	return nil
}

func (n *node) errFlushed() error {
	if n.closure == unknownClosure && n.over() {
		return fmt.Errorf("the checkpoint is of an earlier release, which did not record what %s did at the end", n.label())
	}
	return fmt.Errorf("%s has acted on the end of its input, so to go on would give other results than an unbroken run", n.label())
}

// reopen lets events come again on an input that had ended.
func (c *cursor) reopen() {
	e := c.edge
	if c.ending != flowing && c.stage.spec.EndIsSilence {
		c.stage.reopenedAfter()
		c.atFloor = c.atFloor || c.mark < c.stage.floor
		c.mark, c.reopened = max(c.mark, c.stage.floor), true
	}
	c.ending = flowing
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ending = flowing
	if e.closed && !e.left {
		closed := e.next
		e.next, e.closed = make(chan parcel, 1), false
		for p := range closed {
			e.next <- p
		}
	}
}

// reopenedAfter sets the floor of a join: the lowest index that an input can go on from,
// since the join went on without it. It is set once, before any input is moved there.
func (s *Stage) reopenedAfter() {
	if slices.ContainsFunc(s.ins, func(c *cursor) bool { return c.reopened }) {
		return
	}
	s.floor = nothing
	for _, c := range s.ins {
		if c.mark != nothing {
			s.floor = max(s.floor, min(c.promised(), math.MaxInt64-1)+1)
		}
	}
}
