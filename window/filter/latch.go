package filter

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Schmitt is a switch that does not chatter: it is 1 from a sample above upper
// until one below lower, and 0 otherwise. It starts at 0.
func Schmitt(lower, upper float64) window.Func[float64, float64] {
	c := define.Named("Schmitt", lower, upper).Require(lower <= upper, "the lower threshold must be at most the upper one")
	return define.Func(c, 0, nil, func() formula.Formula[float64, float64] { return &schmitt{lower: lower, upper: upper} })
}

type schmitt struct {
	lower, upper float64 `checkpoint:"-"`
	on           float64 `checkpoint:"on"`
}

func (s *schmitt) Run(_ []event.Index, in, out []float64) {
	for i, x := range in {
		switch {
		case x > s.upper:
			s.on = 1
		case x < s.lower:
			s.on = 0
		}
		out[i] = s.on
	}
}

// Hold stretches a pulse: it gives the latest of the last n samples that is not 0,
// and 0 if there is none.
func Hold(n int) window.Func[float64, float64] {
	c := define.Named("Hold", n).Require(n >= 1, "the number of samples must be at least 1")
	return define.Func(c, 0, nil, func() formula.Formula[float64, float64] { return &hold{n: n} })
}

type hold struct {
	n     int     `checkpoint:"-"`
	pulse float64 `checkpoint:"pulse"`
	left  int     `checkpoint:"left"` // the outputs for which it still holds
}

func (s *hold) Run(_ []event.Index, in, out []float64) {
	for i, x := range in {
		if x != 0 {
			s.pulse, s.left = x, s.n
		}
		out[i] = 0
		if s.left > 0 {
			out[i] = s.pulse
			s.left--
		}
	}
}
