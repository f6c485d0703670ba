package stage

import (
	"context"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// Partitioned is [Resumable] for a log in several partitions, each with a position of type P.
// Run opens the partitions and adds their records, from any goroutines. The stream has their
// events in index order. Ties go by the partitions' names, with numbers in those compared as
// numbers, and then by the order within a partition.
//
// The config's Lateness, MaxJump and IdleTimeout hold for each partition by itself. So one
// that lags makes no event late: the stream waits for it. The stream also waits for one that
// is silent or empty, unless that is caught up and has been for the IdleTimeout. With OnArrival,
// or the kind Positional, events are taken as they come.
//
// The stream ends when run has returned nil and its records have been used. The context ends
// as that of a [Source] does, and as soon as the stream has failed.
func Partitioned[P, T any](p *Pipeline, c SourceConfig, run func(ctx context.Context, all *Partitions[P, T]) error) Stream[T] {
	m := newPartitions(c, untyped.TypeOf[P](), untyped.TypeOf[T](), run != nil)
	return Stream[T]{h: m.e.wire(p, func(ctx context.Context) error {
		return m.run(ctx, func(ctx context.Context) error { return run(ctx, &Partitions[P, T]{m}) })
	})}
}

// Partitions are those of a [Partitioned] source. Its methods are safe for concurrent use.
type Partitions[P, T any] struct{ m *partitions }

// Open returns the partitions of some names, and adds those that are new. The stream starts
// with the first call, so give that all there are. An event of one that is added later is late
// if the stream has gone past it.
func (all *Partitions[P, T]) Open(names ...string) []Partition[P, T] {
	opened := make([]Partition[P, T], len(names))
	for i, part := range all.m.open(names) {
		opened[i].p = part
	}
	return opened
}

// Restored returns the positions from which this run is to go on, by the partitions' names.
// One that is not opened again keeps its position, and the stream does not wait for it.
func (all *Partitions[P, T]) Restored() map[string]P { return typedPositions[P](all.m.restored) }

// OnSaved is [Place.OnSaved], with the positions of all partitions that have one.
func (all *Partitions[P, T]) OnSaved(f func(map[string]P) error) {
	all.m.setOnSaved(func(saved positions) error { return f(typedPositions[P](saved)) })
}

func typedPositions[P any](saved positions) map[string]P {
	typed := make(map[string]P, len(saved))
	for name, at := range saved {
		typed[name] = *(*P)(at)
	}
	return typed
}

// Checkpointed reports whether the pipeline takes checkpoints.
func (all *Partitions[P, T]) Checkpointed() bool { return all.m.e.node.p.checkpointed() }

// CountDropped is [Emitter.CountDropped].
func (all *Partitions[P, T]) CountDropped(n int) { all.m.e.dropped.Add(int64(n)) }

// Progress is [Emitter.Progress].
func (all *Partitions[P, T]) Progress(read, total int64) { all.m.e.progress(read, total) }

// Partition is one of the [Partitions]. Its methods are safe for concurrent use.
type Partition[P, T any] struct{ p *partition }

// Add queues the events of one record, which may have none, and the position that follows it.
// Nothing that the position refers to may change afterwards. Bytes is about how much memory the
// events refer to, such as the size of the record.
//
// A checkpoint has a position once the stream has come to its record. To save where a partition
// begins, such as at the end of its log, first add that position with no events.
//
// It never waits for the pipeline. So stop reading a partition that is [Partition.Ahead].
func (p Partition[P, T]) Add(next P, bytes int, events ...event.Event[T]) {
	*(*P)(p.p.beginAdd(len(events))) = next
	for i := range events {
		*(*T)(p.p.m.value.At(0)) = events[i].Value
		p.p.addEvent(events[i].Index)
	}
	p.p.endAdd(len(events), bytes)
}

// Ahead reports whether the partition has its share of 32 MiB queued. If none that is ahead is
// read, a backlog takes no more memory than that.
func (p Partition[P, T]) Ahead() bool { return p.p.ahead() }

// Wait waits until the partition has room for half its share, or ctx has ended.
func (p Partition[P, T]) Wait(ctx context.Context) error { return p.p.wait(ctx) }

// CaughtUp says whether the source is connected, and has added all that the partition holds. It
// starts as false.
func (p Partition[P, T]) CaughtUp(is bool) { p.p.setCaughtUp(is) }

// End says that the partition has no more records in this run, so that the stream does not wait
// for it.
func (p Partition[P, T]) End() { p.p.end() }

// positions are those of partitions, by their names.
type positions map[string]unsafe.Pointer
