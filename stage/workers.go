package stage

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/queue"
)

// Workers makes a stage that gives one output for each input, with a function
// that may block. Up to n calls run at once. Results keep their order, and each
// is sent as soon as those before it are done. Any error from f, even
// [ErrStopped], fails the run and names the event's index.
func Workers[A, B any](from Stream[A], spec Spec, n int, f func(context.Context, event.Event[A]) (B, error)) Stream[B] {
	if n < 1 {
		spec.Err = errors.Join(spec.Err, fmt.Errorf("%d workers: there must be at least 1", n))
	}
	s := New(oneToOne(spec, f == nil))
	in, out := In(s, from), Out[B](s)
	s.run = func(ctx context.Context) error {
		if err := s.begin(); err != nil {
			return err
		}
		c := &crew[A, B]{stage: s, out: out.out, f: f, mark: nothing,
			hands: make(chan struct{}, n), lead: make(chan struct{}, min(n, math.MaxInt/leadPerWorker)*leadPerWorker)}
		defer c.calls.Wait()
		for {
			if err := c.dispatch(ctx, in.Take()); err != nil || in.c.ending != flowing {
				s.cut = in.c.ending == cutShort
				return err
			}
			if err := in.read(); err != nil {
				return err
			}
		}
	}
	s.join()
	return out.Stream()
}

// leadPerWorker bounds how far the other calls may run ahead of a slow one.
const leadPerWorker = 8

type crew[A, B any] struct {
	stage *Stage
	out   *outlet[B]
	f     func(context.Context, event.Event[A]) (B, error)
	calls sync.WaitGroup
	hands chan struct{} // a token for each running call
	lead  chan struct{} // a token for each result not yet sent

	mu   sync.Mutex
	jobs queue.FIFO[*job[B]]
	mark event.Index // holds for all that follows the jobs
}

type job[B any] struct {
	at    [1]event.Index
	value [1]B
	began time.Duration
	done  bool
}

func (c *crew[A, B]) dispatch(ctx context.Context, b event.Batch[A]) error {
	for e := range b.All() {
		c.stage.awaitRoom()
		if !acquire(ctx, c.lead) || !acquire(ctx, c.hands) {
			return ErrStopped
		}
		j := &job[B]{at: [1]event.Index{e.Index}, began: c.stage.p.clock.elapsed()}
		c.update(func() { c.jobs.Push(j) })
		call := func() { c.stage.guard(func() error { return c.call(ctx, e, j) }) }
		if cap(c.hands) == 1 {
			call()
		} else {
			c.calls.Go(call)
		}
	}
	c.update(func() { c.mark = b.Watermark })
	return nil
}

func acquire(ctx context.Context, tokens chan struct{}) bool {
	select {
	case tokens <- struct{}{}:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

func (c *crew[A, B]) call(ctx context.Context, e event.Event[A], j *job[B]) (err error) {
	if j.value[0], err = c.f(ctx, e); err != nil {
		err = fmt.Errorf("at index %s: %w", c.out.info().Kind.Format(e.Index), err)
		if errors.Is(err, ErrStopped) && ctx.Err() == nil {
			c.stage.fail(err) // later calls are under way, so there is no clean place to stop
		}
		return err
	}
	c.update(func() { j.done = true })
	<-c.hands
	return nil
}

// update makes a change, then sends the results that are next in order.
func (c *crew[A, B]) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	for c.jobs.Len() > 0 && (*c.jobs.At(0)).done {
		j := c.jobs.Pop()
		p := parcel[B]{Batch: event.Batch[B]{Index: j.at[:], Values: j.value[:], Watermark: j.at[0]}, private: true}
		if c.jobs.Len() == 0 {
			p.Watermark = max(p.Watermark, c.mark)
		}
		c.out.send(&p)
		<-c.lead
	}
	if c.jobs.Len() == 0 {
		c.stage.calling.Store(nil)
		c.out.advance(c.mark)
	} else {
		oldest := *c.jobs.At(0)
		c.stage.calling.Store(&oldest.began)
		c.out.advance(oldest.at[0])
	}
}
