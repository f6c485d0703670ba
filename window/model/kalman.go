package model

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/scale"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// DriftingLine is the output of [KalmanRegression].
type DriftingLine struct {
	// Slope and Intercept take in the newest pair.
	Slope, Intercept float64
	// Surprise is A less its forecast from the earlier pairs, and Deviation the
	// standard deviation that was expected of that. Both are NaN for the first pair.
	Surprise, Deviation float64
}

// KalmanRegression fits A on B with a line whose slope and intercept are random walks,
// as a hedge ratio that drifts. process is the variance of each of their steps, and
// noise that of A around the line. Both start at 0, with the variance prior. A pair so
// large that the fit would overflow gives NaN, and is left out.
func KalmanRegression(process, noise, prior float64) window.Func[event.Pair[float64, float64], DriftingLine] {
	c := define.Named("KalmanRegression", process, noise, prior).
		NotNegative("process variance", process).Positive("noise variance", noise).Positive("prior variance", prior)
	return define.Func(c, 0, nil, func() formula.Formula[pair, DriftingLine] {
		return &kalmanLine{process: process, noise: noise, slopeVar: prior, interceptVar: prior}
	})
}

type kalmanLine struct {
	process, noise float64 `checkpoint:"-"`
	started        bool    `checkpoint:"started"`
	slope          float64 `checkpoint:"slope"`
	intercept      float64 `checkpoint:"intercept"`
	slopeVar       float64 `checkpoint:"slopeVar"`
	interceptVar   float64 `checkpoint:"interceptVar"`
	cov            float64 `checkpoint:"cov"`
}

func (s *kalmanLine) Run(_ []event.Index, in []pair, out []DriftingLine) {
	nan := math.NaN()
	for t, v := range in {
		slopeVar, interceptVar := s.slopeVar+s.process, s.interceptVar+s.process
		// The covariances of the slope and of the intercept with the forecast.
		bySlope, byIntercept := float64(slopeVar*v.B)+s.cov, float64(s.cov*v.B)+interceptVar
		variance := float64(bySlope*v.B) + byIntercept + s.noise
		surprise := v.A - (float64(s.slope*v.B) + s.intercept)
		slopeGain, interceptGain := bySlope/variance, byIntercept/variance
		slope, intercept := s.slope+float64(slopeGain*surprise), s.intercept+float64(interceptGain*surprise)
		if !scale.Sound(variance) || math.IsNaN(scale.Finite(slope+intercept)) {
			out[t] = DriftingLine{nan, nan, nan, nan}
			continue
		}
		s.slope, s.intercept = slope, intercept
		s.slopeVar, s.interceptVar = slopeVar-float64(slopeGain*bySlope), interceptVar-float64(interceptGain*byIntercept)
		s.cov -= float64(slopeGain * byIntercept)
		out[t] = DriftingLine{slope, intercept, surprise, math.Sqrt(variance)}
		if !s.started {
			s.started, out[t].Surprise, out[t].Deviation = true, nan, nan
		}
	}
}
