package window

import (
	"math"

	"github.com/braid/braid/event"
)

// tally is the state of a function of all the samples so far. Its zero value
// is empty, and it serves as its own reducer.
type tally[In, Out, S any] interface {
	*S
	Stepper[In, Out]
	Reducer[In, Out]
}

// defineTally makes the function whose state is an S.
func defineTally[In, Out, S any, P tally[In, Out, S]](name string) Func[In, Out] {
	return Define(Definition[In, Out]{
		Name:    name,
		New:     func() Stepper[In, Out] { return P(new(S)) },
		Reducer: func() Reducer[In, Out] { return P(new(S)) },
	})
}

// wideSum is a sum with twice the precision of a float64: lost holds what
// rounding has taken from sum.
type wideSum struct {
	sum  float64 `checkpoint:"sum"`
	lost float64 `checkpoint:"lost"`
}

// plus adds x, by Knuth's error-free two-sum.
func (w wideSum) plus(x float64) wideSum {
	sum := w.sum + x
	taken := sum - w.sum
	return wideSum{sum, w.lost + ((w.sum - (sum - taken)) + (x - taken))}
}

// plusProduct adds x*y without rounding the product.
func (w wideSum) plusProduct(x, y float64) wideSum {
	product := float64(x * y)
	w = w.plus(product)
	w.lost += math.FMA(x, y, -product)
	return w
}

func (w wideSum) value() float64 {
	if math.IsNaN(w.lost) { // the sum is not finite
		return w.sum
	}
	return w.sum + w.lost
}

// over returns w/d. Correcting the quotient by its remainder makes the mean of
// equal numbers exactly that number.
func (w wideSum) over(d wideSum) float64 {
	q := w.sum / d.sum
	rest := math.FMA(-q, d.sum, w.sum) + (w.lost - float64(q*d.lost))
	if math.IsNaN(rest) {
		return q
	}
	return q + rest/d.sum
}

// eitherIsNaN reports whether either half of a pair is NaN.
func eitherIsNaN(v event.Pair[float64, float64]) bool { return math.IsNaN(v.A) || math.IsNaN(v.B) }

// nearMean is a weighted mean kept as its distance from the latest sample. It
// rounds at the scale of the samples' spread, however high their level.
type nearMean struct {
	latest float64 `checkpoint:"latest"`
	offset float64 `checkpoint:"offset"`
}

// move takes in x, leaving the share keep of the weight with the earlier
// samples. It returns x less their mean: 0 if they have no weight, and NaN if
// that is not finite, since no spread about an infinite mean is defined.
func (m *nearMean) move(x, keep float64) float64 {
	if keep == 0 {
		*m = nearMean{latest: x}
		return 0
	}
	d := (x - m.latest) - m.offset
	if !(math.Abs(d) <= math.MaxFloat64) {
		*m = nearMean{latest: float64(keep*m.value()) + float64((1-keep)*x)}
		return math.NaN()
	}
	*m = nearMean{x, shrink(-d, keep)}
	return d
}

// after is move for a result whose offset is [ordinary], and a keep above 0. It is
// a function of values, so that a loop can keep the mean in registers.
func (m nearMean) after(x, keep float64) (next nearMean, d float64) {
	d = (x - m.latest) - m.offset
	return nearMean{x, float64(d * -keep)}, d
}

func (m *nearMean) value() float64 { return m.latest + m.offset }

// leastNormal is the smallest float64 that has all its digits.
const leastNormal = 0x1p-1022

// fade returns x*factor, or 0 if that has lost digits. It is for weights, which
// count for nothing by then.
func fade(x, factor float64) float64 {
	if y := float64(x * factor); !(math.Abs(y) < leastNormal) {
		return y
	}
	return 0
}

// shrink returns x*factor. It lets the product reach 0, where repeated rounding
// would hold it at a subnormal number for ever.
func shrink(x, factor float64) float64 {
	y := float64(x * factor)
	if math.Abs(y) < leastNormal && y == x && y != 0 && factor < 1 {
		return 0
	}
	return y
}

// ordinary reports whether x is 0, or finite with all its digits.
func ordinary(x float64) bool {
	const least, infinity = 1 << 53, 2047 << 53 // as bits, with the sign shifted out
	size := math.Float64bits(x) << 1
	return size-least < infinity-least || size == 0
}
