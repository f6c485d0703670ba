package stage

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Checkpoints saves the pipeline's state in a folder, which it makes if need be:
// before the first event, at a period, at [Pipeline.Suspend] and at the end. If the
// folder holds a checkpoint, Run goes on from it, with the same bits as a run that
// was never interrupted. To start afresh, remove the folder. While one run uses the
// folder another is refused; [CheckpointsIn] lets the other take over.
//
// Sources that had ended are read again if they have more, as a feed that dropped or a
// file that has grown does. If a stage had acted on that end, as bars do, Run fails and
// names it. Run returns nil with nothing done only if the inputs are what it finished.
//
// The program may change between runs: types may gain fields, and tuning is free. For more,
// see [AllowChanges], [Convert], [Renamed] and [Abandon]. A start that would lose something
// saved is refused.
//
// A stage that cannot be saved is a wiring error. A variable that a function of yours has captured cannot be
// seen: keep state in a Scan, or declare it with [Pipeline.JoinCheckpoints].
// Package stagetest finds one that was missed.
//
// # A job that has ended
//
// Run also fails on a job whose input has changed, on one whose file has grown since it was
// read to its end, and on a live job that a Take has finished. Merge, CombineLatest, AsOf
// and Filter run on when one of their feeds drops. After a restart they read that feed
// again, from past the index that they had reached.
//
// # How one is taken
//
// A checkpoint starts at the sources and travels behind the events. Each stage saves itself
// when the checkpoint reaches it, and the others run on. So few events need saving:
//
//   - those that a join has not matched, that a source holds for its lateness, or that a
//     batch is gathering;
//   - the queue of a stage that has stopped reading, or cannot get through it in 0.4
//     seconds.
//
// A map or a long slice that such events share is saved once for each stage or queue.
//
// Backpressure holds throughout. Only a stage in the middle of a step may overrun a full
// edge, by up to 32,768 events, to end that step. In a suspend it may go up to the [QueueLimit].
// Bars with a fill, sliding bars and timers pause within a long step, and a stage of yours
// can with [Stage.Pause].
//
// A suspend parks each stage until all have been saved. So does every checkpoint of a
// pipeline that uses [Pipeline.JoinCheckpoints] or has a state with a mutex, since its
// stages may share state. A checkpoint waits for a function that is stuck. If stages are
// parked for it, it is given up after a period or a second, and tried again.
//
// A program that has changed takes no periodic checkpoint until an event has moved. Until
// then, the old program can still be started in its place.
//
// # What is written
//
// A keyed stage writes the keys that have changed since the last checkpoint. A bar that
// closes changes every key that it has. The stage also moves at most as many unchanged keys
// out of files that are mostly out of date, so that those can be removed. It makes no
// second copy of its keys in memory.
//
// After the first checkpoint, every key is written only:
//
//   - in each checkpoint, while the states of different keys share memory, or if they have
//     a mutex;
//   - in the first one after a restart, if a type has changed, or if the states are yours
//     and hold pointers, slices or maps.
func Checkpoints(dir string, every time.Duration) Option {
	if dir == "" {
		return Option{err: errors.New("stage.Checkpoints: the folder has no name")}
	}
	return positive("Checkpoints", every, func(s *settings) { s.store, s.alone, s.every = Folder(dir), true, every })
}

// SuspendOnCancel turns the end of Run's context into a [Pipeline.Suspend], as a
// service wants on SIGTERM. If that takes longer than the deadline, the run is
// cancelled with [context.DeadlineExceeded], and the next goes on from the last
// checkpoint. It needs [Checkpoints]; without them, use [DrainOnCancel].
func SuspendOnCancel(deadline time.Duration) Option {
	return positive("SuspendOnCancel", deadline, func(s *settings) { s.suspendGrace = deadline })
}

func (p *Pipeline) checkpointed() bool { return p.settings.store != nil }

var errNoCheckpoints = errors.New("the pipeline has nowhere to save its state: give it the option stage.Checkpoints")

// errSuspended halts a run whose state is safe on disk. Run returns nil for it.
var errSuspended = errors.New("the run was suspended")

// Suspend takes a checkpoint and stops the run without flushing partial results,
// so that the next run goes on as if nothing had happened. Run then returns nil.
// Suspend does not wait, and is safe at any time from any goroutine. Without
// [Checkpoints] it fails the run.
func (p *Pipeline) Suspend() {
	if !p.checkpointed() {
		p.misuse(fmt.Errorf("Suspend: %w", errNoCheckpoints))
		return
	}
	p.producers.mu.Lock()
	defer p.producers.mu.Unlock()
	already := p.suspending.Swap(true)
	if !already {
		close(p.keeper.suspend)
	}
}

// Checkpoint takes a checkpoint now, and returns once it is safe on disk. It returns
// [ErrStopped] if the run has been suspended, cancelled or has failed, and what Run
// does if it has reached its end. Do not call it from the function of an operator
// or a sink, since it waits for those to return.
func (p *Pipeline) Checkpoint(ctx context.Context) error {
	if !p.checkpointed() {
		return errNoCheckpoints
	}
	k := p.keeper
	r := request{ctx, make(chan error, 1)}
	select {
	case k.requests <- r:
		return r.await()
	case <-k.suspend:
		return ErrStopped
	case <-k.halted:
		return ErrStopped
	case <-k.over:
		return k.result
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Completed reports, once Run has returned, whether the job is done: this run
// reached its end or was drained, or an earlier one reached the end of the same inputs.
// It is false after a suspend, a cancellation or an error.
func (p *Pipeline) Completed() bool { return p.completed.Load() }

// JoinCheckpoints makes something outside the stages a part of every checkpoint,
// such as the transaction that a sink's function writes to, or a variable that it
// has captured. Prepare runs, and the state is saved, while no function of an
// operator or a sink is running. Without [Checkpoints] it does nothing.
func (p *Pipeline) JoinCheckpoints(name string, state Memory, commit Commit) {
	if !p.checkpointed() {
		return
	}
	n := &node{p: p, spec: Spec{Name: "JoinCheckpoints", State: state, Commit: commit}}
	n.name.Store(&name)
	p.mu.Lock()
	started := p.started
	if !started {
		p.keeper.guests = append(p.keeper.guests, n)
	}
	p.mu.Unlock()
	if started {
		p.misuse(n.wrap(errors.New("it was called after Run had started")))
	}
}
