package stage

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/braid/braid/internal/checkpoints/image"
)

// cutPatience is how long a cut waits for the queues before it to be used. Edges that size
// themselves hold about half that much work.
const cutPatience = 400 * time.Millisecond

// take sends a cut through the stages, and writes the checkpoint. With halt, the stages stay
// parked and the run ends. A cut that holds is given up if wait ends before it has passed
// them all; any other error fails the run.
func (k *keeper) take(wait context.Context, halt bool) error {
	p := k.p
	began := p.clock.elapsed()
	c := k.begin(halt)
	release := sync.OnceFunc(func() {
		p.cut.Store(nil)
		close(c.over)
	})
	defer release()
	if err := k.await(wait, c); err != nil {
		release()
		k.wakeAll()
		if p.halted() == nil && !errors.Is(err, ErrStopped) {
			k.noteFailure()
		}
		return err
	}

	m, pause := c.image, c.pause
	var err error
	if c.holds {
		m, err = k.copy(p.ctx)
		pause = p.clock.elapsed() - began
	} else {
		k.finishImage(m)
	}
	// A halt stops the stages and empties their edges. If one came meanwhile, the image
	// would pass for that of a job that is done.
	if halted := p.halted(); halted != nil {
		return halted
	}
	if err == nil {
		if !halt {
			release()
		}
		err = k.write(p.ctx, m, pause)
	}
	switch {
	case err != nil:
		k.noteFailure()
		p.cancel(err)
		p.failed.Store(true)
		return p.halted()
	case halt && !k.complete:
		p.cancel(errSuspended)
	}
	return nil
}

// begin starts a cut at the stages that rest, as most sources do.
func (k *keeper) begin(last bool) *cut {
	p := k.p
	k.cuts++
	c := &cut{
		number: k.cuts, began: p.clock.elapsed(), holds: last || k.holds, last: last,
		hurries: make(chan struct{}, 1), overdue: make(chan struct{}), over: make(chan struct{}),
		passed: make([]bool, len(p.nodes)), postponed: map[*node][]func(*node){},
	}
	if !c.holds {
		c.image = &image.Image{Taken: p.clock.now(), Stages: make([]image.Stage, len(p.nodes))}
	}
	c.awaited.set(len(p.nodes))
	p.cut.Store(c)
	for _, n := range p.nodes {
		n.locked(func(n *node) {
			if n.resting {
				n.rest()
			}
		})
	}
	k.wakeAll()
	return c
}

// wakeAll has each stage that waits look at the cut again.
func (k *keeper) wakeAll() {
	for _, n := range k.p.nodes {
		n.rouse()
		n.eachOutEdge((*edge).wakeWriter)
	}
}

// await waits until a cut has passed every stage.
func (k *keeper) await(wait context.Context, c *cut) error {
	p, patience := k.p, cutPatience
	if grace := p.settings.suspendGrace; c.last && grace > 0 {
		patience = min(patience, grace/4)
	}
	defer time.AfterFunc(patience, c.hurry).Stop()
	if c.last {
		defer time.AfterFunc(patience*2/3, func() { k.passSlowStages(c) }).Stop()
	}
	late := time.NewTimer(k.patience)
	defer late.Stop()

	// Some sinks may have prepared for a cut that rolls, so it is never given up for a timeout.
	var giveUp, suspend <-chan struct{}
	if c.holds {
		giveUp = wait.Done()
	}
	if !c.last {
		suspend = k.suspend
	}
	for overdue := c.holds; ; {
		select {
		case <-c.awaited.zero:
			return p.halted()
		case <-p.ctx.Done():
			return p.halted()
		case <-giveUp:
			return context.Cause(wait)
		case <-suspend:
			if c.holds {
				return ErrStopped
			}
			suspend = nil
			c.hurry()
		case <-c.hurries:
			c.urgent.Store(true)
			k.wakeAll()
		case <-late.C:
			if !overdue {
				overdue = true
				close(c.overdue)
				k.wakeAll()
			}
			if err := k.giveUpAtTheEnd(c); err != nil {
				return err
			}
			late.Reset(k.patience)
		}
	}
}

// passSlowStages has a suspend pass the stages that are at work, and so hold the others back.
func (k *keeper) passSlowStages(c *cut) {
	for _, n := range k.p.nodes {
		if n.waitsOn.Load() == nil {
			n.tooSlow.Store(c.number)
			n.rouse()
		}
	}
}

var errEnding = fmt.Errorf("the run is ending: %w", ErrStopped)

// giveUpAtTheEnd gives up a cut that waits for a stuck stage, if only that cut keeps the stage
// from being stopped and the run from ending.
func (k *keeper) giveUpAtTheEnd(c *cut) error {
	p := k.p
	c.mu.Lock()
	postponed, prepared := c.postponed, c.prepared
	if p.sinks.Load() > 0 || len(postponed) == 0 {
		c.mu.Unlock()
		return nil
	}
	c.postponed = nil
	p.cut.Store(nil)
	c.mu.Unlock()
	if prepared != nil {
		prepared.fail(errors.New("it has prepared for a checkpoint that a stuck stage keeps from being taken: the next run goes on from the one before"))
	}
	for n, stops := range postponed {
		for _, stop := range stops {
			stop(n)
		}
	}
	return errEnding
}

// capture has a stage save itself for a rolling cut. An error fails the run.
func (n *node) capture(c *cut) {
	p := n.p
	if p.halted() != nil {
		return
	}
	began := p.clock.elapsed()
	err := n.prepareFor(c)
	if err == nil {
		err = n.save(&c.image.Stages[n.id], c)
	}
	if err != nil {
		n.fail(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pause = max(c.pause, p.clock.elapsed()-began)
}

func (n *node) prepareFor(c *cut) error {
	prepare := n.spec.Commit.Prepare
	if prepare != nil && n.source == nil { // a source's is the runtime's own
		hooks := n.p.keeper.hooks
		hooks <- struct{}{}
		defer func() { <-hooks }()
		c.mu.Lock()
		givenUp := c.postponed == nil
		c.prepared = n
		c.mu.Unlock()
		if givenUp {
			return nil
		}
	}
	return callHook(n.p.ctx, "preparing for", prepare)
}
