package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// ErrStopped says that a stage is to end before its input does. An [Emitter]
// returns it once the run is drained or over, or nobody reads on. A function of
// yours returns it to finish its stage early, with no error from Run, unless it
// is joined with another error or comes from one of [Workers].
var ErrStopped = errors.New("the stage has stopped")

// Pipeline is a graph of stages. Wire it from one goroutine, then run it once.
// The zero value is an empty pipeline with the default options.
type Pipeline struct {
	settings settings
	clock    clock
	keeper   *keeper // nil without checkpoints

	cut        atomic.Pointer[cut] // the one under way, or nil
	suspending atomic.Bool
	producers  producers

	mu      sync.Mutex // guards the fields below
	nodes   []*node    // writers before their readers
	begun   []*node    // those that were given an input, wired or not
	named   map[string]int
	errs    []error
	started bool
	tooLate error         // a misuse that came when there was no context to cancel yet
	drain   chan struct{} // closed by Drain; made by Run

	runEnd         runEnd
	lastCheckpoint CheckpointStats
	resumedFrom    time.Time // when the restored checkpoint was taken; set before any stage starts

	draining     atomic.Bool
	failed       atomic.Bool
	decision     sync.Once   // whether the sinks that await the run may commit
	committed    atomic.Bool // they may
	completed    atomic.Bool
	firstFailure atomic.Pointer[error] // of a stage
	unreported   atomic.Pointer[error] // of a call, which waited for its turn until the run was halted
	sinks        atomic.Int64          // those that have not retired
	waits        sync.Mutex            // held while a stage looks for a loop of waits

	// Set before the stages start.
	caller context.Context // the context whose end cancels the run
	asker  context.Context // the context whose end drains or suspends it
	ctx    context.Context
	cancel context.CancelCauseFunc
	busy   countdown // stages that may still fail the run before it commits
	alive  countdown // stages whose goroutine is running
}

// NewPipeline returns an empty pipeline.
func NewPipeline(opts ...Option) *Pipeline {
	p := new(Pipeline)
	for _, o := range opts {
		if o.err != nil {
			p.errs = append(p.errs, o.err)
		} else if o.set != nil {
			o.set(&p.settings)
		}
	}
	if p.checkpointed() {
		p.keeper = newKeeper(p)
	}
	return p
}

// Run starts every stage and returns once all their goroutines have ended.
//
// If the wiring has faults, Run reports them all and starts nothing. Otherwise
// the first error cancels the other stages and is returned with its stage's
// name; a panic becomes such an error, with its stack. If ctx ends first, Run
// returns its cause. Run waits for your functions to return, so one that can
// block should use a form that takes the context.
func (p *Pipeline) Run(ctx context.Context) error {
	if err := p.useUp(); err != nil {
		return err
	}
	var err error
	if p.checkpointed() {
		err = p.keeper.around(func() error { return p.run(ctx) })
	} else {
		err = p.run(ctx)
	}
	p.endRun(err != nil && ctx.Err() == nil && !p.suspending.Load())
	return err
}

// useUp ends the wiring, and fails if that has been done.
func (p *Pipeline) useUp() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.started {
		return errors.New("the pipeline has already run: wire a new one for each run")
	}
	p.started = true
	return nil
}

func (p *Pipeline) run(ctx context.Context) error {
	if err := p.start(ctx); err != nil {
		return err
	}
	defer p.cancel(nil)
	if len(p.nodes) == 0 {
		return p.halted()
	}
	p.heed()
	var stages errgroup.Group
	for _, n := range p.nodes {
		stages.Go(n.main)
	}
	if p.checkpointed() {
		stages.Go(p.keeper.serve)
	}
	p.supervise()
	err := stages.Wait()
	if err == nil && p.failed.Load() {
		err = p.halted() // the stage that failed exited its goroutine, or failed in closing
	}
	if err == nil && p.checkpointed() {
		err = cmp.Or(p.keeper.takeLast(), p.keeper.reopening.refusal)
	}
	done := err == nil
	if errors.Is(err, errSuspended) {
		err = nil
		if failure := p.firstFailure.Load(); failure != nil {
			err = *failure // it came too late to be the cause of the halt
		}
	}
	if failure := p.unreported.Load(); failure != nil && err != nil && p.firstFailure.Load() == nil {
		err = errors.Join(*failure, err)
	}
	err = p.closeAll(err)
	p.completed.Store(done && err == nil)
	return err
}

