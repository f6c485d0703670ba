// Package sizing decides how many events an edge holds, and how large its batches are.
// It is arithmetic alone, with no clock, lock or goroutine.
//
// An edge holds what its reader gets through in a fraction of a second: enough to keep
// both stages busy, and so little that a drain is quick. That is the least of
//
//   - the events that the reader handles in the edge's share of time,
//   - those that fit in its share of bytes,
//   - those whose results the edges below have room for, and
//   - a few times the last batch. As in TCP's slow start, a few quick events do not pass
//     for a quick reader.
package sizing

import (
	"math"
	"time"
)

// BatchesPerEdge is how many batches an edge holds.
const BatchesPerEdge = 4

// Policy is what is known of an edge before the run.
type Policy struct {
	Reader Reader
	// Time and Bytes are the edge's share of what a path through the graph may hold.
	Time  time.Duration
	Bytes int
	// Fixed, unless it is 0, is the capacity that the user gave it.
	Fixed                           int
	MinBatch, MaxBatch, MaxCapacity int
	// QueueLimit bounds a loan.
	QueueLimit int
	// HoldsBack says that the edges above grow no faster than this one.
	HoldsBack bool
}

// Size is how much an edge holds.
type Size struct {
	Capacity int // the writer waits once this many events are queued
	Batch    int // small batches are joined up to this many
	// Room is how many events the edge has use for. The edges above go by it.
	Room float64
}

// Unbounded is the Room of an edge that limits none above it.
const Unbounded = math.MaxFloat32

// First returns the size of an edge whose reader has not been measured.
func (p *Policy) First() Size { return p.bounded(Size{Room: 1}) }

// Next returns the size that follows a measurement.
func (p *Policy) Next(last Size, m Measure) Size {
	byTime := float64(p.Time) / m.Nanoseconds
	byOthers := min(float64(p.Bytes)/float64(m.Bytes), m.RoomBelow/m.Yield)
	slowStart := max(last.Capacity, p.growth(m.Seen)*min(m.Batch, p.MaxBatch))

	next := Size{Room: max(min(byTime, byOthers, Unbounded), 1)}
	next.Capacity = int(min(next.Room, float64(slowStart), float64(p.MaxCapacity)))
	// A reader that is slow for each batch needs large ones, however long they take.
	next.Batch = max(next.Capacity/BatchesPerEdge, int(max(min(float64(m.WorthABatch), byOthers/2, float64(p.MaxCapacity/2)), 1)))
	next.Capacity = max(next.Capacity, 2*next.Batch)
	if p.HoldsBack && p.Fixed == 0 && slowStart < p.MaxCapacity {
		next.Room = min(next.Room, float64(slowStart))
	}
	return p.bounded(next)
}

// growth returns how many times its last batch an edge may hold. A sink gets the least at
// first, since it may only be filling a buffer of its own. An operator can have more
// where the edges below hold it back.
func (p *Policy) growth(seen int64) int {
	switch {
	case p.HoldsBack && !p.Reader.isSink():
		return 64 * BatchesPerEdge
	case seen > 256:
		return 8 * BatchesPerEdge
	}
	return 2 * BatchesPerEdge
}

func (p *Policy) bounded(s Size) Size {
	s.Batch = min(max(s.Batch, p.MinBatch), p.MaxBatch)
	s.Capacity = min(max(s.Capacity, 2*p.MinBatch-1), p.MaxCapacity)
	if p.Fixed > 0 {
		s.Capacity = p.Fixed
	}
	return s
}

// AtLeast returns a size with room for so many events, whatever the reader's speed.
func (p *Policy) AtLeast(s Size, events int) Size {
	return Size{
		Capacity: max(s.Capacity, events),
		Batch:    max(s.Batch, min(events/BatchesPerEdge, p.MaxBatch)),
		Room:     max(s.Room, float64(events)),
	}
}
