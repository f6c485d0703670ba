package flow

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Hawkes is the rate to expect of events that set off more events. A sample is the
// number or size of the events in one period, and raises the rate from the next
// sample on. decay, from 0 to below 1, is the share of that rise left after each.
//
//	base + jump·Σ decayᵏ·x[t−k], for k ≥ 1
func Hawkes(base, jump, decay float64) window.Func[float64, float64] {
	c := define.Named("Hawkes", base, jump, decay).NotNegative("base", base).NotNegative("jump", jump).
		Require(decay >= 0 && decay < 1, "the decay must be at least 0 and below 1")
	return define.Func(c, 0, nil, func() formula.Formula[float64, float64] { return &hawkes{base: base, jump: jump, decay: decay} })
}

type hawkes struct {
	base, jump, decay float64 `checkpoint:"-"`
	excitement        float64 `checkpoint:"excitement"` // the sum for the next sample
}

func (s *hawkes) Run(_ []event.Index, in, out []float64) {
	excitement := s.excitement
	for i, x := range in {
		out[i] = s.base + float64(s.jump*excitement)
		excitement = float64(s.decay * (excitement + x))
		if math.Abs(excitement) < 0x1p-1022 {
			excitement = 0 // rounding would hold it at a subnormal number, which is slow
		}
	}
	s.excitement = excitement
}