// closeAll closes the stages that are not closed yet, and returns the run's error.
func (p *Pipeline) closeAll(err error) error {
	errs := []error{err}
	for _, n := range p.nodes {
		if fault := try(func() error { n.close(err); return nil }); fault != nil {
			errs = append(errs, n.wrap(fault))
		}
	}
	if len(errs) == 1 {
		return err
	}
	return errors.Join(errs...)
}

// Drain stops the sources and lets everything in flight reach the sinks, as if
// the input had ended. Where that cuts a stored source short, joins stop at its
// watermark. Drain does not wait, and is safe at any time from any goroutine.
//
// With [Checkpoints] a later run goes on from there, unless a stage flushed a partial
// result, which an unbroken run would not have: then it fails and names that stage. To
// stop without flushing, use [Pipeline.Suspend].
func (p *Pipeline) Drain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	already := p.draining.Swap(true)
	if !already && p.drain != nil {
		close(p.drain)
	}
}

// heed drains or suspends the run if its context has asked for that. A source
// calls it as it ends, since its producer may have seen the context end before
// anyone else.
func (p *Pipeline) heed() {
	switch {
	case p.asker.Err() == nil:
	case p.settings.suspendGrace > 0:
		p.Suspend()
	default:
		p.Drain()
	}
}

// start checks the wiring and readies every stage.
func (p *Pipeline) start(ctx context.Context) error {
	if err := p.check(); err != nil {
		return p.closeAll(err)
	}
	p.ready(ctx)
	if !p.checkpointed() {
		return nil
	}
	if err := p.keeper.open(); err != nil {
		p.cancel(err)
		for _, n := range p.nodes {
			n.now.Store(uint32(finished))
		}
		return p.closeAll(err)
	}
	return nil
}

// ready makes the contexts and channels of the run, and plans it.
func (p *Pipeline) ready(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.caller, p.asker = ctx, context.Background()
	if p.settings.drainGrace > 0 || p.settings.suspendGrace > 0 {
		p.caller, p.asker = context.WithoutCancel(ctx), ctx
	}
	p.ctx, p.cancel = context.WithCancelCause(p.caller)
	p.drain = make(chan struct{})
	if p.draining.Load() {
		close(p.drain)
	}
	p.clock.start = time.Now()
	p.busy.set(len(p.nodes))
	p.alive.set(len(p.nodes))
	p.plan()
	if p.tooLate != nil {
		p.cancel(p.tooLate)
	}
}

// decide settles, once for all sinks, whether the run has succeeded.
func (p *Pipeline) decide() (commit bool) {
	p.decision.Do(func() { p.committed.Store(p.halted() == nil) })
	return p.committed.Load()
}

// halted returns the reason why the run has failed or been cancelled, or nil.
// It asks the caller's context too, which ends a moment before its children: a
// feed that the same cancellation closed must not pass for a clean end.
func (p *Pipeline) halted() error {
	if p.committed.Load() && !p.failed.Load() {
		return nil
	}
	err := p.caller.Err()
	if err != nil {
		p.cancel(context.Cause(p.caller))
	}
	cause := context.Cause(p.ctx)
	_, own := errors.AsType[*failure](cause)
	if err != nil && !own && !errors.Is(cause, err) && !errors.Is(cause, errSuspended) {
		return fmt.Errorf("%w: %w", err, cause)
	}
	return cause
}

// countdown closes a channel when it reaches zero.
type countdown struct {
	left atomic.Int64
	zero chan struct{}
}

func (c *countdown) set(n int) {
	c.left.Store(int64(n))
	c.zero = make(chan struct{})
}

func (c *countdown) done() {
	left := c.left.Add(-1)
	if left == 0 {
		close(c.zero)
	}
}
