package stage

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/braid/braid/internal/checkpoints/image"
)

// A checkpoint is a cut that travels with the data, as in Chandy and Lamport's snapshots.
// It begins at the sources. A stage that it passes puts a marker on each of its edges, and
// a stage that reads a marker is passed before it reads again. So all that was sent before
// the cut has been used, and no event needs saving, with two exceptions:
//
//   - A join is passed at its first marker. What its other inputs bring up to theirs is saved.
//   - A stage that cannot get to its marker soon is passed early, with its queue.
//
// A cut rolls or holds. One that rolls has each stage save itself and run on. One that holds
// parks each stage, and the keeper saves them all once they stand still. That is for a
// suspend, and for state that several stages share.

// cut is a checkpoint on its way through the stages.
type cut struct {
	number int64
	began  time.Duration // on the pipeline's clock
	holds  bool
	last   bool         // it is a suspend's
	image  *image.Image // nil if it holds

	awaited countdown     // the stages that it has yet to pass
	urgent  atomic.Bool   // they may be passed early
	hurries chan struct{} // asks the keeper to make it so
	overdue chan struct{} // closed when it is to wait for calls no longer
	over    chan struct{} // closed when the parked stages may go on

	mu        sync.Mutex // guards the fields below
	passed    []bool
	postponed map[*node][]func(*node) // nil once it is given up
	prepared  *node                   // a sink that has prepared for it
	pause     time.Duration           // the longest that a stage took to save itself
}

// saving is what a stage has for the sake of checkpoints.
type saving struct {
	restMu  sync.Mutex
	resting bool // any goroutine that holds its restLock may save it

	// These are numbers of cuts.
	reached atomic.Int64 // the last whose marker it has read
	arrived atomic.Int64 // the last that has begun to pass it
	tooSlow atomic.Int64 // the last that is not to wait for its queue

	fit    atomic.Bool // it waits for room between two steps, and not within one
	parked atomic.Bool
	pauses int // since it last read, while a cut waited for it

	restored bool   // its state was loaded
	buffer   []byte // its saved state, kept so that the next pause need not allocate
}

// longStep is the number of pauses after which a cut takes a step for endless.
const longStep = 1 << 14

// hurry lets the stages be passed early.
func (c *cut) hurry() {
	select {
	case c.hurries <- struct{}{}:
	default:
	}
}

// pendingCut returns the cut that has yet to pass the stage, or nil.
func (n *node) pendingCut() *cut {
	if c := n.p.cut.Load(); c != nil && !n.hasArrived(c) {
		return c
	}
	return nil
}

func (n *node) hasArrived(c *cut) bool { return n.arrived.Load() >= c.number }

// hasReached reports whether the stage is through with all that came before a marker.
func (n *node) hasReached(c *cut) bool {
	return n.reached.Load() >= c.number && (n.crew == nil || n.crew.calling.Load() == nil)
}

// isDue reports whether a stage that could go on is to be passed now. While a writer has
// yet to mark its edge, that would only add to the events that are saved.
func (n *node) isDue(c *cut) bool {
	if n.hasReached(c) || n.tooSlow.Load() == c.number {
		return true
	}
	if !c.urgent.Load() {
		return false
	}
	for _, e := range n.inputs {
		if !e.from.node.hasArrived(c) {
			return false
		}
	}
	return true
}

// pause lets a cut pass the stage, if it is due. The stage is fit to be saved.
func (n *node) pause() {
	if c := n.pendingCut(); c != nil && n.isDue(c) {
		n.arrive(c)
	}
}

// pauseAtOnce is pause for a stage that waits for the clock or a receiver, or has no event to use.
func (n *node) pauseAtOnce() {
	if c := n.pendingCut(); c != nil {
		n.arrive(c)
	}
}

// countPause keeps a cut from waiting for a step that may never end.
func (n *node) countPause(c *cut) {
	n.pauses++
	if n.pauses%longStep == 0 {
		c.hurry()
	}
}

// arrive lets a cut pass the stage, on the stage's own goroutine.
func (n *node) arrive(c *cut) {
	began := n.touch()
	defer n.endWait(began)
	if n.crew != nil {
		defer n.crew.setFrozen(false)
		if !n.crew.freeze(c) {
			return
		}
	}
	n.parked.Store(c.holds)
	defer n.parked.Store(false)
	n.pass(c)
	if c.holds {
		<-c.over
	}
}

// pass takes a cut past a stage that is fit to be saved.
func (n *node) pass(c *cut) {
	if c.last && !c.urgent.Load() {
		for _, e := range n.inputs {
			e.takeOverQueues()
		}
	}
	n.arrived.Store(c.number)
	if !c.holds {
		n.capture(c)
	}
	n.eachOutEdge(func(e *edge) {
		e.putMarker(c)
		e.to.rouse()
	})
	for _, e := range n.inputs {
		e.wakeWriter()
	}
	for _, stop := range c.notePassed(n) {
		stop(n)
	}
	c.awaited.done()
}

// notePassed returns the stops that were postponed until now.
func (c *cut) notePassed(n *node) []func(*node) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.passed[n.id] = true
	stops := c.postponed[n]
	delete(c.postponed, n)
	return stops
}

// postpone keeps a stop from a stage until a rolling cut has passed it, and reports whether
// it has to. A stage that is saved as running may finish a moment later. If that stopped its
// writer before the writer was saved, a resumed run would miss the writer's events.
func (c *cut) postpone(n *node, stop func(*node)) bool {
	if c.holds {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.passed[n.id] || c.postponed == nil {
		return false
	}
	c.postponed[n] = append(c.postponed[n], stop)
	return true
}

// restLock returns the lock that guards n.resting.
func (n *node) restLock() *sync.Mutex {
	if n.source != nil {
		return n.source.mu
	}
	return &n.restMu
}

// rest says that the stage stays fit to be saved until it stirs, so that a cut need not
// wait for its goroutine. The caller holds its restLock.
func (n *node) rest() {
	n.resting = true
	if c := n.pendingCut(); c != nil {
		n.pass(c)
	}
}

// stir ends a rest, once no cut holds the stage. The caller holds its restLock.
func (n *node) stir() {
	for c := n.p.cut.Load(); c != nil && c.holds && n.resting; c = n.p.cut.Load() {
		if !n.hasArrived(c) {
			n.pass(c)
		}
		n.parked.Store(true)
		n.restLock().Unlock()
		<-c.over
		n.restLock().Lock()
		n.parked.Store(false)
	}
	n.resting = false
}

// locked calls rest or stir with its lock.
func (n *node) locked(f func(*node)) {
	n.restLock().Lock()
	defer n.restLock().Unlock()
	f(n)
}
