package filter

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Kalman estimates a level that takes a random step at each sample, and is seen
// through noise. process is the variance of a step, and observation that of the
// noise. It starts at the first sample, with the variance P = observation.
//
//	gain = (P′ + process) / (P′ + process + observation)
//	y    = y′ + gain·(x − y′)
//	P    = gain·observation
func Kalman(process, observation float64) window.Func[float64, float64] {
	c := define.Named("Kalman", process, observation).
		NotNegative("variance of the process", process).NotNegative("variance of the observation", observation).
		Require(process+observation > 0, "one of the variances must be above 0")
	// Only the variances' ratio matters, and scaling them to 1 rules out an overflow.
	scale := max(process, observation)
	return define.Func(c, 0, nil, func() formula.Formula[float64, float64] {
		return &kalman{process: process / scale, observation: observation / scale}
	})
}

type kalman struct {
	process, observation float64 `checkpoint:"-"`
	level                float64 `checkpoint:"level"`
	gain                 float64 `checkpoint:"gain"`    // at the latest sample; 0 before the first
	settled              bool    `checkpoint:"settled"` // whether the gain has reached its limit
}

func (s *kalman) Run(_ []event.Index, in, out []float64) {
	level, gain, settled := s.level, s.gain, s.settled
	for i, x := range in {
		switch {
		case settled:
		case gain == 0:
			level, gain = x, 1
		default:
			doubt := float64(gain*s.observation) + s.process
			next := doubt / (doubt + s.observation)
			gain, settled = next, next >= gain // it falls until rounding stops it
		}
		level += float64(gain * (x - level))
		out[i] = level
	}
	s.level, s.gain, s.settled = level, gain, settled
}
