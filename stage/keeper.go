package stage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/braid/braid/internal/checkpoints/image"
	"github.com/braid/braid/internal/checkpoints/vault"
	"github.com/braid/braid/stage/internal/trial"
)

// keeper takes a pipeline's checkpoints, one at a time.
type keeper struct {
	p         *Pipeline
	guests    []*node // of JoinCheckpoints
	members   []*node // the stages and the guests
	folder    *vault.Folder
	complete  bool // the last checkpoint says that the job is done
	reopening reopening
	overran   bool // the run before this one may have gone past its last checkpoint
	wrote     bool // this run has written one

	suspendWhen func() bool // set only by package stagetest

	requests chan request
	suspend  chan struct{} // closed by Suspend
	halted   chan struct{} // closed when the run is cancelled or fails
	over     chan struct{} // closed when Run returns
	result   error         // what it returned
}

type request struct {
	ctx   context.Context
	reply chan error
}

// saving is what a stage has for the sake of checkpoints.
type saving struct {
	gateMu   sync.Mutex // held while it enters the gate, which several producers may try
	inGate   atomic.Bool
	restored bool   // its state was loaded
	buffer   []byte // its saved state, kept so that the next pause need not allocate
}

func newKeeper(p *Pipeline) *keeper {
	return &keeper{p: p, requests: make(chan request), suspend: make(chan struct{}),
		halted: make(chan struct{}), over: make(chan struct{})}
}

// check returns the wiring faults that concern no single stage.
func (k *keeper) check() error {
	k.members = slices.Concat(k.p.nodes, k.guests)
	var errs []error
	for _, n := range k.guests {
		if err := n.checkMemory(); err != nil {
			errs = append(errs, n.wrap(err))
		}
	}
	return errors.Join(errs...)
}

// around calls run, and then gives the folder up.
func (k *keeper) around(run func() error) error {
	defer close(k.over)
	k.result = run()
	if k.folder != nil {
		if k.result == nil && (k.wrote || !k.overran) {
			k.folder.MarkStop()
		}
		k.folder.Close()
	}
	for _, n := range k.members {
		n.buffer = nil
	}
	return k.result
}

// open restores the newest checkpoint, or else takes the first.
func (k *keeper) open() (err error) {
	p := k.p
	k.suspendWhen = trial.Suspender(p.ctx)
	k.folder, err = vault.Open(p.settings.folder)
	if err != nil {
		return err
	}
	file, err := k.folder.Newest()
	if err != nil {
		return err
	}
	if file == nil {
		return k.saveAtRest(p.ctx)
	}
	changed, err := k.restore(file)
	if err != nil {
		return fmt.Errorf("checkpoint %s: %w", file.Path, err)
	}
	stopped, err := k.folder.TakeStop()
	if err != nil {
		return err
	}
	k.overran = !stopped
	if err := k.call(p.ctx, "resuming from", func(n *node) hook { return n.ifRestored(n.spec.Commit.Done) }); err != nil {
		return err
	}
	if changed {
		return k.saveAtRest(p.ctx)
	}
	return nil
}

// serve takes checkpoints until the stages have ended.
func (k *keeper) serve() error {
	p := k.p
	k.finishProbes()
	timer := time.NewTimer(p.settings.every)
	defer timer.Stop()
	// A stage may be unable to pause until another has gone on, through a channel of
	// the user's. So a periodic checkpoint gives up in the end, and tries again.
	patience := max(p.settings.every, time.Second)
	for {
		select {
		case <-timer.C:
			ctx, cancel := context.WithTimeout(p.ctx, patience)
			if k.take(ctx, false) != nil {
				patience = min(2*patience, time.Hour)
			}
			cancel()
			timer.Reset(p.settings.every)
		case r := <-k.requests:
			r.reply <- k.take(r.ctx, false)
		case <-k.suspend:
			k.stopProducers()
			return k.take(p.ctx, true)
		case <-p.alive.zero:
			return nil
		case <-p.ctx.Done():
			close(k.halted)
			return nil
		}
	}
}

