package stage

import (
	"context"
	"errors"
	"fmt"
	"reflect"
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

	mu      sync.Mutex // guards the fields below
	nodes   []*node    // writers before their readers
	begun   []*node    // those that were given an input, wired or not
	named   map[string]int
	pools   map[reflect.Type]any
	errs    []error
	started bool
	drain   chan struct{} // closed by Drain; made by Run

	draining atomic.Bool
	failed   atomic.Bool
	sinks    atomic.Int64 // those that have not retired
	waits    sync.Mutex   // held while a stage looks for a loop of waits

	// Set before the stages start.
	caller context.Context // the context whose end cancels the run
	asker  context.Context // the context whose end drains it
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
	p.supervise()
	if err := stages.Wait(); err != nil || !p.failed.Load() {
		return err
	}
	return p.halted() // the stage that failed exited its goroutine, or failed in closing
}

// Drain stops the sources and lets everything in flight reach the sinks, as if
// the input had ended. Where that cuts a stored source short, joins stop at its
// watermark. Drain does not wait, and is safe at any time from any goroutine.
func (p *Pipeline) Drain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.draining.Swap(true) && p.drain != nil {
		close(p.drain)
	}
}

// heed drains the run if its context has asked for that. A source calls it as it
// ends, since its producer may have seen the context end before anyone else.
func (p *Pipeline) heed() {
	if p.asker.Err() != nil {
		p.Drain()
	}
}

// start checks the wiring and readies every stage.
func (p *Pipeline) start(ctx context.Context) error {
	p.mu.Lock()
	if p.started {
		p.mu.Unlock()
		return errors.New("the pipeline has already run: wire a new one for each run")
	}
	p.started = true
	err := p.check()
	if err == nil {
		p.caller, p.asker = ctx, context.Background()
		if p.settings.grace > 0 {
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
	}
	p.mu.Unlock()
	if err == nil {
		return nil
	}
	errs := []error{err}
	for _, n := range p.nodes {
		if fault := try(func() error { n.close(err); return nil }); fault != nil {
			errs = append(errs, n.wrap(fault))
		}
	}
	return errors.Join(errs...)
}

// supervise passes cancellation, drains and heartbeats on to the stages, until
// all have ended.
func (p *Pipeline) supervise() {
	var beat, overdue <-chan time.Time
	var beats *time.Timer
	if p.clock.beats() {
		beats = time.NewTimer(p.clock.untilBeat())
		defer beats.Stop()
		beat = beats.C
	}
	halt, drain, asked := p.ctx.Done(), p.drain, p.asker.Done()
	for {
		select {
		case <-p.alive.zero:
			return
		case <-beat:
			p.clock.beat()
			beats.Reset(p.clock.untilBeat())
		case <-asked:
			asked, overdue = nil, time.After(p.settings.grace)
			p.Drain()
		case <-overdue:
			p.cancel(fmt.Errorf("the drain took longer than %v: %w", p.settings.grace, context.DeadlineExceeded))
		case <-drain:
			drain = nil
			for _, n := range p.nodes {
				n.interrupt(ErrStopped)
			}
		case <-halt:
			halt = nil
			for _, n := range p.nodes {
				n.stop()
			}
		}
	}
}

// halted returns the reason why the run has failed or been cancelled, or nil.
// It asks the caller's context too, which ends a moment before its children: a
// feed that the same cancellation closed must not pass for a clean end.
func (p *Pipeline) halted() error {
	err := p.caller.Err()
	if err != nil {
		p.cancel(context.Cause(p.caller))
	}
	cause := context.Cause(p.ctx)
	if _, own := errors.AsType[*failure](cause); err != nil && !own && !errors.Is(cause, err) {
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
	if c.left.Add(-1) == 0 {
		close(c.zero)
	}
}
