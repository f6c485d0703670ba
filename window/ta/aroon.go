package ta

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// AroonLines is the output of [Aroon]. Both lines lie from 0 to 100.
type AroonLines struct {
	Down, Up float64
}

// Aroon says how recent the extremes of the last n + 1 bars are. Of equal
// extremes, the newest counts.
//
//	Down = 100 · (n − bars since the lowest low) / n
//	Up   = 100 · (n − bars since the highest high) / n
func Aroon(period int) window.Func[event.Bar, AroonLines] {
	low, high := define.Rolling(window.RollingArgmin, period+1), define.Rolling(window.RollingArgmax, period+1)
	return onBars(define.WithPeriod("Aroon", period, 1), period, define.HL, func() formula.Formula[event.Bar, AroonLines] {
		return &aroon{low(), high(), float64(period)}
	})
}

type aroon struct {
	low    formula.Rolling `checkpoint:"low"`
	high   formula.Rolling `checkpoint:"high"`
	period float64         `checkpoint:"-"`
}

func (s *aroon) Run(_ []event.Index, in []event.Bar, out []AroonLines) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	highs, lows := highsAndLows(in, scratch)
	down, up := scratch.Column(), scratch.Column()
	s.low.Run(lows, down)
	s.high.Run(highs, up)
	for i := range out {
		out[i] = AroonLines{100 * down[i] / s.period, 100 * up[i] / s.period}
	}
}
