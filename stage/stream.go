package stage

import (
	"cmp"
	"fmt"
	"math"

	"github.com/braid/braid/event"
)

// Stream is a stage's output: events of type T in index order. It is a handle
// for wiring, and any number of stages may read it.
type Stream[T any] struct {
	_ [0]*T
	h *handle // nil in the zero Stream, and never changed
}

// handle is a Stream without its type.
type handle struct {
	port *port
	// These are for the edge to the stage that is given this handle.
	reader   string
	capacity int
	err      error
}

// node returns the stage that makes the stream, or nil if that is in no pipeline.
func (h *handle) node() *node {
	if h == nil || h.port == nil || h.port.node.p == nil {
		return nil
	}
	return h.port.node
}

// These methods are not inlined, or each type of stream would get a copy of them.

//go:noinline
func (h *handle) name(name string) {
	if h != nil && h.port != nil {
		h.port.node.name.Store(&name)
	}
}

func (h *handle) clone() *handle { return new(*cmp.Or(h, new(handle))) }

//go:noinline
func (h *handle) readBy(name string) *handle {
	h = h.clone()
	h.reader = name
	return h
}

//go:noinline
func (h *handle) buffered(events int) *handle {
	h = h.clone()
	h.capacity, h.err = events, nil
	if events < 1 {
		h.err = fmt.Errorf("Stream.Buffered(%d): must be positive", events)
	}
	return h
}

//go:noinline
func (h *handle) checkpointed() bool { return h.node() != nil && h.node().p.checkpointed() }

func (h *handle) stats() Stats {
	n := h.node()
	if n == nil {
		return Stats{State: NotStarted}
	}
	n.p.mu.Lock()
	defer n.p.mu.Unlock()
	stats, _ := n.stats()
	return stats
}

// Named names the stage that makes s, for errors, graphs and snapshots, and
// returns s.
func (s Stream[T]) Named(name string) Stream[T] {
	s.h.name(name)
	return s
}

// ReadBy returns a handle on s that names the stage it is given to. It is the
// way to name a sink.
func (s Stream[T]) ReadBy(name string) Stream[T] {
	s.h = s.h.readBy(name)
	return s
}

// Buffered returns a handle on s whose edge, to the stage that it is given to,
// holds a number of events however slow that stage is. It is the way to ride out
// a slow database.
func (s Stream[T]) Buffered(events int) Stream[T] {
	s.h = s.h.buffered(events)
	return s
}

// Checkpointed reports whether the stream's pipeline takes checkpoints, for a sink
// that must know at wiring.
func (s Stream[T]) Checkpointed() bool { return s.h.checkpointed() }

// Stats describes the stage that makes s.
func (s Stream[T]) Stats() Stats { return s.h.stats() }

// Info is what is known of a stream besides its type.
type Info struct {
	Kind event.Kind
	// Columns names the columns of a stream of rows, if they have names. Where a
	// value holds rows, as a pair may, the names hold for each of them.
	Columns []string
	// MaxLen, if positive, is a bound on the number of events that is usually
	// close, so that a collector can allocate once.
	MaxLen int
	// Bars describes the buckets of a stream of bars, and is empty for any other.
	Bars string
	// StartStamped is true for bars that are stamped at their start.
	StartStamped bool
}

// nothing is the watermark that promises nothing.
const nothing event.Index = math.MinInt64
