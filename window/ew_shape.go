package window

import (
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/opaque"
	"github.com/braid/braid/internal/functions/scale"
)

// EwCount is the effective number of samples behind an exponentially weighted
// function: so many of equal weight would give a mean that is as precise. It rises
// from 1 towards the span of [BySpan].
//
//	n = (Σw)² / Σw²
func EwCount(decay Decay) Func[float64, float64] {
	return defineDecaying("EwCount", decay, 0, func(w weights) Stepper[float64, float64] { return &ewCount{weights: w} })
}

type ewCount struct {
	opaque.State `checkpoint:"-"`
	weights      weights `checkpoint:"weights"`
}

func (s *ewCount) Step(at event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	s.weights.add(at)
	return s.weights.count()
}

func (s *ewCount) runWrapped(at []event.Index, in, out []float64) {
	runSettling(s, &s.weights, at, in, out)
}

func (s *ewCount) settled(_ float64, in, out []float64) (i int) {
	for n := s.weights.count(); i < len(in) && !math.IsNaN(in[i]); i++ {
		out[i] = n
	}
	return i
}

// count returns the effective number of samples.
func (w *weights) count() float64 {
	square := float64(w.total * w.total)
	return square / (square - w.cross)
}

// EwSkew is [RollingSkew] with weighted central moments, and [EwCount] for n. It is
// NaN until that is above 2, so a decay that never gets there is an error.
func EwSkew(decay Decay) Func[float64, float64] {
	return defineEwShape("EwSkew", decay, 2)
}

// EwKurt is [RollingKurt] in the manner of [EwSkew]. It is NaN until n is above 3.
func EwKurt(decay Decay) Func[float64, float64] {
	return defineEwShape("EwKurt", decay, 3)
}

// defineEwShape makes a function that needs an effective count above least.
func defineEwShape(name string, d Decay, least float64) Func[float64, float64] {
	// The count reaches its limit in a few dozen samples if that is anywhere near
	// least. At one index nothing decays, which gives the shortest warm-up.
	const patience = 1000
	trial, warmup := weights{retained: d.retained, halfLife: d.halfLife}, 0
	for trial.add(0); !(trial.count() > least) && warmup < patience; warmup++ {
		trial.add(0)
	}
	limit := (1 + d.retained) / (1 - d.retained)
	if d.err == nil && d.halfLife == 0 && (warmup == patience || limit <= least) {
		d.err = fmt.Errorf("the decay is too fast: its span must be above %v", least)
	}
	return defineDecaying(name, d, warmup, func(w weights) Stepper[float64, float64] {
		return &ewShape{weights: w, least: least}
	})
}

type ewShape struct {
	opaque.State `checkpoint:"-"`
	weights      weights  `checkpoint:"weights"`
	mean         nearMean `checkpoint:"mean"`
	// The weighted means of the powers of x − mean
	m2    float64 `checkpoint:"m2"`
	m3    float64 `checkpoint:"m3"`
	m4    float64 `checkpoint:"m4"`
	least float64 `checkpoint:"-"` // 2 for the skewness, and 3 for the kurtosis
}

func (s *ewShape) Step(at event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	keep := s.weights.add(at)
	d := s.mean.move(x, keep)
	if keep == 0 {
		s.m2, s.m3, s.m4 = 0, 0, 0
	}
	s.take(d, keep, 1/s.weights.total)
	if n := s.weights.count(); n > s.least {
		return s.result(n, math.Sqrt(n*(n-1)))
	}
	return math.NaN()
}

func (s *ewShape) runWrapped(at []event.Index, in, out []float64) {
	runSettling(s, &s.weights, at, in, out)
}

func (s *ewShape) settled(keep float64, in, out []float64) (i int) {
	n, share := s.weights.count(), 1/s.weights.total
	root := math.Sqrt(n * (n - 1))
	for ; i < len(in) && n > s.least; i++ {
		next, d := s.mean.after(in[i], keep)
		if !ordinary(next.offset) {
			break
		}
		s.mean = next
		s.take(d, keep, share)
		out[i] = s.result(n, root)
	}
	return i
}

// take adds a sample that lay d from the mean, and has a share of the weight.
func (s *ewShape) take(d, keep, share float64) {
	// The mean moves by shift, which leaves the sample at the distance rest from it.
	shift, rest := float64(share*d), float64(keep*d)
	shift2, rest2 := float64(shift*shift), float64(rest*rest)
	m2 := s.m2 + shift2
	m3 := s.m3 - float64(shift*(float64(3*s.m2)+shift2))
	m4 := s.m4 - float64(4*shift*s.m3) + float64(shift2*(float64(6*s.m2)+shift2))
	s.m2 = shrink(m2, keep) + float64(share*rest2)
	s.m3 = shrink(m3, keep) + float64(share*rest2*rest)
	s.m4 = shrink(m4, keep) + float64(share*rest2*rest2)
}

// result takes the effective count, and √(n(n − 1)).
func (s *ewShape) result(n, root float64) float64 {
	if s.least == 2 {
		return scale.Finite(scale.Ratio(s.m3, s.m2*math.Sqrt(s.m2)) * root / (n - 2))
	}
	excess := float64((n+1)*scale.Ratio(s.m4, s.m2*s.m2)) - float64(3*(n-1))
	return scale.Finite(excess * (n - 1) / ((n - 2) * (n - 3)))
}
