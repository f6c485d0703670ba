package stage

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
)

// node is the part of a stage that does not depend on its shape or types.
type node struct {
	p       *Pipeline // nil until the stage is wired
	spec    Spec
	id      int
	twin    int                    // 1 for the first stage with this Spec.Name, 2 for the next
	name    atomic.Pointer[string] // the user's
	inputs  []*link
	outputs []*port
	prepare func() // runs before any stage starts
	run     func(context.Context) error
	own     Memory   // what the runtime remembers for it, beside Spec.State
	emitter producer // nil unless it is a source

	wired       bool         // its wiring is finished
	readEarly   bool         // an output was read before that
	live        bool         // it is a source whose data does not exist yet
	provisional bool         // an input has yet to learn its kind or columns
	sheds       bool         // it is, or reads from, a source that drops load
	wanted      bool         // it leads to a sink
	aside       bool         // it is a join that leads to none, below a stage that does
	skipped     bool         // it is aside and has no effect, so it need not run
	readers     atomic.Int64 // those that sustain it and have not finished

	turns       []chan struct{} // closed when an input's turn comes, under OneByOne
	startsAfter []chan struct{} // the turns that a source waits for
	wake        chan struct{}   // ends a wait for input; nil if nothing would
	callTime    *atomicFloat    // a crew's time for each event
	waited      atomic.Int64    // the time spent waiting for other stages

	saving

	ctx       context.Context
	cancel    context.CancelFunc
	onDrain   context.CancelCauseFunc // a source's
	cut       bool                    // a drain ended it before its data did
	stopped   atomic.Bool
	unblocked atomic.Bool // it waits for room no more
	retired   atomic.Bool
	closeOnce sync.Once

	gauges
}

// label is the stage with the user's name for it, or else a number that tells it
// from its twins.
func (n *node) label() string {
	if name := n.name.Load(); name != nil {
		return n.spec.Name + " " + strconv.Quote(*name)
	}
	if n.twin > 1 {
		return n.spec.Name + " #" + strconv.Itoa(n.twin)
	}
	return n.spec.Name
}

// main is the stage's goroutine.
func (n *node) main() (err error) {
	defer n.p.alive.done()
	defer n.retire()
	defer func() { err = n.finish() }() // even after runtime.Goexit
	defer n.report(false)
	n.awaitProbes()
	if len(n.inputs) > 0 {
		n.enterGate()
	}
	if n.probe == nil && (n.skipped || n.over || !n.awaitTurn()) || n.p.halted() != nil {
		return nil
	}
	n.guard(func() error { return n.run(n.ctx) })
	return nil
}

// awaitTurn reports whether the stage is to run, once its readers want it to.
func (n *node) awaitTurn() bool {
	for _, turn := range n.startsAfter {
		select {
		case <-turn:
		case <-n.ctx.Done():
			return false
		}
	}
	return true
}

// finish ends the stage's outputs and leaves its inputs. It returns the error that
// has halted the run, if one has.
func (n *node) finish() error {
	n.enterGate()
	err := n.p.halted()
	if err == nil {
		n.ending = ended
		if n.cut || n.stopped.Load() && !n.over || n.skipped {
			n.ending = cutShort
		}
		if !n.over && n.closure == unknownClosure {
			n.closure = early
		}
		n.eachOutlink(func(l *link) { l.end(n.ending) })
	}
	if n.skipped {
		n.stopAlone() // what it would have read runs on, as a stream that nobody reads does
	}
	n.stop()
	n.finished.Store(true)
	n.touch()
	defer n.leaveGate() // only now may a checkpoint count it as done: Close may flush
	if !n.commits() {
		n.guard(func() error { n.close(err); return nil })
	}
	return err
}

// retire records that the stage needs nothing more of the others. With the last
// sink go the live sources that lead to none, or the run would never end.
func (n *node) retire() {
	already := n.retired.Swap(true)
	if already {
		return
	}
	n.p.busy.done()
	if len(n.outputs) > 0 {
		return
	}
	remaining := n.p.sinks.Add(-1)
	if remaining > 0 {
		return
	}
	for _, other := range n.p.nodes {
		if other.live {
			other.stop()
		}
	}
}

// stop wakes the stage from any wait and leaves its inputs, which stops in turn
// every stage that has then lost its last reader.
func (n *node) stop() {
	if !n.stopAlone() {
		return
	}
	for _, l := range n.inputs {
		if !l.sustains() {
			continue
		}
		writer := l.from.node
		remaining := writer.readers.Add(-1)
		if remaining == 0 {
			writer.stop()
		}
	}
}

// stopAlone is stop for this stage only. It reports whether it was running.
func (n *node) stopAlone() bool {
	already := n.stopped.Swap(true)
	if already {
		return false
	}
	n.cancel()
	n.unblock()
	for _, l := range n.inputs {
		l.leave()
	}
	return true
}

// rouse ends the stage's wait for input, or its next one.
func (n *node) rouse() {
	select {
	case n.wake <- struct{}{}:
	default:
	}
}

// unblock ends the stage's waits for room, now and from now on.
func (n *node) unblock() {
	n.unblocked.Store(true)
	n.eachOutlink((*link).wakeWriter)
}

// interrupt ends the context of a source's function.
func (n *node) interrupt(cause error) {
	if n.onDrain != nil {
		n.onDrain(cause)
	}
}

func (n *node) close(err error) {
	if errors.Is(err, errSuspended) {
		err = nil
	}
	if n.spec.Close != nil {
		n.closeOnce.Do(func() { n.spec.Close(err) })
	}
}

func (n *node) eachOutlink(f func(*link)) {
	for _, out := range n.outputs {
		for _, l := range out.links {
			f(l)
		}
	}
}

// awaitRoom blocks until no edge out of the stage is full, on one edge at a time.
func (n *node) awaitRoom() { n.eachOutlink((*link).awaitRoom) }

// check returns ErrStopped once the stage is to stop.
func (n *node) check() error {
	if n.ctx.Err() != nil {
		return ErrStopped
	}
	return nil
}
