package window

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/opaque"
)

// Increase is how far a counter has risen since its first sample. A sample below
// the one before means that the counter was reset, and has risen from 0.
//
//	counter   5  8  2  6
//	increase  0  3  5  9
//
// As a reducer it measures from a bar's first sample to its last. To count the
// rise between bars too, apply it to the stream, reduce that with [Last], and
// take the [Diff].
func Increase() Func[float64, float64] {
	return defineTally[float64, float64, increaseTally]("Increase()")
}

type increaseTally struct {
	opaque.State `checkpoint:"-"`
	banked       wideSum `checkpoint:"banked"` // the counter before each reset, less its first sample
	latest       float64 `checkpoint:"latest"`
	started      bool    `checkpoint:"started"`
}

func (s *increaseTally) Step(_ event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	s.take(x)
	return s.Result()
}

func (s *increaseTally) Add(_ []event.Index, in []float64) {
	for _, x := range in {
		if !math.IsNaN(x) {
			s.take(x)
		}
	}
}

func (s *increaseTally) take(x float64) {
	switch {
	case !s.started:
		s.banked, s.started = s.banked.plus(-x), true
	case x < s.latest:
		s.banked = s.banked.plus(s.latest)
	}
	s.latest = x
}

func (s *increaseTally) Result() float64 {
	if !s.started {
		return math.NaN()
	}
	return s.banked.plus(s.latest).value()
}

func (s *increaseTally) Reset() { *s = increaseTally{} }

// TimeWeightedMean is the mean of a level that holds each sample until the next,
// from the first sample's index to the latest. So the latest sample has no weight
// yet, and the result is that sample while no time has passed. As a reducer it
// covers the time from a bar's first sample to its last.
//
//	mean = Σ x′·(t − t′) / Σ (t − t′)
func TimeWeightedMean() Func[float64, float64] {
	f := defineTally[float64, float64, heldTally]("TimeWeightedMean()")
	f.def.Index = event.Ticks
	return f
}

type heldTally struct {
	opaque.State `checkpoint:"-"`
	area         wideSum `checkpoint:"area"`
	elapsed      wideSum `checkpoint:"elapsed"`
	level        float64 `checkpoint:"level"`
	// Of the first sample and the latest.
	first   event.Index `checkpoint:"first"`
	since   event.Index `checkpoint:"since"`
	started bool        `checkpoint:"started"`
}

func (s *heldTally) Step(at event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	s.take(at, x)
	return s.Result()
}

func (s *heldTally) Add(at []event.Index, in []float64) {
	for i, x := range in {
		if !math.IsNaN(x) {
			s.take(at[i], x)
		}
	}
}

func (s *heldTally) take(at event.Index, x float64) {
	if !s.started {
		s.first = at
	} else if at > s.since {
		held := float64(offset.Between(s.since, at))
		s.area, s.elapsed = s.area.plusProduct(s.level, held), s.elapsed.plus(held)
	}
	s.level, s.since, s.started = x, at, true
}

func (s *heldTally) Result() float64 {
	switch {
	case !s.started:
		return math.NaN()
	case s.elapsed.value() == 0:
		return s.level
	}
	return s.area.over(s.elapsed)
}

func (s *heldTally) Reset() { *s = heldTally{} }

func (s *heldTally) Merge(later Merger[float64, float64]) bool {
	other, ok := later.(*heldTally)
	if ok && other.started {
		s.take(other.first, other.level)
		s.area, s.elapsed, s.since = s.area.plusSum(other.area), s.elapsed.plusSum(other.elapsed), other.since
	}
	return ok
}
