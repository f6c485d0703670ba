package window

import (
	"errors"
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/scale"
)

// EwAlpha is the intercept of the line whose slope is [EwBeta].
//
//	alpha = mean a − beta·mean b
func EwAlpha(decay Decay) Func[event.Pair[float64, float64], float64] {
	return defineEwPair("EwAlpha", decay, asAlpha)
}

// EwSpread is the newest A, less as much of B as hedges it by [EwBeta].
//
//	spread = a − beta·b
func EwSpread(decay Decay) Func[event.Pair[float64, float64], float64] {
	return defineEwPair("EwSpread", decay, asHedged)
}

// BayesianFit is the line A = Slope·B + Intercept, and what it expected.
type BayesianFit struct {
	Slope, Intercept float64
	// Forecast is the newest A as predicted from its B and the earlier pairs, and
	// Deviation is the standard deviation of that prediction.
	Forecast, Deviation float64
}

// BayesianRegression fits A on B with weights that decay, and a prior that pulls
// the slope and the intercept towards 0. So it answers from the first pair, and
// says how unsure it is. precision is the weight of that prior, and sigma the
// noise to expect before there are data. With φ = (B, 1):
//
//	Λ = precision·I + Σw·φφᵀ,  η = Σw·φ·A,  (Slope, Intercept) = μ = Λ⁻¹η
//	a = 2 + Σw/2,  b = sigma² + (Σw·A² − μ·η)/2
//	Forecast = μ·φ,  Deviation = √(b/(a − 1)·(1 + φᵀΛ⁻¹φ))
//
// The sums for the last line leave out the newest pair.
func BayesianRegression(decay Decay, precision, sigma float64) Func[event.Pair[float64, float64], BayesianFit] {
	like := EwBeta(decay).def
	d := Definition[event.Pair[float64, float64], BayesianFit]{
		Name:  fmt.Sprintf("BayesianRegression(%s, %v, %v)", decay.name, precision, sigma),
		Err:   like.Err,
		Index: like.Index,
	}
	if !(min(precision, sigma) > 0) || math.IsInf(max(precision, sigma), 0) {
		d.Err = errors.Join(d.Err, errors.New("the precision and sigma must be finite and above 0"))
	}
	return fromFormula(d, func() formula.Formula[event.Pair[float64, float64], BayesianFit] {
		return &bayesian{precision: precision, noise: sigma * sigma, weights: weights{retained: decay.retained, halfLife: decay.halfLife}}
	})
}

// bayesian keeps its sums about the means, so that a high level costs no digits.
type bayesian struct {
	precision, noise float64  `checkpoint:"-"`
	weights          weights  `checkpoint:"weights"`
	a                nearMean `checkpoint:"a"`
	b                nearMean `checkpoint:"b"`
	aa               float64  `checkpoint:"aa"`
	ab               float64  `checkpoint:"ab"`
	bb               float64  `checkpoint:"bb"`
}

func (s *bayesian) Run(at []event.Index, in []event.Pair[float64, float64], out []BayesianFit) {
	w := &s.weights
	keep, settled := w.limit()
	var before, after evidence
	for i, v := range in {
		if !settled {
			var index event.Index
			if at != nil {
				index = at[i]
			}
			keep = w.add(index)
		}
		if !settled || i == 0 {
			before, after = s.evidenceOf(float64(keep*w.total)), s.evidenceOf(w.total)
		}
		forecast, deviation := s.forecast(before, w.retained, v.B)

		da, db := s.a.move(v.A, keep), s.b.move(v.B, keep)
		s.aa, s.ab, s.bb = w.accrue(s.aa, da, da, keep), w.accrue(s.ab, da, db, keep), w.accrue(s.bb, db, db, keep)
		slope, gap, _ := s.solve(after.pull, 1)
		out[i] = BayesianFit{slope, gap * w.total / (w.total + s.precision), forecast, deviation}
	}
}

// evidence is what follows from the samples' weight alone.
type evidence struct {
	weight float64
	pull   float64 // of the intercept's prior on the line
	share  float64 // of the data in the intercept
	doubt  float64 // the variance of a forecast at the mean, over that of the noise
}

func (s *bayesian) evidenceOf(weight float64) evidence {
	both := weight + s.precision
	return evidence{weight, weight * s.precision / both, weight / both, 1 + 1/both}
}

// solve fits the sums, aged by a factor. It returns the slope, mean A − slope·mean B,
// and the precision of the slope.
func (s *bayesian) solve(pull, aged float64) (slope, gap, certainty float64) {
	a, b := s.a.value(), s.b.value()
	certainty = s.precision + float64(aged*s.bb) + float64(pull*b*b)
	slope = scale.Ratio(float64(aged*s.ab)+float64(pull*a*b), certainty)
	return slope, a - float64(slope*b), certainty
}

// forecast predicts the A that goes with b.
func (s *bayesian) forecast(e evidence, aged, b float64) (mean, deviation float64) {
	slope, gap, certainty := s.solve(e.pull, aged)
	misfit := max(s.aa-float64(2*slope*s.ab)+float64(slope*slope*s.bb), 0)
	squares := float64(aged*misfit) + float64(s.precision*(float64(e.share*gap*gap)+float64(slope*slope)))
	lever := b - float64(e.share*s.b.value())
	doubt := e.doubt + lever*lever/certainty
	return float64(slope*b) + float64(e.share*gap), math.Sqrt((s.noise + s.noise + squares) / (2 + e.weight) * doubt)
}
