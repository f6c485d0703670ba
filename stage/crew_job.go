package stage

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// maxResults bounds the results that one call may hold before they are sent.
const maxResults = 256

// job is one call of a crew's function.
type job struct {
	first   event.Index    // the index of its first event
	events  untyped.Buffer // until its call has returned
	results untyped.Buffer // those not yet sent
	emitted int            // all that the call has given
	sum     uint32         // of all that, if summed
	summed  bool
	done    bool // the call has returned nil
	retired bool // and its results have been sent

	jobProgress
	linedUp

	// A job is used again, so an emit function that outlives its call must not take
	// the job for its own. The lock also lets a call emit from several goroutines.
	emitting sync.Mutex
	returns  int           // of its calls so far
	result   untyped.Slice // the one that is being emitted
}

func (c *crew) newJob() *job {
	return &job{events: untyped.NewBuffer(c.in.from.typ), results: untyped.NewBuffer(c.results), result: c.results.Make(1)}
}

// jobProgress is what a job forgets at a restart, where its call begins again.
type jobProgress struct {
	began     time.Duration
	repeats   int    // results to leave out, because an earlier run gave them
	repeated  uint32 // the sum of those left out so far
	differs   bool   // they were not the same
	err       error
	announced bool // it is in the crew's news
	untimed   bool
}

// reset readies a retired job for other events.
func (j *job) reset() {
	j.emitted, j.sum, j.done, j.retired = 0, 0, false, false
	j.jobProgress = jobProgress{}
}

// add gives the job the events from a place on, until it has size of them. It returns how
// many it took.
func (j *job) add(events untyped.Batch, from, size int) int {
	_, events = events.Cut(from)
	events, _ = events.Cut(min(events.Len(), max(size-j.events.Len(), 0))) // an earlier run may have gathered more
	j.events.Extend(events)
	j.first = j.events.Index[0]
	return events.Len()
}

// summon finds a worker for the next unstarted job. That worker summons the next,
// so quick calls do not wake them all. The caller holds c.mu.
func (c *crew) summon(ctx context.Context) {
	switch {
	case !c.unstarted.hasNext():
	case c.idle > 0:
		c.idle--
		c.work.Signal()
	case c.hired < c.Workers:
		c.hired++
		c.workers.Go(func() { c.serve(ctx) })
	}
}

// serve is a worker's goroutine.
func (c *crew) serve(ctx context.Context) {
	for j := c.next(ctx); j != nil; j = c.next(ctx) {
		c.stage.guard(func() error {
			c.do(ctx, j)
			return nil
		})
	}
}

// next waits for a job, and returns nil when the worker is to end.
func (c *crew) next(ctx context.Context) *job {
	c.mu.Lock()
	defer c.mu.Unlock()
	for ctx.Err() == nil && (!c.unstarted.hasNext() || c.frozen) {
		c.idle++
		c.work.Wait()
	}
	if ctx.Err() != nil {
		return nil
	}
	j := c.unstarted.next()
	c.active++
	c.summon(ctx)
	if c.unstarted.ready() == c.Workers-1 {
		c.stage.rouse() // the queue has room again
	}
	return j
}

// do runs one job.
func (c *crew) do(ctx context.Context, j *job) {
	p := c.stage.p
	var began, took time.Duration
	if !j.untimed {
		began = p.clock.elapsed()
	}
	in := j.events.Batch()
	in.Watermark = in.Index[in.Len()-1]
	err := c.invoke(ctx, j, in)
	if j.differs || j.repeats > 0 && err == nil {
		c.startOver(j)
		err = c.invoke(ctx, j, in)
	}
	if !j.untimed {
		took = p.clock.elapsed() - began
	}

	running := err != nil && ctx.Err() == nil && p.halted() == nil

	c.mu.Lock()
	defer c.mu.Unlock()
	c.deactivate()
	if !j.untimed {
		c.noteTime(float64(took) / float64(in.Len()) / float64(c.Workers))
	}
	if err != nil {
		j.err = c.describeFailure(j, err)
		c.unstarted.fail(j)
		if c.failure == nil && running && !only(err, ErrStopped) {
			c.failure = j.err
		}
	} else {
		j.done = true
		j.events.Reset()
		if !c.unstarted.finish(j) && c.unstarted.keyOf != nil {
			c.stage.rouse() // this worker may need a job from further ahead
		}
	}
	c.announce(j)
}

