package window

import (
	"math"

	"github.com/braid/braid/event"
)

// shapeTally is a shape as a reducer.
type shapeTally struct {
	shape `checkpoint:"shape"`
}

// shapeReducers returns the maker of reducers whose shape has a warm-up and a result.
func shapeReducers(warmup int, result func(*shape) float64) func() Reducer[float64, float64] {
	return func() Reducer[float64, float64] { return &shapeTally{shape{warmup: float64(warmup), result: result}} }
}

func (s *shapeTally) Add(_ []event.Index, in []float64) {
	for _, x := range in {
		if !math.IsNaN(x) {
			s.take(x)
		}
	}
}

func (s *shapeTally) Result() float64 { return s.current() }

func (s *shapeTally) Reset() { s.shape = shape{warmup: s.warmup, result: s.result} }

func (s *shapeTally) Merge(later Merger[float64, float64]) bool {
	other, ok := later.(*shapeTally)
	switch {
	case !ok || other.n == 0:
	case s.n == 0:
		s.shape = other.shape
	default:
		s.absorb(&other.shape)
	}
	return ok
}

// absorb adds the samples of a later shape. Neither is empty. Each side's sums are
// moved to the joint mean by the binomial theorem, and then added.
func (s *shape) absorb(later *shape) {
	n := s.n + later.n
	d := (later.mean.latest - s.mean.latest) + (later.mean.offset - s.mean.offset)
	if !(math.Abs(d) <= math.MaxFloat64) {
		d = math.NaN() // no spread about an infinite mean is defined
	}
	below, above := float64(-d*(later.n/n)), float64(d*(s.n/n))
	a2, a3, a4 := s.about(below)
	b2, b3, b4 := later.about(above)
	s.mean = nearMean{later.mean.latest, later.mean.offset - above}
	s.n, s.m2 = n, a2+b2
	if s.m2 == 0 && d != 0 {
		s.m2 = math.SmallestNonzeroFloat64 // as in scale.Square
	}
	if s.warmup > 1 {
		s.m3, s.m4 = a3+b3, a4+b4
	}
}

// about returns the sums of powers about a point that the mean lies d above.
func (s *shape) about(d float64) (m2, m3, m4 float64) {
	squares := float64(s.n * d * d)
	m2 = s.m2 + squares
	m3 = s.m3 + float64(d*(float64(3*s.m2)+squares))
	m4 = s.m4 + float64(d*(float64(4*s.m3)+float64(d*(float64(6*s.m2)+squares))))
	return m2, m3, m4
}
