package ta

import (
	"math"

	"github.com/braid/braid/event"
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

func (s *di) Scan(in []event.Bar, out []float64) (n int) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	sign, moves, ranges, wholes := s.sign, s.movement, s.trueRange, scratch.Column()[:len(in)]
	out = out[:len(in)]
	for ; n < len(in) && !lacksHLC(&in[n]); n++ {
		b := &in[n]
		up, down := b.High-moves.high, moves.low-b.Low
		if sign < 0 {
			up, down = down, up
		}
		moves, out[n] = movement{b.High, b.Low}, formula.Choose(up > down, formula.Gain(up), 0)
		ranges, wholes[n] = ranges.next(b)
		if math.IsNaN(wholes[n]) {
			wholes[n] = 0
		}
	}
	s.movement, s.trueRange = moves, ranges
	s.share.Run(out[:n], wholes, out)
	return n
}

// movement holds the high and the low of the previous bar.
type movement struct {
	high float64 `checkpoint:"high"`
	low  float64 `checkpoint:"low"`
}

func newMovement() movement { return movement{math.NaN(), math.NaN()} }

// run gives each bar's +DM less its −DM, of which at most one is not 0.
func (m *movement) run(in []event.Bar, out []float64) {
	high, low := m.high, m.low
	out = out[:len(in)]
	for i := range in {
		b := &in[i]
		out[i] = netMovement(b.High-high, low-b.Low)
		high, low = b.High, b.Low
	}
	m.high, m.low = high, low
}

// netMovement returns +DM less −DM, given how far the high rose and the low
// fell. It chooses among bits, since a branch on a price cannot be predicted.
func netMovement(up, down float64) float64 {
	rise, fall := math.Float64bits(up), math.Float64bits(-down)
	if !(up > 0) {
		rise = 0
	}
	if !(down > 0) {
		fall = 0
	}
	var net uint64
	if up > down {
		net = rise
	}
	if down > up {
		net = fall
	}
	return math.Float64frombits(net)
}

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

func (s *dx) Scan(in []event.Bar, out []float64) (n int) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	last, sizes := s.movement, scratch.Column()[:len(in)]
	out = out[:len(in)]
	for ; n < len(in) && !lacksHL(&in[n]); n++ {
		b := &in[n]
		moved := netMovement(b.High-last.high, last.low-b.Low)
		last, out[n], sizes[n] = movement{b.High, b.Low}, moved, math.Abs(moved)
	}
	s.movement = last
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
