package stage

import (
	"context"
	"errors"
	"runtime/pprof"
	"sync"
	"sync/atomic"
)

// phase is where a stage is in its life.
//
//	wiring → ready → running → stopping → finished
//	           ⇅        ⇅                     ↑
//	           ⇅     awaiting                 │
//	         spent ───────────────────────────┘
//
// A stage can be stopped in any phase from ready on, and from any goroutine.
type phase uint32

const (
	wiring   phase = iota // it is being given its inputs and outputs
	ready                 // its goroutine has yet to call its function
	running               // it has
	awaiting              // it is a sink in Reader.AwaitRun
	stopping              // its context has ended and it has left its inputs; its function has yet to return
	spent                 // it finished in an earlier run, and does not run unless it is reopened
	finished              // its outputs have ended
)

// life is a stage's phase, and what it takes to end it.
type life struct {
	now    atomic.Uint32 // its phase
	ctx    context.Context
	cancel context.CancelFunc

	readers   atomic.Int64 // those that sustain it and have not finished
	unblocked atomic.Bool  // it waits for room no more
	retiring  sync.Once
	closing   sync.Once

	// How it ended. Until it is over, only its own goroutine uses these.
	ending  ending // of its outputs
	closure closure
}

func (l *life) phase() phase { return phase(l.now.Load()) }

// move changes the phase, and reports whether it was the one to move from.
func (l *life) move(from, to phase) bool { return l.now.CompareAndSwap(uint32(from), uint32(to)) }

// over reports whether the stage has finished, in this run or an earlier one.
func (l *life) over() bool { return l.phase() >= spent }

// main is the stage's goroutine.
func (n *node) main() (err error) {
	pprof.SetGoroutineLabels(n.ctx) // the goroutines that it starts inherit them
	defer n.p.alive.done()
	defer n.retire()
	defer func() { err = n.finish() }() // even after runtime.Goexit
	if n.source != nil {
		defer n.source.report(false)
	}
	if n.awaitStart() {
		if n.source == nil {
			n.touch() // a long restore was not its own delay
		}
		n.move(ready, running)
		n.polled.Context, n.polled.Moved = n.ctx, func() { n.touch() }
		n.guard(func() error { return n.run(&n.polled) })
	}
	return nil
}

// awaitStart reports whether the stage's function is to be called, once it is time to.
func (n *node) awaitStart() bool {
	if !n.probed() {
		n.p.awaitProbes()
		if n.role == idleJoin || n.over() || n.source != nil && !n.source.awaitTurn() {
			return false
		}
	}
	return n.p.halted() == nil
}

// finish ends the stage's outputs and leaves its inputs. It returns the error that
// has halted the run, if one has.
func (n *node) finish() error {
	n.locked((*node).stir)
	err := n.p.halted()
	if !n.over() {
		n.settleEnding()
	}
	if err == nil {
		n.eachOutEdge(func(e *edge) { e.end(n.ending) })
	}
	n.stop()
	n.now.Store(uint32(finished))
	n.touch()
	defer n.locked((*node).rest) // only now may a checkpoint count it as done: Close may flush
	if !n.commits() {
		n.guard(func() error { n.close(err); return nil })
	}
	return err
}

// settleEnding completes what the stage's function has said of its end.
func (n *node) settleEnding() {
	if n.phase() == stopping || n.role == idleJoin {
		n.ending = cutShort
	} else if n.ending == flowing {
		n.ending = ended
	}
	if n.closure == unknownClosure {
		n.closure = early
	}
}

// stop wakes the stage from any wait and leaves its inputs, which stops in turn
// every stage that has then lost its last reader.
func (n *node) stop() {
	if !n.beginStop() {
		return
	}
	n.cancel()
	n.unblock()
	for _, e := range n.inputs {
		e.leave()
	}
	if n.role == idleJoin {
		return // what it would have read runs on, as a stream that nobody reads does
	}
	for _, e := range n.inputs {
		if !e.sustains() {
			continue
		}
		c, writer := n.p.cut.Load(), e.from.node
		if c == nil || !n.hasArrived(c) || !c.postpone(writer, (*node).loseReader) {
			writer.loseReader()
		}
	}
}

func (n *node) loseReader() {
	remaining := n.readers.Add(-1)
	if remaining == 0 {
		n.stop()
	}
}

// beginStop moves the phase on for a stop, and reports whether this is the first.
func (n *node) beginStop() bool {
	for {
		switch now := n.phase(); now {
		case stopping, finished:
			return false
		case spent:
			return n.move(spent, finished)
		default:
			if n.move(now, stopping) {
				return true
			}
		}
	}
}

// unblock ends the stage's waits for room, now and from now on.
func (n *node) unblock() {
	n.unblocked.Store(true)
	n.eachOutEdge((*edge).wakeWriter)
}

// check returns ErrStopped once the stage is to stop.
func (n *node) check() error {
	if n.ctx.Err() != nil {
		return ErrStopped
	}
	return nil
}

// awaitRun is [Reader.AwaitRun].
func (n *node) awaitRun() error {
	n.inputs[0].leave()
	n.retire()
	n.move(running, awaiting)
	n.locked((*node).rest)
	select {
	case <-n.p.busy.zero:
		n.p.decide()
	case <-n.ctx.Done():
	}
	n.locked((*node).stir)
	n.move(awaiting, running)
	if n.p.halted() != nil && !n.p.decide() {
		return ErrStopped
	}
	return nil
}

// retire records that the stage needs nothing more of the others. With the last
// sink go the live sources that lead to none, or the run would never end.
func (n *node) retire() {
	n.retiring.Do(func() {
		n.p.busy.done()
		if len(n.outputs) > 0 {
			return
		}
		remaining := n.p.sinks.Add(-1)
		c := n.p.cut.Load()
		for _, other := range n.p.nodes {
			if remaining == 0 && other.live() && (c == nil || !c.postpone(other, (*node).stop)) {
				other.stop()
			}
		}
	})
}

func (n *node) close(err error) {
	if errors.Is(err, errSuspended) {
		err = nil
	}
	if n.spec.Close != nil {
		n.closing.Do(func() { n.spec.Close(err) })
	}
}
