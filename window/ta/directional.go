package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/column"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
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
	return onBars(define.WithPeriod(name, period, 2), period, define.HLC, func() barFormula {
		return &di{sign, newMovement(), newTrueRange(), formula.NewShare(period, false)}
	})
}

type di struct {
	sign      float64       `checkpoint:"-"`
	movement  movement      `checkpoint:"movement"`
	trueRange trueRange     `checkpoint:"trueRange"`
	share     formula.Share `checkpoint:"share"`
}

func (s *di) Run(_ []event.Index, in []event.Bar, out []float64) { s.Scan(in, out) }

func (s *di) Scan(in []event.Bar, out []float64) int {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	wholes := scratch.Column()
	n := s.trueRange.Scan(in, wholes)
	column.Fill(wholes[:n], wholes[:n], 0)
	s.movement.scanSide(s.sign, in[:n], out, scratch)
	s.share.Run(out[:n], wholes, out)
	return n
}

// movement holds the high and the low of the previous bar.
type movement struct {
	high float64 `checkpoint:"high"`
	low  float64 `checkpoint:"low"`
}

func newMovement() movement { return movement{math.NaN(), math.NaN()} }

// scan gives each bar's +DM and −DM, of which at most one is not 0. It stops at a
// NaN, and returns how many bars it took.
func (m *movement) scan(in []event.Bar, rises, falls []float64) (i int) {
	rises, falls = rises[:len(in)], falls[:len(in)]
	i = movementFours(m, in, rises, falls)
	last := *m
	for ; i < len(in) && !lacksHL(&in[i]); i++ {
		up, down := in[i].High-last.high, last.low-in[i].Low
		rises[i], falls[i] = moved(up, down), moved(down, up)
		last = movement{in[i].High, in[i].Low}
	}
	*m = last
	return i
}

// scanSide is scan for +DM alone if sign is 1, and for −DM if it is −1.
func (m *movement) scanSide(sign float64, in []event.Bar, out []float64, scratch *formula.Scratch) int {
	if sign < 0 {
		return m.scan(in, scratch.Column(), out)
	}
	return m.scan(in, out, scratch.Column())
}

// moved returns how far one end of a bar went outwards, if that is further than the other.
func moved(this, other float64) float64 { return formula.Choose(this > other, formula.Gain(this), 0) }

// DX is the directional movement index, from 0 to 100. It is NaN until there
// has been a directional movement. The true range cancels out, so DX, [ADX] and
// [ADXR] do not read the close.
//
//	DX = 100 · |+DI − −DI| / (+DI + −DI)
func DX(period int) window.Func[event.Bar, float64] {
	return onBars(define.WithPeriod("DX", period, 2), period, define.HL, func() barFormula {
		return &dx{newMovement(), formula.NewShare(period, true)}
	})
}

type dx struct {
	movement movement      `checkpoint:"movement"`
	net      formula.Share `checkpoint:"net"`
}

func (s *dx) Run(_ []event.Index, in []event.Bar, out []float64) { s.Scan(in, out) }

func (s *dx) Scan(in []event.Bar, out []float64) int {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	rises, falls, sizes := scratch.Column(), scratch.Column(), scratch.Column()
	n := s.movement.scan(in, rises, falls)
	column.Subtract(rises[:n], falls, out)
	column.Distances(rises[:n], falls, sizes)
	s.net.Run(out[:n], sizes, out)
	for i, net := range out[:n] {
		out[i] = math.Abs(net)
	}
	return n
}

// ADX is the average directional movement index, from 0 to 100. It is NaN while
// [DX] is; such values count 0 in the mean that it starts from.
//
//	ADX = Wilder(DX)
func ADX(period int) window.Func[event.Bar, float64] {
	return onBars(define.WithPeriod("ADX", period, 2), 2*period-1, define.HL, func() barFormula {
		return newADX(period)
	})
}

type adx struct {
	dx      dx               `checkpoint:"dx"`
	average formula.Smoother `checkpoint:"average"`
	wait    int              `checkpoint:"wait"`
}

func newADX(period int) *adx {
	return &adx{dx{newMovement(), formula.NewShare(period, true)}, formula.Wilder(period), period}
}

func (s *adx) Run(_ []event.Index, in []event.Bar, out []float64) { s.Scan(in, out) }

func (s *adx) Scan(in []event.Bar, out []float64) int {
	n := s.dx.Scan(in, out)
	out = out[:n]
	for ; len(out) > 0 && !s.average.Started(); out = out[1:] {
		switch {
		case s.wait > 0:
			s.wait--
			out[0] = math.NaN()
		case math.IsNaN(out[0]):
			s.average, _ = s.average.Next(0)
		default:
			s.average, out[0] = s.average.Next(out[0])
		}
	}
	s.average.Run(out, out)
	return n
}

// ADXR is the average directional movement rating.
//
//	ADXR = (ADX + ADX[t−(n−1)]) / 2
func ADXR(period int) window.Func[event.Bar, float64] {
	return onBars(define.WithPeriod("ADXR", period, 2), 3*period-2, define.HL, func() barFormula {
		return &adxr{*newADX(period), formula.NewLag(period - 1)}
	})
}

type adxr struct {
	adx  adx         `checkpoint:"adx"`
	past formula.Lag `checkpoint:"past"`
}

func (s *adxr) Run(_ []event.Index, in []event.Bar, out []float64) { s.Scan(in, out) }

func (s *adxr) Scan(in []event.Bar, out []float64) int {
	n := s.adx.Scan(in, out)
	scratch := formula.Borrow(n)
	defer scratch.Return()
	past := scratch.Column()
	s.past.Run(out[:n], past)
	for i, then := range past {
		out[i] = (out[i] + then) / 2
	}
	return n
}
