package risk

import (
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/scale"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// ProbabilisticSharpe is Bailey and López de Prado's probability that the true Sharpe
// ratio is above the benchmark, given all the returns so far. Both ratios are for one
// sample, not for a year.
//
//	Φ((s − benchmark) · √((n − 1) / (1 − skew·s + (kurt − 1)·s²/4)))
//
// s is mean / std, Φ is the normal distribution, and skew and kurt are the plain
// standardised moments. From an infinite return on, it is NaN.
func ProbabilisticSharpe(benchmark float64) window.Func[float64, float64] {
	return defineConfidence(define.Named("ProbabilisticSharpe", benchmark).Finite("benchmark", benchmark), benchmark)
}

// DeflatedSharpe is [ProbabilisticSharpe] for the best of several strategies. trials
// has the Sharpe ratio of each one that was tried, for one sample. The benchmark is what
// the best of that many would reach by luck:
//
//	std(trials) · ((1 − γ)·Φ⁻¹(1 − 1/k) + γ·Φ⁻¹(1 − 1/(k·e)))
//
// k is their number, and γ is Euler's constant.
func DeflatedSharpe(trials []float64) window.Func[float64, float64] {
	const euler = 0.5772156649015329
	c := define.Named("DeflatedSharpe", trials).Require(len(trials) > 1, "there must be at least two trials").
		Require(!slices.ContainsFunc(trials, math.IsNaN), "no trial's ratio may be NaN")
	var all moments
	for _, ratio := range trials {
		all.add(ratio)
	}
	exceededOnceIn := func(n float64) float64 { return math.Sqrt2 * math.Erfinv(1-2/n) }
	luck := float64((1-euler)*exceededOnceIn(all.n)) + float64(euler*exceededOnceIn(all.n*math.E))
	benchmark := math.Sqrt(all.squares/(all.n-1)) * luck
	return defineConfidence(c.Finite("ratios of the trials", benchmark), benchmark)
}

func defineConfidence(c define.Call, benchmark float64) window.Func[float64, float64] {
	return define.Func(c, 2, nil, func() formula.Formula[float64, float64] { return &confidence{benchmark: benchmark} })
}

type confidence struct {
	benchmark float64 `checkpoint:"-"`
	moments   moments `checkpoint:"moments"`
}

func (s *confidence) Run(_ []event.Index, in, out []float64) {
	m := &s.moments
	for i, x := range in {
		m.add(x)
		variance := m.squares / m.n
		sharpe := m.mean / math.Sqrt(m.squares/(m.n-1))
		skew := scale.Ratio(m.cubes/m.n, variance*math.Sqrt(variance))
		kurt := scale.Ratio(m.fourths/m.n, variance*variance)
		doubt := 1 - float64(skew*sharpe) + float64((kurt-1)*sharpe*sharpe/4)
		z := (sharpe - s.benchmark) * math.Sqrt(scale.Ratio(m.n-1, doubt))
		out[i] = math.Erfc(-z/math.Sqrt2) / 2
	}
}

// moments has the sums of the powers of the samples' distances from their mean.
type moments struct {
	n       float64 `checkpoint:"n"`
	mean    float64 `checkpoint:"mean"`
	squares float64 `checkpoint:"squares"`
	cubes   float64 `checkpoint:"cubes"`
	fourths float64 `checkpoint:"fourths"`
}

func (m *moments) add(x float64) {
	m.n++
	shift := (x - m.mean) / m.n
	shift2 := float64(shift * shift)
	square := float64(shift2 * m.n * (m.n - 1))
	m.fourths += float64(square*shift2*(float64(m.n*(m.n-3))+3)) + float64(6*shift2*m.squares) - float64(4*shift*m.cubes)
	m.cubes += float64(square*shift*(m.n-2)) - float64(3*shift*m.squares)
	m.squares += square
	m.mean += shift
}
