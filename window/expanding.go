package window

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/opaque"
	"github.com/braid/braid/internal/functions/scale"
)

// ExpandingSum is the sum of all the samples so far. It carries the rounding
// error along, so the sum does not drift. A bar of only NaN sums to 0.
func ExpandingSum() Func[float64, float64] {
	return defineTally[float64, float64, sumTally]("ExpandingSum()")
}

type sumTally struct {
	opaque.State `checkpoint:"-"`
	total        wideSum `checkpoint:"total"`
}

func (s *sumTally) Step(_ event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	s.total = s.total.plus(x)
	return s.Result()
}

func (s *sumTally) Run(_ []event.Index, in, out []float64) {
	total := s.total
	for i, x := range in {
		if !math.IsNaN(x) {
			total = total.plus(x)
			x = total.value()
		}
		out[i] = x
	}
	s.total = total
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
	opaque.State `checkpoint:"-"`
	total        wideSum `checkpoint:"total"`
	n            float64 `checkpoint:"n"`
}

func (s *meanTally) Step(_ event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	s.total, s.n = s.total.plus(x), s.n+1
	return s.Result()
}

func (s *meanTally) Run(_ []event.Index, in, out []float64) {
	total, n := s.total, s.n
	for i, x := range in {
		if !math.IsNaN(x) {
			total, n = total.plus(x), n+1
			x = total.over(wideSum{sum: n})
		}
		out[i] = x
	}
	s.total, s.n = total, n
}

func (s *meanTally) Add(_ []event.Index, in []float64) {
	total, n := sumOnto(s.total, in)
	s.total, s.n = total, s.n+float64(n)
}

func (s *meanTally) Result() float64 { return s.total.over(wideSum{sum: s.n}) }
func (s *meanTally) Reset()          { *s = meanTally{} }

// ExpandingMin is the lowest sample so far.
func ExpandingMin() Func[float64, float64] { return defineExtreme("ExpandingMin()", 1) }

// ExpandingMax is the highest sample so far.
func ExpandingMax() Func[float64, float64] { return defineExtreme("ExpandingMax()", -1) }

func defineExtreme(name string, sign float64) Func[float64, float64] {
	return Define(Definition[float64, float64]{
		Name:    name,
		New:     func() Stepper[float64, float64] { return &extremeTally{sign: sign, best: math.NaN()} },
		Reducer: func() Reducer[float64, float64] { return &extremeTally{sign: sign, best: math.NaN()} },
	})
}

// extremeTally holds the sample for which sign·x is lowest. It puts −0 below 0.
type extremeTally struct {
	opaque.State `checkpoint:"-"`
	sign         float64 `checkpoint:"-"`
	best         float64 `checkpoint:"best"` // NaN until there is one
}

func (s *extremeTally) Step(_ event.Index, x float64) float64 {
	switch {
	case math.IsNaN(x):
		return math.NaN()
	case math.IsNaN(s.best):
		s.best = x
	case s.sign > 0:
		s.best = min(s.best, x)
	default:
		s.best = max(s.best, x)
	}
	return s.best
}

func (s *extremeTally) Run(_ []event.Index, in, out []float64) {
	out = out[:len(in)]
	for i := 0; i < len(in); i++ {
		// Most samples are no new extreme.
		sign, best := s.sign, s.best
		for limit := sign * best; i < len(in)-1 && sign*in[i] > limit; i++ {
			out[i] = best
		}
		out[i] = s.Step(0, in[i])
	}
}

func (s *extremeTally) Add(_ []event.Index, in []float64) {
	if len(in) == 1 {
		s.Step(0, in[0])
		return
	}
	var candle ohlcTally
	candle.Add(nil, in)
	if candle.started {
		s.Step(0, candle.low)
		s.Step(0, candle.high)
	}
}

func (s *extremeTally) Result() float64 { return s.best }
func (s *extremeTally) Reset()          { s.best = math.NaN() }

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
	opaque.State `checkpoint:"-"`
	fraction     float64 `checkpoint:"fraction"`
	exponent     int64   `checkpoint:"exponent"`
}

func (p *wideProduct) Step(_ event.Index, x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	factor, power := math.Frexp(x)
	fraction, carry := math.Frexp(p.fraction * factor)
	p.fraction, p.exponent = fraction, p.exponent+int64(power+carry)
	return p.value()
}

func (p *wideProduct) value() float64 {
	const beyondRange = 1 << 12
	return math.Ldexp(p.fraction, int(min(max(p.exponent, -beyondRange), beyondRange)))
}

// Run multiplies plainly while the product is well within range, which rounds as
// Step does.
func (p *wideProduct) Run(_ []event.Index, in, out []float64) {
	for i := 0; i < len(in); {
		product := p.Step(0, in[i])
		out[i] = product
		i++
		if !scale.Sound(math.Abs(product)) {
			continue
		}
		for ; i < len(in) && scale.Sound(math.Abs(product*in[i])); i++ {
			product *= in[i]
			out[i] = product
		}
		fraction, exponent := math.Frexp(product)
		p.fraction, p.exponent = fraction, int64(exponent)
	}
}
