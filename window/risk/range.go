package risk

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/scale"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Parkinson estimates the variance of one bar's return from its high and low. One
// bar says little, so chain it, like [GarmanKlass] and [RogersSatchell], with any
// mean; the volatility is the square root of that.
//
//	ln²(H/L) / (4 ln 2)
func Parkinson() window.Func[event.Bar, float64] {
	return ofOneBar("Parkinson", define.HL, func(p prices, out []float64) {
		logRatios(p.high, p.low, out)
		for i, height := range out {
			out[i] = height * height / (4 * math.Ln2)
		}
	})
}

// GarmanKlass is [Parkinson] with the open and the close too, which is more precise
// for a price with no trend.
//
//	ln²(H/L)/2 − (2 ln 2 − 1)·ln²(C/O)
func GarmanKlass() window.Func[event.Bar, float64] {
	return ofOneBar("GarmanKlass", define.OHLC, func(p prices, out []float64) {
		logRatios(p.high, p.low, out)
		logRatios(p.close, p.open, p.close)
		for i, height := range out {
			body := p.close[i]
			out[i] = float64(height*height/2) - float64((2*math.Ln2-1)*body*body)
		}
	})
}

// RogersSatchell is an estimate like [GarmanKlass] that a trend does not bias.
//
//	ln(H/C)·ln(H/O) + ln(L/C)·ln(L/O)
func RogersSatchell() window.Func[event.Bar, float64] {
	return ofOneBar("RogersSatchell", define.OHLC, rogersSatchell)
}

// rogersSatchell leaves ln(C/O) in the column of the closes.
func rogersSatchell(p prices, out []float64) {
	logRatios(p.high, p.open, p.high)
	logRatios(p.low, p.open, p.low)
	logRatios(p.close, p.open, p.close)
	for i, body := range p.close {
		up, down := p.high[i], p.low[i]
		out[i] = float64((up-body)*up) + float64((down-body)*down)
	}
}

// prices holds the fields of some bars, in scratch columns.
type prices struct{ open, high, low, close []float64 }

func pricesOf(in []event.Bar, scratch *formula.Scratch) prices {
	open, high, low, closing := scratch.Column(), scratch.Column(), scratch.Column(), scratch.Column()
	for i := range in {
		b := &in[i]
		open[i], high[i], low[i], closing[i] = b.Open, b.High, b.Low, b.Close
	}
	return prices{open, high, low, closing}
}

func ofOneBar(name string, reads define.Fields, variance func(p prices, out []float64)) window.Func[event.Bar, float64] {
	return define.Func(define.Named(name), 0, reads.Missing, func() formula.Formula[event.Bar, float64] { return &oneBar{variance} })
}

type oneBar struct {
	variance func(prices, []float64) `checkpoint:"-"`
}

func (s *oneBar) Run(_ []event.Index, in []event.Bar, out []float64) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	s.variance(pricesOf(in, scratch), out)
}

// logRatios gives each ln(a/b), and NaN unless both are positive and finite. out may
// be one of the inputs.
func logRatios(a, b, out []float64) {
	for i := nearLogRatios(a, b, out); i < len(a); i += nearLogRatios(a[i:], b[i:], out[i:]) {
		switch ratio := a[i] / b[i]; {
		case !isPrice(a[i]) || !isPrice(b[i]):
			out[i] = math.NaN()
		case scale.Sound(ratio):
			out[i] = math.Log(ratio)
		default:
			out[i] = math.Log(a[i]) - math.Log(b[i])
		}
		i++
	}
}

func isPrice(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// nearLogRatios is logRatios for prices within 3% of each other, as most are, and
// returns how many it took. The series of 2·atanh is faster there than the logarithm,
// and keeps the digits that rounding a/b would lose.
func nearLogRatios(a, b, out []float64) int {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		sum := x + b[i]
		s := (x - b[i]) / sum
		z := float64(s * s)
		if !(z < 0x1p-12) || !isPrice(sum) {
			return i
		}
		out[i] = s * (2 + float64(z*(2.0/3+float64(z*(2.0/5+float64(z*(2.0/7+float64(z*(2.0/9)))))))))
	}
	return len(a)
}
