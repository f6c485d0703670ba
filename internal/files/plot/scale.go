package plot

import (
	"math"

	"github.com/braid/braid/event"
)

// extent is the range of the numbers it has been shown. The zero value is
// empty.
type extent[T event.Index | float64] struct {
	low, high T
	filled    bool
}

type (
	interval = extent[event.Index]
	bounds   = extent[float64]
)

func (e *extent[T]) include(v T) {
	if !e.filled {
		*e = extent[T]{v, v, true}
	}
	e.low, e.high = min(e.low, v), max(e.high, v)
}

func (e *extent[T]) join(other extent[T]) {
	if other.filled {
		e.include(other.low)
		e.include(other.high)
	}
}

// distance returns b - a for a <= b, which may not fit an int64.
func distance(a, b event.Index) uint64 { return uint64(b) - uint64(a) }

// indexScale maps an interval to the pixels from left to right.
type indexScale struct {
	interval
	left, right float64
}

func (s indexScale) pixel(i event.Index) float64 {
	if s.low == s.high {
		return (s.left + s.right) / 2
	}
	return s.left + s.length(distance(s.low, i))
}

// length returns the pixels that d indexes take.
func (s indexScale) length(d uint64) float64 {
	share := float64(d) / float64(max(distance(s.low, s.high), 1))
	return float64(share * (s.right - s.left))
}

// valueScale maps bounds to the pixels from bottom to top. It works on halves,
// since high - low may overflow.
type valueScale struct {
	bounds
	top, bottom float64
}

func (s valueScale) pixel(v float64) float64 {
	share := halfGap(s.low, v) / halfGap(s.low, s.high)
	return s.bottom - float64(share*(s.bottom-s.top))
}

// halfGap returns (high - low)/2, which cannot overflow.
func halfGap(low, high float64) float64 { return float64(high/2) - float64(low/2) }

// padded returns b with a margin, and wide enough for float64 to tell its
// ticks apart.
func padded(b bounds) bounds {
	size := max(math.Abs(b.low), math.Abs(b.high))
	margin := halfGap(b.low, b.high) / 10
	switch {
	case size == 0:
		margin = 1
	case b.low == b.high:
		margin = size / 100
	}
	margin = max(margin, size*1e-14, 1e-305)
	return bounds{max(b.low-margin, -math.MaxFloat64), min(b.high+margin, math.MaxFloat64), b.filled}
}
