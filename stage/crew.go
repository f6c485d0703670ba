package stage

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// These bound how far the other calls may run ahead of a slow one, and of a busy key.
const leadPerWorker, keyedLeadPerWorker = 8, 256

// crew is a stage whose function runs on workers. The stage's own goroutine makes
// jobs of its input and sends their results, so only it waits on edges.
type crew struct {
	CallConfig
	stage   *Stage
	in      *cursor
	out     *outbox // nil in a sink
	results *untyped.Type
	f       func(context.Context, untyped.Batch, call) error

	// Only the stage's goroutine uses these.
	ready   untyped.Buffer // results on their way out
	due     time.Duration  // when the gathering job goes short
	alarm   *time.Timer    // wakes the stage then
	spare   []*job         // retired jobs, to be used again
	made    int            // jobs
	workers sync.WaitGroup

	calling  atomic.Pointer[time.Duration] // when the oldest unfinished call began
	callTime atomicFloat                   // nanoseconds for each event, with all workers at work

	summing sync.Mutex
	summer  codec.Summer

	mu        sync.Mutex // guards the fields below, and the jobs
	jobs      []*job     // in the order of their events
	gathering *job       // a batch that is not yet full
	open      int        // jobs that are not yet retired
	unstarted lineup
	news      []*job    // unordered jobs that have results or have finished
	hired     int       // workers
	idle      int       // workers
	active    int       // calls that have begun, and neither returned nor wait in their emit
	frozen    bool      // for a cut; see crew_cut.go
	failure   error     // of the first call that failed while the run went on
	finishing bool      // a sink's function has asked to end early
	buffer    int       // results that a job may hold
	work      sync.Cond // idle workers wait here
	room      sync.Cond // and those whose job holds too many results here
}

// newCrew begins a stage whose function takes events of one type, and gives results of another.
func newCrew(from *handle, events, results *untyped.Type, spec Spec, config CallConfig, f func(context.Context, untyped.Batch, call) error) *crew {
	spec.Err = errors.Join(spec.Err, config.check())
	s := New(spec)
	c := &crew{CallConfig: config, stage: s, in: s.addInput(from, events), results: results, f: f, ready: untyped.NewBuffer(results), buffer: 1}
	c.Batch = max(c.Batch, 1)
	c.work.L, c.room.L = &c.mu, &c.mu
	c.callTime.set(math.Inf(1))
	s.crew, s.run, s.wake = c, c.run, make(chan struct{}, 1)
	return c
}

func (c *crew) run(ctx context.Context) error {
	s := c.stage
	if err := s.begin(); err != nil {
		return err
	}
	calls, dismiss := context.WithCancel(ctx)
	defer c.disband(dismiss)
	for {
		err := c.deliver()
		if err != nil {
			dismiss()
			return c.fail(err)
		}
		c.admit(calls)
		c.holdWatermark()
		s.flush(stepped)
		if c.open == 0 && c.gathering == nil && c.in.ending != flowing {
			s.ending, s.closure = c.in.ending, intact
			return nil
		}
		if err := c.await(ctx); err != nil {
			if !only(err, ErrStopped) {
				s.fail(err) // before disband stops the stage, which would make it an echo
			}
			return err
		}
	}
}

// disband ends the workers.
func (c *crew) disband(dismiss func()) {
	dismiss()
	if c.alarm != nil {
		c.alarm.Stop()
	}
	c.mu.Lock()
	c.work.Broadcast()
	c.room.Broadcast()
	c.keepFailure()
	c.mu.Unlock()
	if c.open > 0 {
		c.stage.stop() // so that a checkpoint saves it as over, without its jobs
	}
	c.workers.Wait()
	c.calling.Store(nil)
}

// keepFailure hands the run the error of a call whose turn has not come, if the run is
// halted. The caller holds c.mu.
func (c *crew) keepFailure() {
	if p := c.stage.p; c.failure != nil && p.halted() != nil {
		p.unreported.CompareAndSwap(nil, new(c.stage.wrap(c.failure)))
	}
}

// admit makes jobs of the events in hand, as far as there is room for them.
func (c *crew) admit(ctx context.Context) {
	now := c.stage.touch()
	c.mu.Lock()
	defer c.mu.Unlock()
	b, used := c.in.peek(), 0
	for used < b.Len() || c.gathering != nil {
		if c.gathering == nil {
			if !c.hasRoom() {
				break
			}
			c.gather(now)
		}
		used += c.gathering.add(b, used, c.Batch)
		overdue := c.MaxWait > 0 && now >= c.due
		if c.gathering.events.Len() < c.Batch && !overdue && c.in.ending == flowing {
			break
		}
		c.jobs = append(c.jobs, c.gathering)
		c.unstarted.add(c.gathering)
		c.open++
		c.gathering = nil
	}
	c.in.skip(used)
	c.summon(ctx)
}

