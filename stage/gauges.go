package stage

import (
	"context"
	"runtime/pprof"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/braid/braid/internal/base/poll"
)

// gauges are what a stage shows of itself to other goroutines.
type gauges struct {
	waitsOn atomic.Pointer[edge]
	moved   atomic.Int64 // when it last got on, on the pipeline's clock
	waited  atomic.Int64 // the time that it has spent waiting for other stages
	polled  poll.Context // through which the loops over a batch tell that they get on

	forInput, forRoom  tally
	keys, timers, held atomic.Int64
	failures           atomic.Int64
	failedRun          atomic.Bool

	shown struct{ working, waiting, heldBack time.Duration } // by the last Stats; Pipeline.mu guards it
}

// tally adds up spells of time, and can be read during one. It holds twice their sum or, during a spell,
// twice that sum less the spell's start, plus 1.
type tally struct{ state atomic.Int64 }

func (t *tally) begin(now time.Duration) { t.state.Add(1 - 2*int64(now)) }
func (t *tally) end(now time.Duration)   { t.state.Add(2*int64(now) - 1) }

func (t *tally) read(now time.Duration) time.Duration {
	state := t.state.Load()
	return max(time.Duration(state>>1)+time.Duration(state&1)*now, 0)
}

// busy returns the time up to now in which the stage was not waiting for others.
func (n *node) busy(now time.Duration) time.Duration { return now - time.Duration(n.waited.Load()) }

// endWait accounts for a wait, and returns the time.
func (n *node) endWait(began time.Duration) time.Duration {
	now := n.touch()
	n.waited.Add(int64(now - began))
	return now
}

// callBegan returns when the oldest unfinished call of the stage's workers began, or nil.
func (n *node) callBegan() *time.Duration {
	if n.crew == nil {
		return nil
	}
	return n.crew.calling.Load()
}

// touch notes that the stage has got on, and returns the time.
func (n *node) touch() time.Duration {
	now := n.p.clock.elapsed()
	n.moved.Store(int64(now))
	return now
}

// labelled returns ctx with the labels by which a profile tells the stage's goroutines.
func (n *node) labelled(ctx context.Context) context.Context {
	name := n.name.Load()
	if name == nil {
		name = new(n.label())
	}
	if number, of := n.p.Partition(); of > 0 {
		return pprof.WithLabels(ctx, pprof.Labels("partition", strconv.Itoa(number), "stage", *name))
	}
	return pprof.WithLabels(ctx, pprof.Labels("stage", *name))
}

// Holding sets the keys, timers and held events that [Stats] shows for the stage.
func (s *Stage) Holding(keys, timers, events int) {
	s.keys.Store(int64(keys))
	s.timers.Store(int64(timers))
	s.held.Store(int64(events))
}

// CountFailure adds one to the stage's failures in [Stats], for one that does not fail the run.
func (s *Stage) CountFailure() { s.failures.Add(1) }

// CountFailure is [Stage.CountFailure], as for a write that is tried again. Any goroutine may call it.
func (r *Reader[T]) CountFailure() { r.c.to.failures.Add(1) }

// CountFailure is [Stage.CountFailure], as for a connection that was lost.
func (e *Emitter[T]) CountFailure() { e.e.node.failures.Add(1) }

// CountFailure is [Emitter.CountFailure].
func (all *Partitions[P, T]) CountFailure() { all.m.e.node.failures.Add(1) }

// Behind tells [Stats] how many records of its log the source has yet to read.
func (e *Emitter[T]) Behind(records int64) { e.e.behind.Store(records) }

// Behind is [Emitter.Behind], for all partitions together.
func (all *Partitions[P, T]) Behind(records int64) { all.m.e.behind.Store(records) }