// invoke calls the crew's function once.
func (c *crew) invoke(ctx context.Context, j *job, in untyped.Batch) error {
	err := c.f(ctx, in, call{c, j, j.returns, ctx})
	j.emitting.Lock()
	defer j.emitting.Unlock()
	j.returns++
	return err
}

// startOver forgets what a job emitted in an earlier run, because its call now gives
// other results. To go by their number would lose some.
func (c *crew) startOver(j *job) {
	c.mu.Lock()
	defer c.mu.Unlock()
	j.emitted, j.sum, j.repeats, j.differs = 0, 0, 0, false
}

// passOver takes a result that an earlier run has emitted. After the last of those it
// stops the call if they were not the same.
func (c *crew) passOver(j *job, v unsafe.Pointer) error {
	j.repeats--
	j.repeated = c.addToSum(j.repeated, v)
	switch {
	case j.repeats > 0:
	case j.summed && j.repeated != j.sum:
		j.differs = true
		return ErrStopped
	default:
		c.mu.Lock()
		j.sum, j.summed = j.repeated, true
		c.mu.Unlock()
	}
	return nil
}

// addToSum adds a result to the checksum of a call.
func (c *crew) addToSum(sum uint32, v unsafe.Pointer) uint32 {
	c.summing.Lock()
	defer c.summing.Unlock()
	return c.summer.AddAt(sum, c.results.Reflect, v)
}

// noteTime moves the crew's time for each event toward a new measurement.
func (c *crew) noteTime(took float64) {
	if usual := c.callTime.get(); !math.IsInf(usual, 1) {
		took = usual + (took-usual)/4
	}
	c.callTime.set(took)
}

var errLateEmit = errors.New("emit was called after its function had returned")

// call is one call of a job, as its emit function sees it. That takes two steps, so that
// a result needs no allocation.
type call struct {
	crew *crew
	job  *job
	turn int
	ctx  context.Context
}

// beginEmit takes the job's lock, and returns the place for a result.
func (c call) beginEmit() unsafe.Pointer {
	c.job.emitting.Lock()
	return c.job.result.At(0)
}

// endEmit emits that result, and releases the lock.
func (c call) endEmit(at event.Index) error {
	j := c.job
	defer j.emitting.Unlock()
	defer j.result.Release()
	if j.returns != c.turn {
		return errLateEmit
	}
	return c.crew.emit(c.ctx, j, at, j.result.At(0))
}

// emit takes one result of a call, and waits if the job holds too many.
func (c *crew) emit(ctx context.Context, j *job, at event.Index, v unsafe.Pointer) error {
	if j.differs {
		return ErrStopped
	}
	if j.repeats > 0 {
		return c.passOver(j, v)
	}
	sum, summed := j.sum, !c.OneEach && c.stage.p.checkpointed()
	if summed {
		sum = c.addToSum(sum, v)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// A call's first results never wait, so that a checkpoint lets a plain map finish.
	if j.emitted >= j.events.Len() {
		c.awaitBuffer(ctx, j)
	}
	if ctx.Err() != nil {
		return ErrStopped
	}
	j.results.Push(at, v)
	j.emitted, j.sum, j.summed = j.emitted+1, sum, summed
	c.announce(j)
	return nil
}

// awaitBuffer waits until a job may hold another result. The call does not count as active
// meanwhile, since an endless one would otherwise keep every cut waiting. The caller holds c.mu.
func (c *crew) awaitBuffer(ctx context.Context, j *job) {
	if j.results.Len() < c.buffer && !c.frozen {
		return
	}
	c.deactivate()
	for (j.results.Len() >= c.buffer || c.frozen) && ctx.Err() == nil {
		c.room.Wait()
	}
	c.active++
}

// announce tells the stage's goroutine that a job has news, if it may act on
// them. The caller holds c.mu.
func (c *crew) announce(j *job) {
	if c.Unordered && !j.announced {
		j.announced = true
		c.news = append(c.news, j)
	}
	if c.Unordered || c.jobs[0] == j {
		c.stage.rouse()
	}
}