// hasRoom reports whether another job may be made. Slow calls get a short queue,
// so that a drain does not have to wait for many of them.
func (c *crew) hasRoom() bool {
	ready := c.unstarted.ready()
	if c.open/leadPerWorker < c.Workers {
		return c.quick() || ready < c.Workers
	}
	// The queues of busy keys grow further only to find work for a worker that has none.
	return c.unstarted.keyOf != nil && c.open/keyedLeadPerWorker < c.Workers && c.active+ready < c.Workers
}

// quick reports whether a call takes less than a millisecond.
func (c *crew) quick() bool {
	return c.callTime.get()*float64(c.Batch)*float64(c.Workers) < float64(time.Millisecond)
}

// gather begins a job.
func (c *crew) gather(now time.Duration) {
	if last := len(c.spare) - 1; last >= 0 {
		c.gathering, c.spare = c.spare[last], c.spare[:last]
		c.gathering.reset()
	} else {
		c.gathering = c.newJob()
	}
	c.gathering.began = now
	// Reading the clock would be much of the cost of a quick call, so one in eight does.
	c.made++
	c.gathering.untimed = c.quick() && c.made%8 != 0
	if c.Batch == 1 || c.MaxWait == 0 {
		return
	}
	c.due = now + min(c.MaxWait, math.MaxInt64-now)
	if c.alarm == nil {
		c.alarm = time.AfterFunc(c.MaxWait, c.stage.rouse)
	} else {
		c.alarm.Reset(c.MaxWait)
	}
}

// deliver emits the results whose turn has come. It returns the error of a failed
// call once that call's turn has come.
func (c *crew) deliver() (err error) {
	c.mu.Lock()
	if c.Unordered {
		err = c.collectNews()
	} else {
		err = c.collectInOrder()
	}
	if c.out != nil {
		c.buffer = min(c.out.port.batch, maxResults)
	}
	c.room.Broadcast()
	c.mu.Unlock()
	if c.out != nil {
		c.out.emitAll(c.ready.Batch())
	}
	c.ready.Reset()
	return err
}

func (c *crew) collectInOrder() error {
	for len(c.jobs) > 0 {
		j := c.jobs[0]
		c.collect(j)
		if !j.retired {
			return j.err
		}
		c.spare = append(c.spare, j)
		c.jobs[0] = nil
		c.jobs = c.jobs[1:]
	}
	return nil
}

func (c *crew) collectNews() (err error) {
	for _, j := range c.news {
		j.announced = false
		if c.out == nil && only(j.err, ErrStopped) {
			j.done, j.err, c.finishing = true, nil, true
		}
		c.collect(j)
		if err == nil {
			err = j.err
		}
	}
	// The calls under way are for earlier events too, so they must finish, and may fail.
	if err == nil && c.finishing && c.open == c.unstarted.ready() {
		err = ErrStopped
	}
	clear(c.news)
	c.news = c.news[:0]
	if len(c.jobs) > 0 && c.jobs[0].retired || len(c.jobs) > 2*c.open {
		c.jobs = slices.DeleteFunc(c.jobs, func(j *job) bool { return j.retired })
	}
	return err
}

// collect takes a job's results so far, and retires it if they are all.
func (c *crew) collect(j *job) {
	c.ready.Extend(j.results.Batch())
	j.results.Reset()
	if j.done {
		j.retired = true
		c.open--
	}
}

// holdWatermark keeps the output's watermark at the oldest event still in a job,
// and shows how long that job has taken.
func (c *crew) holdWatermark() {
	oldest := c.gathering
	if c.open > 0 {
		oldest = c.jobs[0]
		c.calling.Store(new(oldest.began))
	} else {
		c.calling.Store(nil)
	}
	if oldest != nil && c.out != nil {
		c.out.mark, c.out.marked = oldest.first, true
	}
}

// await waits for a worker's news or, if there is no event in hand, for input.
func (c *crew) await(ctx context.Context) error {
	if !c.awaitCut() && c.in.hungry() && c.in.ending == flowing {
		return c.in.read()
	}
	select {
	case <-c.stage.wake:
	case <-ctx.Done():
	}
	return c.stage.check()
}

// fail ends the stage with a call's error, after the results before it.
func (c *crew) fail(err error) error {
	s := c.stage
	if c.out == nil && only(err, ErrStopped) {
		return err
	}
	if c.out != nil {
		c.holdWatermark()
		s.send(stepped)
		s.awaitReaders()
	}
	if s.check() == nil {
		s.fail(err) // even ErrStopped: later calls were made, so this is no clean end
	}
	return ErrStopped
}

// describeFailure names the place of a call that failed.
func (c *crew) describeFailure(j *job, err error) error {
	at := c.in.info().Kind.Format(j.first)
	if c.Batch > 1 {
		return fmt.Errorf("in the batch from index %s: %w", at, err)
	}
	return fmt.Errorf("at index %s: %w", at, err)
}
