package window

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/column"
	"github.com/braid/braid/internal/functions/opaque"
	"github.com/braid/braid/internal/functions/scale"
)

// EwMean is the exponentially weighted mean.
//
//	mean = Σw·x / Σw
func EwMean(decay Decay) Func[float64, float64] {
	return defineDecaying("EwMean", decay, 0, func(w weights) Stepper[float64, float64] { return &ewMean{weights: w} })
}

type ewMean struct {
	opaque.State `checkpoint:"-"`
	weights      weights  `checkpoint:"weights"`
	mean         nearMean `checkpoint:"mean"`
}

func (s *ewMean) Step(at event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	s.mean.move(x, s.weights.add(at))
	return s.mean.value()
}

func (s *ewMean) Run(at []event.Index, in, out []float64) { runSettling(s, &s.weights, at, in, out) }

func (s *ewMean) settled(keep float64, in, out []float64) (i int) {
	mean := s.mean
	out = out[:len(in)]
	for ; i < len(in); i++ {
		next, _ := mean.after(in[i], keep)
		if !ordinary(next.offset) {
			break
		}
		mean, out[i] = next, next.latest+next.offset
	}
	s.mean = mean
	return i
}

// EwRms is the exponentially weighted root mean square.
//
//	rms = √(Σw·x² / Σw)
func EwRms(decay Decay) Func[float64, float64] {
	return defineDecaying("EwRms", decay, 0, func(w weights) Stepper[float64, float64] { return &ewRms{squares: ewMean{weights: w}} })
}

type ewRms struct {
	opaque.State `checkpoint:"-"`
	squares      ewMean `checkpoint:"squares"`
	faint        bool   `checkpoint:"faint"`      // whether the latest sample other than 0 left too small a mean
	overflowed   bool   `checkpoint:"overflowed"` // whether the square of a finite sample has
}

func (s *ewRms) Step(at event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	square := float64(x * x)
	mean := s.squares.Step(at, square)
	if x != 0 {
		s.faint = mean < scale.Least
	}
	if math.IsInf(square, 0) && !math.IsInf(x, 0) {
		s.overflowed = true
	}
	if s.faint || s.overflowed {
		return math.NaN()
	}
	// Rounding can leave a mean that has decayed to almost nothing below 0.
	return math.Sqrt(max(mean, 0))
}

func (s *ewRms) Run(at []event.Index, in, out []float64) {
	runSettling(s, &s.squares.weights, at, in, out)
}

func (s *ewRms) settled(keep float64, in, out []float64) (i int) {
	if s.faint || s.overflowed {
		return 0
	}
	mean := s.squares.mean
	out = out[:len(in)]
	for ; i < len(in); i++ {
		next, _ := mean.after(float64(in[i]*in[i]), keep)
		value := next.latest + next.offset
		if !ordinary(next.offset) || !(value >= scale.Least) {
			break
		}
		mean, out[i] = next, value
	}
	column.Roots(out[:i])
	s.squares.mean = mean
	return i
}

// EwVar is the exponentially weighted sample variance.
//
//	var = Σw·(x − mean)² / (Σw − Σw²/Σw)
func EwVar(decay Decay) Func[float64, float64] { return defineEwSpread("EwVar", decay, asVariance) }

// EwStd is the square root of [EwVar].
func EwStd(decay Decay) Func[float64, float64] { return defineEwSpread("EwStd", decay, asStd) }

// EwZscore is the newest sample's distance from [EwMean] in units of [EwStd],
// both of which include it. It is NaN while the samples are all equal.
func EwZscore(decay Decay) Func[float64, float64] { return defineEwSpread("EwZscore", decay, asZscore) }

func defineEwSpread(name string, d Decay, form spreadForm) Func[float64, float64] {
	return defineDecaying(name, d, 1, func(w weights) Stepper[float64, float64] { return &ewSpread{weights: w, form: form} })
}

// spreadForm says what a function makes of a variance.
type spreadForm uint8

const (
	asVariance spreadForm = iota
	asStd
	asZscore
)

// of returns the result for a sample that lies offset below the mean.
func (f spreadForm) of(variance, offset float64) float64 {
	switch f {
	case asVariance:
		return variance
	case asStd:
		return math.Sqrt(variance)
	}
	return (0 - offset) / math.Sqrt(variance)
}

// ewMoments is a weighted mean, and the weighted sum of squares about it.
type ewMoments struct {
	mean    nearMean `checkpoint:"mean"`
	squares float64  `checkpoint:"squares"`
	// faint says that the latest change in the samples left too small a sum. That
	// tells samples of a tiny scale from a sum that has faded in a long calm.
	faint bool `checkpoint:"faint"`
}

// add takes in x, and returns its distance from the mean before it.
func (m *ewMoments) add(w *weights, x, keep float64) float64 {
	changed := x != m.mean.latest
	d := m.mean.move(x, keep)
	m.squares = w.accrue(m.squares, d, d, keep)
	if changed || keep == 0 {
		m.faint = m.squares < scale.Least && keep > 0
	}
	return d
}

type ewSpread struct {
	opaque.State `checkpoint:"-"`
	weights      weights    `checkpoint:"weights"`
	moments      ewMoments  `checkpoint:"moments"`
	form         spreadForm `checkpoint:"-"`
}

func (s *ewSpread) Step(at event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	m := &s.moments
	m.add(&s.weights, x, s.weights.add(at))
	variance := s.weights.unbiased(m.squares)
	if m.faint || variance > math.MaxFloat64 || s.form == asZscore && m.squares < scale.Least {
		return math.NaN()
	}
	return s.form.of(variance, m.mean.offset)
}

func (s *ewSpread) Run(at []event.Index, in, out []float64) { runSettling(s, &s.weights, at, in, out) }

func (s *ewSpread) settled(keep float64, in, out []float64) (i int) {
	if s.moments.faint || !ordinary(s.moments.squares*s.weights.retained) {
		return 0
	}
	mean, squares, form := s.moments.mean, s.moments.squares, s.form
	retained, total, cross := s.weights.retained, s.weights.total, s.weights.cross
	out = out[:len(in)]
	for ; i < len(in); i++ {
		next, d := mean.after(in[i], keep)
		sum := float64(squares*retained) + float64(d*d*keep)
		variance := sum * total / cross
		if !(sum >= scale.Least && variance <= math.MaxFloat64) || !ordinary(next.offset) {
			break
		}
		mean, squares, out[i] = next, sum, variance
		if form == asZscore {
			out[i] = form.of(variance, next.offset)
		}
	}
	if form == asStd {
		column.Roots(out[:i])
	}
	s.moments.mean, s.moments.squares = mean, squares
	return i
}