// stopProducers ends the functions of the sources that have no position, as a
// drain does, so that what they have received gets into the checkpoint.
func (k *keeper) stopProducers() {
	p := k.p
	for _, n := range p.nodes {
		if n.source != nil && !n.source.placed {
			n.source.interrupt(ErrStopped)
			n.unblock()
		}
	}
	p.gate.awaitZero(p.ctx, &p.gate.producing)
}

// take stops the world, copies its state and writes that. With halt, the world
// stays stopped and the run ends. It gives up if wait ends before the world has
// stopped; any other error fails the run.
func (k *keeper) take(wait context.Context, halt bool) error {
	p := k.p
	wait, cancel := context.WithCancel(wait)
	defer cancel()
	defer context.AfterFunc(p.ctx, cancel)()

	began := p.clock.elapsed()
	p.gate.close()
	goOn := sync.OnceFunc(p.gate.open)
	defer goOn()
	for _, n := range p.nodes {
		n.rouse()
		n.eachOutEdge((*edge).wakeWriter)
	}
	stopped := p.gate.awaitZero(wait, &p.gate.inside)
	if err := p.halted(); err != nil {
		return err
	}
	if !stopped {
		return context.Cause(wait)
	}

	m, err := k.copy(p.ctx)
	pause := p.clock.elapsed() - began
	// A halt stops the stages and empties their edges. If one came during the copy,
	// the image would pass for that of a job that is done.
	if halted := p.halted(); halted != nil {
		return halted
	}
	if err == nil {
		if !halt {
			goOn()
		}
		err = k.write(p.ctx, m, pause)
	}
	switch {
	case err != nil:
		p.cancel(err)
		p.failed.Store(true)
		return p.halted()
	case halt && !k.complete:
		p.cancel(errSuspended)
	}
	return nil
}

// takeLast records that the job is done.
func (k *keeper) takeLast() error {
	if k.complete {
		return nil
	}
	return k.saveAtRest(context.WithoutCancel(k.p.ctx))
}

// saveAtRest takes a checkpoint while no stage runs.
func (k *keeper) saveAtRest(ctx context.Context) error {
	m, err := k.copy(ctx)
	if err != nil {
		return err
	}
	return k.write(ctx, m, 0)
}

// write makes an image durable, after all that it counts on.
func (k *keeper) write(ctx context.Context, m *image.Image, pause time.Duration) error {
	if err := k.call(ctx, "syncing for", func(n *node) hook { return n.spec.Commit.Sync }); err != nil {
		return err
	}
	sections, err := m.Sections()
	if err != nil {
		return err
	}
	size, err := k.folder.Write(sections)
	if err != nil {
		return err
	}
	k.wrote = true
	k.note(m, size, pause)
	return k.call(ctx, "committing", func(n *node) hook { return n.spec.Commit.Done })
}

// note records that an image is the newest on disk.
func (k *keeper) note(m *image.Image, size int64, pause time.Duration) {
	k.complete = m.Complete()
	k.p.mu.Lock()
	defer k.p.mu.Unlock()
	k.p.lastCheckpoint = CheckpointStats{Time: m.Taken.Time(), Bytes: size, Pause: pause}
}

type hook = func(context.Context) error

// call calls one function of each member's Commit.
func (k *keeper) call(ctx context.Context, doing string, pick func(*node) hook) error {
	for _, n := range k.members {
		f := pick(n)
		if f == nil {
			continue
		}
		if err := try(func() error { return f(ctx) }); err != nil {
			return n.wrap(fmt.Errorf("%s a checkpoint: %w", doing, err))
		}
	}
	return nil
}

func (n *node) ifRestored(f hook) hook {
	if n.restored {
		return f
	}
	return nil
}

// commits reports whether the stage acts at checkpoints, and so must stay open
// until the last.
func (n *node) commits() bool {
	c := &n.spec.Commit
	return n.p.checkpointed() && (c.Prepare != nil || c.Sync != nil || c.Done != nil)
}

// overran is [Reader.Overran].
func (n *node) overran() bool { return n.restored && n.p.keeper.overran }
