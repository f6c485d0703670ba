package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// PlusDI is the plus directional indicator, +DI. It is NaN until a bar has had
// a true range. The period is at least 2, here and in [MinusDI], [DX], [ADX]
// and [ADXR].
//
//	+DM = high − high′, if that is above both 0 and low′ − low; else 0
//	+DI = 100 · Wilder(+DM) / Wilder(TrueRange)
//
// Wilder's average is that of [RSI]. The first bar counts 0 in both.
func PlusDI(period int) window.Func[event.Bar, float64] { return defineDI("PlusDI", period, 1) }

// MinusDI is the minus directional indicator, −DI, the mirror image of [PlusDI].
//
//	−DM = low′ − low, if that is above both 0 and high − high′; else 0
//	−DI = 100 · Wilder(−DM) / Wilder(TrueRange)
func MinusDI(period int) window.Func[event.Bar, float64] { return defineDI("MinusDI", period, -1) }

func defineDI(name string, period int, sign float64) window.Func[event.Bar, float64] {
	return defineOnBars(withPeriod(name, period, 2), period, readsHLC, func() formula[*event.Bar, float64] {
		return &di{sign, newMovement(), trueRange{noPrevious()}, newShare(period)}
	})
}

type di struct {
	sign      float64
	movement  movement
	trueRange trueRange
	share     share
}

func (s *di) next(b *event.Bar) float64 {
	whole := s.trueRange.next(b)
	if math.IsNaN(whole) {
		whole = 0
	}
	return s.share.next(max(s.sign*s.movement.next(b), 0), whole)
}

// movement gives +DM less −DM, of which at most one is not 0.
type movement struct{ high, low previous }

func newMovement() movement { return movement{noPrevious(), noPrevious()} }

func (m *movement) next(b *event.Bar) float64 {
	switch up, down := b.High-m.high.swap(b.High), m.low.swap(b.Low)-b.Low; {
	case up > 0 && up > down:
		return up
	case down > 0 && down > up:
		return -down
	}
	return 0
}

// DX is the directional movement index, from 0 to 100. It is NaN until there
// has been a directional movement. The true range cancels out, so DX, [ADX] and
// [ADXR] do not read the close.
//
//	DX = 100 · |+DI − −DI| / (+DI + −DI)
func DX(period int) window.Func[event.Bar, float64] {
	return defineOnBars(withPeriod("DX", period, 2), period, readsHL, func() formula[*event.Bar, float64] {
		return &dx{newMovement(), newShare(period)}
	})
}

type dx struct {
	movement movement
	net      share
}

func (s *dx) next(b *event.Bar) float64 {
	moved := s.movement.next(b)
	return min(math.Abs(s.net.next(moved, math.Abs(moved))), 100)
}

// ADX is the average directional movement index, from 0 to 100. It is NaN while
// [DX] is; such values count 0 in the mean that it starts from.
//
//	ADX = Wilder(DX)
func ADX(period int) window.Func[event.Bar, float64] {
	return defineOnBars(withPeriod("ADX", period, 2), 2*period-1, readsHL, func() formula[*event.Bar, float64] {
		return newADX(period)
	})
}

type adx struct {
	dx      dx
	average smoother
	wait    int
}

func newADX(period int) *adx {
	return &adx{dx{newMovement(), newShare(period)}, wilder(period), period}
}

func (s *adx) next(b *event.Bar) float64 {
	index := s.dx.next(b)
	if s.wait > 0 {
		s.wait--
		return math.NaN()
	}
	if math.IsNaN(index) && s.average.seen < s.average.seed {
		s.average.next(0)
	}
	return s.average.next(index)
}

// ADXR is the average directional movement rating.
//
//	ADXR = (ADX + ADX[t−(n−1)]) / 2
func ADXR(period int) window.Func[event.Bar, float64] {
	lag := window.Lag(period - 1)
	return defineOnBars(withPeriod("ADXR", period, 2), 3*period-2, readsHL, func() formula[*event.Bar, float64] {
		return &adxr{*newADX(period), start(lag)}
	})
}

type adxr struct {
	adx adx
	lag window.State[float64, float64]
}

func (s *adxr) next(b *event.Bar) float64 {
	now := s.adx.next(b)
	return (now + s.lag.Step(0, now)) / 2
}
