package stage

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
	holds     bool    // stages may share state, so every cut must hold them
	vault     *vault.Vault
	lineage   image.Lineage
	complete  bool // the last checkpoint says that the job is done
	reopening reopening
	overran   bool // the run before this one may have gone past its last checkpoint
	wrote     bool // this run has written one

	// The first checkpoint of a changed program may shut the old one out. So until an event
	// has moved, it takes only those that it is asked for.
	onTrial bool
	movedAt int64 // what had moved at the start

	buffer   []byte // for the head of an image
	cuts     int64
	patience time.Duration // for a periodic cut
	hooks    chan struct{} // full during a Prepare, which may sleep: a mutex would stall a simulated clock

	suspendWhen func() bool // set only by package stagetest

	requests chan request
	suspend  chan struct{} // closed by Suspend
	halted   chan struct{} // closed when the run is cancelled or fails
	over     chan struct{} // closed when Run returns
	result   error         // what it returned
}

// request is a call of Pipeline.Checkpoint.
type request struct {
	ctx   context.Context
	reply chan error
}

func (r request) await() error {
	select {
	case err := <-r.reply:
		return err
	case <-r.ctx.Done():
		return context.Cause(r.ctx)
	}
}

func newKeeper(p *Pipeline) *keeper {
	return &keeper{p: p, patience: max(p.settings.every, time.Second), requests: make(chan request), suspend: make(chan struct{}),
		hooks: make(chan struct{}, 1), halted: make(chan struct{}), over: make(chan struct{})}
}

// check returns the wiring faults that concern no single stage.
func (k *keeper) check() error {
	k.members = slices.Concat(k.p.nodes, k.guests)
	k.holds = len(k.guests) > 0 || slices.ContainsFunc(k.p.nodes, (*node).sharesState)
	var errs []error
	for _, n := range k.guests {
		if err := n.checkMemory(); err != nil {
			errs = append(errs, n.wrap(err))
		}
	}
	return errors.Join(errs...)
}

// around calls run, and then gives the store up.
func (k *keeper) around(run func() error) error {
	defer close(k.over)
	k.result = run()
	if k.vault != nil {
		if k.result == nil && (k.wrote || !k.overran) {
			k.vault.MarkStop()
		}
		k.vault.Close()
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
	k.vault, err = p.settings.openStore(p.ctx)
	if err != nil {
		return err
	}
	r, err := k.resume()
	if err != nil {
		return err
	}
	if err := k.takeOver(r); err != nil {
		return err
	}
	if err := callHooks(p.ctx, k.members, "rolling back to", func(n *node) hook { return n.spec.Commit.Rollback }); err != nil {
		return err
	}
	if r == nil {
		return k.saveAtRest(p.ctx)
	}
	k.movedAt = k.moved()
	return k.saveOpening(r.newcomers)
}

// takeOver makes the store this run's. The resumption is nil if it was empty.
func (k *keeper) takeOver(r *resumption) error {
	stopped, err := k.vault.TakeOver()
	if err != nil {
		return err
	}
	if r == nil {
		return k.follow(image.Lineage{})
	}
	k.overran, k.onTrial = !stopped, r.differs
	return callHooks(k.p.ctx, k.members, "resuming from", func(n *node) hook { return n.ifRestored(n.spec.Commit.Done) })
}

// moved returns a count that grows with each event.
func (k *keeper) moved() (events int64) {
	for _, n := range k.p.nodes {
		for _, e := range n.inputs {
			e.mu.Lock()
			events += e.taken
			e.mu.Unlock()
		}
		for _, o := range n.outputs {
			events += o.sent.Load()
		}
		if n.source != nil {
			n.source.mu.Lock()
			events += n.source.offered
			n.source.mu.Unlock()
		}
	}
	return events
}

// isUntried reports whether the program has changed, and has yet to do anything.
func (k *keeper) isUntried() bool { return k.onTrial && k.moved() == k.movedAt }

// serve takes checkpoints until the stages have ended.
func (k *keeper) serve() error {
	p := k.p
	k.finishProbes()
	timer := time.NewTimer(p.settings.every)
	defer timer.Stop()
	for {
		var err error
		select {
		case <-timer.C:
			if !k.isUntried() {
				err = k.takePeriodic()
			}
			timer.Reset(p.settings.every)
		case r := <-k.requests:
			err = k.take(r.ctx, false)
			r.reply <- err
		case <-k.suspend:
			p.stopProducers()
			return k.take(p.ctx, true)
		case <-p.alive.zero:
			return nil
		case <-p.ctx.Done():
			close(k.halted)
			return nil
		}
		if errors.Is(err, errEnding) { // the last checkpoint is taken once the stages have ended
			<-p.alive.zero
			return nil
		}
	}
}

// takePeriodic takes a checkpoint that nobody waits for. A stage may be unable to pause until
// a parked one has gone on, through a channel of the user's. So a cut that holds is given up
// in the end, and the next has more patience.
func (k *keeper) takePeriodic() error {
	ctx, cancel := context.WithTimeout(k.p.ctx, k.patience)
	defer cancel()
	err := k.take(ctx, false)
	if err != nil {
		k.patience = min(2*k.patience, time.Hour)
	}
	return err
}

// takeLast records that the job is done.
func (k *keeper) takeLast() error {
	if k.complete {
		return nil
	}
	k.vault.Outlast()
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

// write makes an image the newest checkpoint.
func (k *keeper) write(ctx context.Context, m *image.Image, pause time.Duration) error {
	k.wrote, k.onTrial = true, false
	err := k.commit(ctx, k.members, m, func(sections [][]byte) error {
		size, err := k.vault.Write(sections, m.Files())
		if err == nil {
			k.note(m, size, pause)
		}
		return err
	})
	if err != nil {
		return err
	}
	return k.vault.Tidy()
}

// commit has store make an image durable, after all that it counts on of some members.
func (k *keeper) commit(ctx context.Context, of []*node, m *image.Image, store func(sections [][]byte) error) error {
	if err := callHooks(ctx, of, "syncing for", func(n *node) hook { return n.spec.Commit.Sync }); err != nil {
		return err
	}
	sections, err := m.Sections(k.buffer)
	if err != nil {
		return err
	}
	k.buffer = sections[0]
	if err := store(sections); err != nil {
		return err
	}
	return callHooks(ctx, of, "committing", func(n *node) hook { return n.spec.Commit.Done })
}

// note records that an image is the newest on disk.
func (k *keeper) note(m *image.Image, size int64, pause time.Duration) {
	k.complete = m.Complete()
	k.p.mu.Lock()
	defer k.p.mu.Unlock()
	last := &k.p.lastCheckpoint
	last.Time, last.Bytes, last.Pause = m.Taken.Time(), size, pause
	if k.wrote {
		last.Taken++
	}
}

// noteFailure counts a checkpoint that was given up, or could not be written.
func (k *keeper) noteFailure() {
	k.p.mu.Lock()
	defer k.p.mu.Unlock()
	k.p.lastCheckpoint.Failures++
}

type hook = func(context.Context) error

// callHooks calls one function of each member's Commit.
func callHooks(ctx context.Context, members []*node, doing string, pick func(*node) hook) error {
	for _, n := range members {
		if err := callHook(ctx, doing, pick(n)); err != nil {
			return n.wrap(err)
		}
	}
	return nil
}

func callHook(ctx context.Context, doing string, f hook) error {
	if f == nil {
		return nil
	}
	if err := try(func() error { return f(ctx) }); err != nil {
		return fmt.Errorf("%s a checkpoint: %w", doing, err)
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
