package filter

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Cusum marks each move of more than threshold, however slowly it comes. It takes
// returns or steps, and keeps a sum of the rises and one of the falls. It gives 1 or −1
// when one of them passes the threshold, which then starts again from 0, and otherwise 0.
//
//	rise = max(0, rise′ + x − drift)
//	fall = min(0, fall′ + x + drift)
func Cusum(threshold, drift float64) window.Func[float64, float64] {
	c := define.Named("Cusum", threshold, drift).Positive("threshold", threshold).NotNegative("drift", drift)
	return define.Func(c, 0, nil, func() formula.Formula[float64, float64] { return &cusum{threshold: threshold, drift: drift} })
}

type cusum struct {
	threshold, drift float64 `checkpoint:"-"`
	rise             float64 `checkpoint:"rise"`
	fall             float64 `checkpoint:"fall"` // without its sign
}

func (s *cusum) Run(_ []event.Index, in, out []float64) {
	rise, fall := s.rise, s.fall
	for i, x := range in {
		rise, fall, out[i] = formula.Gain(rise+x-s.drift), formula.Gain(fall-x-s.drift), 0
		if fall > s.threshold {
			fall, out[i] = 0, -1
		} else if rise > s.threshold {
			rise, out[i] = 0, 1
		}
	}
	s.rise, s.fall = rise, fall
}

// Fade turns a z-score into a position that bets on its return: −1 from a sample at or
// above entry until one at or below exit, 1 likewise on the other side, and otherwise 0.
// A sample at or beyond stop ends the position, and that side stays out until a sample
// is back at exit. stop may be infinite.
func Fade(entry, exit, stop float64) window.Func[float64, float64] {
	c := define.Named("Fade", entry, exit, stop).Positive("entry", entry).
		Require(math.Abs(exit) < entry && entry < stop, "the exit must be nearer to 0 than the entry, and the stop further")
	return define.Func(c, 0, nil, func() formula.Formula[float64, float64] { return &fade{entry: entry, exit: exit, stop: stop} })
}

type fade struct {
	entry, exit, stop float64 `checkpoint:"-"`
	side              float64 `checkpoint:"side"` // the sign of the samples that it bets against, or 0
	stopped           bool    `checkpoint:"stopped"`
}

func (s *fade) Run(_ []event.Index, in, out []float64) {
	for i, x := range in {
		if s.side != 0 && s.side*x <= s.exit {
			s.side, s.stopped = 0, false
		}
		if size := math.Abs(x); s.side == 0 && size >= s.entry && size < s.stop {
			s.side = math.Copysign(1, x)
		}
		s.stopped = s.stopped || s.side*x >= s.stop
		out[i] = formula.Choose(s.stopped, 0, 0-s.side)
	}
}
