package stage

import (
	"context"
	"sync"
	"sync/atomic"
)

// gate stops the world for a checkpoint. A goroutine is inside it for as long as
// its stage is unfit to be saved: during a step, say, or a worker's call. While
// the gate is closed nobody enters, so in the end nobody is inside.
type gate struct {
	closed atomic.Bool

	mu         sync.Mutex
	changed    sync.Cond
	inside     int
	waiting    int // to enter
	openings   int
	producing  int // functions of sources that have no position
	suspending atomic.Bool
}

func (g *gate) enter() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.enterLocked()
}

func (g *gate) enterLocked() {
	if !g.closed.Load() {
		g.inside++
		return
	}
	g.waiting++
	for openings := g.openings; openings == g.openings; {
		g.changed.Wait()
	}
}

func (g *gate) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.inside--
	if g.inside == 0 && g.closed.Load() {
		g.changed.Broadcast()
	}
}

// open lets the waiting goroutines in at once, so that a gate that closes again
// cannot keep them out for good.
func (g *gate) open() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed.Store(false)
	g.inside += g.waiting
	g.waiting = 0
	g.openings++
	g.changed.Broadcast()
}

func (g *gate) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed.Store(true)
}

// awaitZero waits until one of the gate's counts is 0, and reports whether that
// came before the end of ctx.
func (g *gate) awaitZero(ctx context.Context, count *int) bool {
	defer context.AfterFunc(ctx, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.changed.Broadcast()
	})()
	g.mu.Lock()
	defer g.mu.Unlock()
	for *count > 0 && ctx.Err() == nil {
		g.changed.Wait()
	}
	return *count == 0
}

// beginProducing reports whether a source with no position may start its function.
// A suspend waits for such functions to return, since what they have taken in
// cannot be read again.
func (g *gate) beginProducing() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.suspending.Load() {
		return false
	}
	g.producing++
	return true
}

func (g *gate) endProducing() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.producing--
	g.changed.Broadcast()
}

// enterGate takes the stage inside the gate, unless it is there already.
func (n *node) enterGate() {
	if !n.p.checkpointed() {
		return
	}
	n.gateMu.Lock()
	defer n.gateMu.Unlock()
	if !n.inGate.Load() {
		n.p.gate.enter()
		n.inGate.Store(true)
	}
}

// leaveGate says that the stage is fit to be saved until it enters again.
func (n *node) leaveGate() {
	if n.inGate.Swap(false) {
		n.p.gate.leave()
	}
}

// hurried reports whether a checkpoint is waiting for the stage. It then ignores
// full edges, to reach the end of its step.
func (n *node) hurried() bool { return n.p.gate.closed.Load() && n.inGate.Load() }

// pause lets a checkpoint that is waiting for the stage be taken.
func (n *node) pause() {
	if n.hurried() {
		began := n.touch()
		n.leaveGate()
		n.enterGate()
		n.endWait(began)
	}
}
