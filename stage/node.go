package stage

import (
	"context"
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

	wired       bool         // its wiring is finished
	readEarly   bool         // an output was read before that
	live        bool         // it is a source whose data does not exist yet
	provisional bool         // an input has yet to learn its kind or columns
	sheds       bool         // it is, or reads from, a source that drops load
	wanted      bool         // it leads to a sink
	readers     atomic.Int64 // those that sustain it and have not finished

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
	defer func() {
		if err = n.p.halted(); err == nil {
			how := ended
			if n.cut || n.stopped.Load() {
				how = cutShort
			}
			n.eachOutlink(func(l *link) { l.end(how) })
		}
		n.stop()
		n.finished.Store(true)
		n.touch()
		n.guard(func() error { n.close(err); return nil })
	}()
	if n.p.halted() == nil {
		n.guard(func() error { return n.run(n.ctx) })
	}
	return nil
}

// retire records that the stage needs nothing more of the others. With the last
// sink go the live sources that lead to none, or the run would never end.
func (n *node) retire() {
	if n.retired.Swap(true) {
		return
	}
	n.p.busy.done()
	if len(n.outputs) > 0 || n.p.sinks.Add(-1) > 0 {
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
	if n.stopped.Swap(true) {
		return
	}
	n.cancel()
	n.unblock()
	for _, l := range n.inputs {
		l.leave()
		if l.sustains() && l.from.node.readers.Add(-1) == 0 {
			l.from.node.stop()
		}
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
