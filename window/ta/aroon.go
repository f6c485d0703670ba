package ta

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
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
	low, high := rollingOf(window.RollingArgmin, period+1), rollingOf(window.RollingArgmax, period+1)
	return defineOnBars(withPeriod("Aroon", period, 1), period, readsHL, func() formula[*event.Bar, AroonLines] {
		return &aroon{low(), high(), float64(period)}
	})
}

type aroon struct {
	low, high rolling
	period    float64
}

func (s *aroon) next(b *event.Bar) AroonLines {
	return AroonLines{100 * s.low.next(b.Low) / s.period, 100 * s.high.next(b.High) / s.period}
}
