package stage

import (
	"errors"
	"fmt"
	"time"

	"github.com/braid/braid/internal/checkpoints/image"
	"github.com/braid/braid/stage/internal/sizing"
)

// Option configures a [Pipeline].
type Option struct {
	set func(*settings)
	err error
}

// settings holds the options. Zero stands for the default.
type settings struct {
	batch, capacity, limit   int
	heartbeat                time.Duration
	drainGrace, suspendGrace time.Duration

	store   Store // for checkpoints
	alone   bool  // it is a folder, to be locked
	every   time.Duration
	changes image.Rules
	version int

	partition, partitions int

	// These follow from the graph.
	sizedByHand bool
	everyEdge   sizing.Policy // what all edges have in common
}

// check reports options that do not suit each other.
func (s *settings) check() error {
	switch {
	case s.drainGrace > 0 && s.suspendGrace > 0:
		return errors.New("stage.DrainOnCancel and stage.SuspendOnCancel exclude each other")
	case s.store == nil && (s.suspendGrace > 0 || s.changes.AllowChanges):
		return errors.New("stage.SuspendOnCancel and stage.AllowChanges need the option stage.Checkpoints")
	}
	return nil
}

const (
	defaultLimit     = 1 << 24
	defaultHeartbeat = 100 * time.Millisecond

	// By default an edge holds up to four batches of maxBatch events. In a
	// large graph batches shrink, so that all edges hold about eventBudget.
	maxBatch    = 8192
	minBatch    = 64
	eventBudget = 1 << 21

	// Batches of wider values than numbers and candles take about this many bytes, so that one
	// is still in the processor's cache when its reader comes to it.
	wideValue, batchBytes = 48, 128 << 10

	// All edges along the longest path together hold about this much work, and this
	// many bytes. Each gets an equal share.
	pathTime    = 200 * time.Millisecond
	pathBytes   = 64 << 20
	minEdgeTime = 2 * time.Millisecond
)

func positive[N int | time.Duration](name string, n N, set func(*settings)) Option {
	if n < 1 {
		return Option{err: fmt.Errorf("stage.%s(%v): must be positive", name, n)}
	}
	return Option{set: set}
}

// BatchSize sets how many events a stage gathers, when it has that many at hand,
// before it sends them. Edges then hold four batches, unless [Capacity] is given.
// Without either, batches follow their readers, up to 8,192 events, and fewer in a
// graph of more than 64 edges. Results never depend on it.
func BatchSize(events int) Option {
	return positive("BatchSize", events, func(s *settings) { s.batch = min(events, defaultLimit) })
}

// Capacity sets how many events every edge holds before its writer waits. By
// default each edge follows its reader: it starts at one event, and grows to what
// the reader gets through in a fraction of a second, up to four batches. For a
// single edge, use [Stream.Buffered].
//
// By default the edges along a path also hold at most about 64 MiB. Bytes are counted in
// all that a sample of the values reaches. Maps and interfaces behind a pointer are not
// weighed, since another goroutine may be writing to them. A join that waits takes such a
// value to be 256 KiB.
//
// A reader that turns slow must first work off what its edges took in while it was fast. A
// join that waits for one input is not slow, so after 100 ms its other inputs get the full
// size. So does a sink that stands still for 5 s, as one does whose channel is not being
// read yet.
func Capacity(events int) Option {
	return positive("Capacity", events, func(s *settings) { s.capacity = events })
}

// QueueLimit sets how many events an edge may grow to hold to avoid a deadlock,
// and how many a source may hold to reorder them. Past it the run fails. The
// default is 16,777,216.
//
// It is also the only bound on an edge that awaits its turn behind another stream, and on
// one that leads only to an unread function of yours behind a join.
func QueueLimit(events int) Option {
	return positive("QueueLimit", events, func(s *settings) { s.limit = events })
}

// Heartbeat sets how often the watermarks of silent live sources move on. Beats
// fall on multiples of the period, so a bar whose width is a multiple closes on
// time. The default is 100 ms.
func Heartbeat(period time.Duration) Option {
	return positive("Heartbeat", period, func(s *settings) { s.heartbeat = period })
}

// DrainOnCancel turns the end of Run's context into a [Pipeline.Drain]. If the
// drain finishes within the deadline, Run returns nil. If not, the run is
// cancelled with [context.DeadlineExceeded].
//
// A drain flushes partial results, so a service with [Checkpoints] wants
// [SuspendOnCancel].
func DrainOnCancel(deadline time.Duration) Option {
	return positive("DrainOnCancel", deadline, func(s *settings) { s.drainGrace = deadline })
}
