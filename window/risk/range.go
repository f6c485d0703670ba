package risk

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/define"
	"github.com/braid/braid/internal/formula"
	"github.com/braid/braid/window"
)

// Parkinson estimates the variance of one bar's return from its high and low. One
// bar says little, so chain it, like [GarmanKlass] and [RogersSatchell], with any
// mean; the volatility is the square root of that.
//
//	ln²(H/L) / (4 ln 2)
func Parkinson() window.Func[event.Bar, float64] {
	return ofOneBar("Parkinson", define.HL, func(b *event.Bar) float64 {
		height := logRatio(b.High, b.Low)
		return height * height / (4 * math.Ln2)
	})
}

// GarmanKlass is [Parkinson] with the open and the close too, which is more precise
// for a price with no trend.
//
//	ln²(H/L)/2 − (2 ln 2 − 1)·ln²(C/O)
func GarmanKlass() window.Func[event.Bar, float64] {
	return ofOneBar("GarmanKlass", define.OHLC, func(b *event.Bar) float64 {
		height, body := logRatio(b.High, b.Low), logRatio(b.Close, b.Open)
		return float64(height*height/2) - float64((2*math.Ln2-1)*body*body)
	})
}

// RogersSatchell is an estimate like [GarmanKlass] that a trend does not bias.
//
//	ln(H/C)·ln(H/O) + ln(L/C)·ln(L/O)
func RogersSatchell() window.Func[event.Bar, float64] {
	return ofOneBar("RogersSatchell", define.OHLC, func(b *event.Bar) float64 { return rogersSatchell(b, logRatio(b.Close, b.Open)) })
}

// rogersSatchell takes the bar's ln(C/O).
func rogersSatchell(b *event.Bar, body float64) float64 {
	up, down := logRatio(b.High, b.Open), logRatio(b.Low, b.Open)
	return float64((up-body)*up) + float64((down-body)*down)
}

func ofOneBar(name string, reads define.Fields, variance func(*event.Bar) float64) window.Func[event.Bar, float64] {
	return define.Func(define.Named(name), 0, reads.Missing, func() formula.Formula[event.Bar, float64] { return &oneBar{variance} })
}

type oneBar struct {
	variance func(*event.Bar) float64 `checkpoint:"-"`
}

func (s *oneBar) Run(_ []event.Index, in []event.Bar, out []float64) {
	for i := range in {
		out[i] = s.variance(&in[i])
	}
}

// logRatio returns ln(a/b), and NaN unless both are positive and finite.
func logRatio(a, b float64) float64 {
	sum := a + b
	if gap := a - b; 64*math.Abs(gap) < sum && sum <= math.MaxFloat64 {
		// Prices are mostly this close. The series of 2·atanh is then faster than the
		// logarithm, and keeps the digits that rounding a/b would lose.
		s := gap / sum
		z := float64(s * s)
		terms := float64(z * (2.0/3 + float64(z*(2.0/5+float64(z*(2.0/7+float64(z*(2.0/9))))))))
		return s * (2 + terms)
	}
	if !(min(a, b) > 0 && max(a, b) <= math.MaxFloat64) {
		return math.NaN()
	}
	if ratio := a / b; ratio > 0x1p-1022 && ratio <= math.MaxFloat64 {
		return math.Log(ratio)
	}
	return math.Log(a) - math.Log(b)
}
