package window

import (
	"math"

	"github.com/braid/braid/event"
)

// ExpandingSum is the sum of all the samples so far. It carries the rounding
// error along, so the sum does not drift. A bar of only NaN sums to 0.
func ExpandingSum() Func[float64, float64] {
	return defineTally[float64, float64, sumTally]("ExpandingSum()")
}

type sumTally struct{ total wideSum }

func (s *sumTally) Step(_ event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	s.total = s.total.plus(x)
	return s.Result()
}

func (s *sumTally) Add(_ []event.Index, in []float64) { s.total, _ = sumOnto(s.total, in) }
func (s *sumTally) Result() float64                   { return s.total.value() }
func (s *sumTally) Reset()                            { *s = sumTally{} }

// sumOnto adds the values that are not NaN to total, and counts them.
func sumOnto(total wideSum, values []float64) (wideSum, int) {
	n := len(values)
	for _, x := range values {
		if math.IsNaN(x) {
			n--
			continue
		}
		total = total.plus(x)
	}
	return total, n
}

// ExpandingMean is the mean of all the samples so far.
func ExpandingMean() Func[float64, float64] {
	return defineTally[float64, float64, meanTally]("ExpandingMean()")
}

type meanTally struct {
	total wideSum
	n     float64
}

func (s *meanTally) Step(_ event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	s.total, s.n = s.total.plus(x), s.n+1
	return s.Result()
}

func (s *meanTally) Add(_ []event.Index, in []float64) {
	total, n := sumOnto(s.total, in)
	s.total, s.n = total, s.n+float64(n)
}

func (s *meanTally) Result() float64 { return s.total.over(wideSum{sum: s.n}) }
func (s *meanTally) Reset()          { *s = meanTally{} }

// ExpandingMin is the lowest sample so far.
func ExpandingMin() Func[float64, float64] {
	return defineTally[float64, float64, minTally]("ExpandingMin()")
}

type minTally struct{ ohlcTally }

func (s *minTally) Step(_ event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	s.extend(x, x, x, x)
	return s.low
}

func (s *minTally) Result() float64 { return s.orNaN(s.low) }

// ExpandingMax is the highest sample so far.
func ExpandingMax() Func[float64, float64] {
	return defineTally[float64, float64, maxTally]("ExpandingMax()")
}

type maxTally struct{ ohlcTally }

func (s *maxTally) Step(_ event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	s.extend(x, x, x, x)
	return s.high
}

func (s *maxTally) Result() float64 { return s.orNaN(s.high) }

// ExpandingProd is the product of all the samples so far. A product that has
// grown too large or too small for a float64 comes back when later samples
// bring it into range.
func ExpandingProd() Func[float64, float64] {
	return Define(Definition[float64, float64]{
		Name: "ExpandingProd()",
		New:  func() Stepper[float64, float64] { return &wideProduct{fraction: 1} },
	})
}

// wideProduct is fraction × 2^exponent.
type wideProduct struct {
	fraction float64
	exponent int64
}

func (p *wideProduct) Step(_ event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	factor, scale := math.Frexp(x)
	fraction, carry := math.Frexp(p.fraction * factor)
	p.fraction, p.exponent = fraction, p.exponent+int64(scale+carry)
	const beyondRange = 1 << 12
	return math.Ldexp(fraction, int(min(max(p.exponent, -beyondRange), beyondRange)))
}
