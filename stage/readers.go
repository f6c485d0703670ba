package stage

import "time"

// readersGrace bounds how long an error waits behind the results before it. A
// sink that is stuck must not keep the run from failing.
const readersGrace = time.Second

// awaitReaders waits until the stages downstream have used all that n has sent,
// or have finished on it and so stopped n.
//
// Nothing announces that a stage has run out of work, so it looks now and then.
// That costs nothing until a stage fails.
func (n *node) awaitReaders() {
	deadline := n.p.clock.elapsed() + readersGrace
	for pause := 20 * time.Microsecond; !n.readersAreDone(); pause = min(2*pause, 10*time.Millisecond) {
		if n.p.clock.elapsed() >= deadline {
			return
		}
		select {
		case <-time.After(pause):
		case <-n.ctx.Done():
			return
		}
	}
}

// readersAreDone reports whether every stage below n has finished, or waits for
// something that only n could bring about. Writers come before their readers, so
// a stage that is found waiting cannot be woken by one that is looked at later.
func (n *node) readersAreDone() bool {
	below := make([]bool, len(n.p.nodes))
	below[n.id] = true
	for _, other := range n.p.nodes[n.id+1:] {
		for _, e := range other.inputs {
			below[other.id] = below[other.id] || below[e.from.node.id]
		}
		if !below[other.id] || other.phase() == finished || other.phase() == awaiting {
			continue
		}
		e := other.waitsOn.Load()
		if e == nil || e.to != other || !below[e.from.node.id] || !e.starves() {
			return false
		}
	}
	return true
}

// starves reports whether the reader waits on e and cannot go on.
func (e *edge) starves() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.blocks(e.to)
}
