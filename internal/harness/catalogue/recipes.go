package catalogue

import (
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/backtest"
	"github.com/braid/braid/window/filter"
	"github.com/braid/braid/window/model"
	"github.com/braid/braid/window/risk"
	"github.com/braid/braid/window/ta"
)

// recipes returns the functions of screamer that are one line in braid. docs/screamer.md
// shows the text of each second argument. The others are samples, and the last output
// when n is 3.
func recipes(n int) []recipe {
	// The names that the recipes use, with small values.
	const (
		a, b, c = 2.0, 3.0, 5.0
		periods = 4.0
	)

	var (
		decay = window.ByAlpha(0.5)
		names = []string{"a", "b"}
		root  = window.Map(math.Sqrt)
	)

	// Samples whose results can be worked out by hand.
	var (
		rising = []float64{1, 2, 4, 8}
		pairs  = []pair{{A: 1, B: 0}, {A: 3, B: 1}, {A: 2, B: 2}, {A: 7, B: 3}, {A: 9, B: 4}}
		// ln(H/L) is 2 in each, ln(C/O) is 0.5, ln(H/O) 1 and ln(O/C′) −0.5.
		candles = slices.Repeat([]event.Bar{{Open: 1, High: math.E, Low: 1 / math.E, Close: math.SqrtE}}, 4)
	)

	const (
		parkinson      = 1 / math.Ln2
		garmanKlass    = 2 - (2*math.Ln2-1)/4
		rogersSatchell = 0.5 + 1.5
		// The effective number of three samples under that decay is 7/3.
		rollingYangZhang, ewYangZhang = (1 - 0.34/3.34) * rogersSatchell, (1 - 0.34/3.84) * rogersSatchell
	)

	return []recipe{
		cook("Abs", window.Map(math.Abs), only(-2.0), 2),
		cook("Acos", window.Map(math.Acos), only(0.5), math.Pi/3),
		cook("Asin", window.Map(math.Asin), only(0.5), math.Pi/6),
		cook("Atan", window.Map(math.Atan), only(1.0), math.Pi/4),
		cook("Atan2", window.Map(func(v pair) float64 { return math.Atan2(v.A, v.B) }), only(pair{A: 1, B: -1}), 3*math.Pi/4),
		cook("Cart2Polar", window.Map(func(v pair) pair { return pair{A: math.Hypot(v.A, v.B), B: math.Atan2(v.B, v.A)} }), only(pair{A: 0, B: 2}), 2, math.Pi/2),
		cook("Ceil", window.Map(math.Ceil), only(-1.5), -1),
		cook("Cos", window.Map(math.Cos), only(math.Pi/3), 0.5),
		cook("Cube", window.Map(func(x float64) float64 { return x * x * x }), only(-2.0), -8),
		cook("Elu", window.Map(func(x float64) float64 { return max(x, 0) + math.Expm1(min(x, 0)) }), only(-math.Ln2), -0.5),
		cook("Erf", window.Map(math.Erf), only(1/math.Sqrt2), 0.682689492137086),
		cook("Erfc", window.Map(math.Erfc), only(1/math.Sqrt2), 0.317310507862914),
		cook("Exp", window.Map(math.Exp), only(math.Ln10), 10),
		cook("Floor", window.Map(math.Floor), only(-1.5), -2),
		cook("Hypot", window.Map(func(v pair) float64 { return math.Hypot(v.A, v.B) }), only(pair{A: 3, B: 4}), 5),
		cook("Identity", window.Map(func(x float64) float64 { return x }), rising, 8),
		cook("Linear", window.Map(func(x float64) float64 { return a*x + b }), rising, 19),
		cook("Linear2", window.Map(func(v pair) float64 { return a*v.A + b*v.B + c }), pairs, 35),
		cook("Log", window.Map(math.Log), rising, 3*math.Ln2),
		cook("NegPart", window.Map(func(x float64) float64 { return max(-x, 0) }), only(-2.0), 2),
		cook("Polar2Cart", window.Map(func(v pair) pair { return pair{A: v.A * math.Cos(v.B), B: v.A * math.Sin(v.B)} }), only(pair{A: 2, B: math.Pi / 6}), math.Sqrt(3), 1),
		cook("PosPart Relu", window.Clip(0, math.Inf(1)), only(-2.0), 0),
		cook("Power", window.Map(func(x float64) float64 { return math.Pow(x, a) }), rising, 64),
		cook("Round", window.Map(math.RoundToEven), only(2.5), 2),
		cook("Selu", window.Map(func(x float64) float64 { return 1.050700987355*max(x, 0) + 1.758099340847*math.Expm1(min(x, 0)) }), only(-1.0), -1.1113307378125628),
		cook("Sigmoid", window.Map(func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }), only(math.Ln2), 2.0/3),
		cook("Sign", window.Map(func(x float64) float64 { return math.Copysign(min(math.Ceil(math.Abs(x)), 1), x) }), only(-0.25), -1),
		cook("Sin", window.Map(math.Sin), only(math.Pi/6), 0.5),
		cook("Softsign", window.Map(func(x float64) float64 { return x / (1 + math.Abs(x)) }), only(-3.0), -0.75),
		cook("Sqrt", window.Map(math.Sqrt), only(9.0), 3),
		cook("Square", window.Map(func(x float64) float64 { return x * x }), only(-3.0), 9),
		cook("Tanh", window.Map(math.Tanh), only(math.Ln2), 0.6),

		cook("CumSum", window.ExpandingSum(), rising, 15),
		cook("CumProd", window.ExpandingProd(), rising, 64),
		cook("CumMin", window.ExpandingMin(), rising, 1),
		cook("CumMax", window.ExpandingMax(), rising, 8),
		cook("Momentum", window.Diff(n), rising, 7),
		cook("Diff2", window.Chain(window.Diff(1), window.Diff(1)), rising, 2),
		cook("ROCP", window.Return(n), rising, 7),
		cook("ROC", window.Chain(window.Return(n), window.Map(func(r float64) float64 { return 100 * r })), rising, 700),
		cook("ROCR", window.Chain(window.Return(n), window.Map(func(r float64) float64 { return 1 + r })), rising, 8),
		cook("Detrend", window.Combine(window.Last[float64](), window.RollingMean(n), func(x, mean float64) float64 { return x - mean }), rising, 8-14.0/3),
		cook("RollingPercentile", window.Chain(window.RollingRank(n), window.Map(func(rank float64) float64 { return rank / float64(n) })), []float64{5, 1, 3}, 2.0/3),
		cook("RollingTSF", window.Chain(window.RollingLine(n), window.Map(func(l window.Line) float64 { return l.Value + l.Slope })), rising, 14.0/3+2*3),
		cook("forecast_pairs", window.Combine(window.Of(window.Lag(n), func(v pair) float64 { return v.A }), window.Last[pair](), func(x float64, v pair) pair { return pair{A: x, B: v.B} }), pairs, 3, 4),

		// The spreads of the last three pairs are 1, 1 and −5. Under the decay, those of the second and third are 1 and 22/13.
		cook("RollingResidualStd", window.Chain(window.RollingSpread(n), window.RollingStd(n)), pairs, math.Sqrt(12)),
		cook("EwResidualStd", window.Chain(window.EwSpread(decay), window.EwStd(decay)), pairs[:3], (22.0/13-1)/math.Sqrt2),
		cook("RollingTLSBeta", window.Combine(window.RollingBeta(n), window.RollingCorr(n), func(beta, r float64) float64 { return math.Tan(math.Atan2(2*beta, 1-beta*beta/(r*r)) / 2) }), pairs, (24+math.Sqrt(24*24+4*49))/14),
		cook("ExpandingMultiRegression", model.EwRegression(window.ByAlpha(1e-300), names), []event.Row{{3, 1, 0}, {4, 0, 1}, {8, 2, 1}, {9, 1, 2}, {13, 3, 2}}, 13, 1, 1, 2, 3),
		cook("RollingHitRate", window.Chain(window.Map(func(x float64) float64 { return min(math.Ceil(max(x, 0)), 1) }), window.RollingMean(n)), []float64{0.01, 0, -2}, 1.0/3),
		cook("RollingInfoRatio", window.Of(risk.Sharpe(n, periods), func(v pair) float64 { return v.A - v.B }), pairs, 2*3/math.Sqrt(7)),

		cook("RollingUpsideDeviation", window.Of(risk.DownsideDeviation(n, 0), func(x float64) float64 { return -x }), []float64{3, -9, 4}, 5/math.Sqrt(3)),
		cook("RollingRealizedSkew", window.Combine(window.Of(window.RollingMean(n), func(x float64) float64 { return x * x * x }), window.RollingRms(n), func(m, rms float64) float64 { return m / (rms * rms * rms) }), []float64{2, -1, -1}, 1/math.Sqrt2),
		cook("RollingRealizedKurt", window.Combine(window.Of(window.RollingMean(n), func(x float64) float64 { return x * x * x * x }), window.RollingRms(n), func(m, rms float64) float64 { return m / (rms * rms * rms * rms) }), []float64{2, -1, -1}, 1.5),
		cook("RollingJumpShare", window.Combine(risk.Bipower(n), window.RollingRms(n), func(bv, rms float64) float64 { return max(0, 1-bv/(float64(n)*rms*rms)) }), []float64{1, 1, 10}, 1-math.Pi/2*11*1.5/102),

		cook("RollingParkinsonVar", window.Chain(risk.Parkinson(), window.RollingMean(n)), candles, parkinson),
		cook("RollingGarmanKlassVar", window.Chain(risk.GarmanKlass(), window.RollingMean(n)), candles, garmanKlass),
		cook("RollingRogersSatchellVar", window.Chain(risk.RogersSatchell(), window.RollingMean(n)), candles, rogersSatchell),
		cook("EwParkinsonVar", window.Chain(risk.Parkinson(), window.EwMean(decay)), candles, parkinson),
		cook("EwGarmanKlassVar", window.Chain(risk.GarmanKlass(), window.EwMean(decay)), candles, garmanKlass),
		cook("EwRogersSatchellVar", window.Chain(risk.RogersSatchell(), window.EwMean(decay)), candles, rogersSatchell),
		cook("RollingParkinsonVol", window.Chain(window.Chain(risk.Parkinson(), window.RollingMean(n)), root), candles, math.Sqrt(parkinson)),
		cook("RollingGarmanKlassVol", window.Chain(window.Chain(risk.GarmanKlass(), window.RollingMean(n)), root), candles, math.Sqrt(garmanKlass)),
		cook("RollingRogersSatchellVol", window.Chain(window.Chain(risk.RogersSatchell(), window.RollingMean(n)), root), candles, math.Sqrt(rogersSatchell)),
		cook("RollingYangZhangVol", window.Chain(risk.YangZhang(n), root), candles, math.Sqrt(rollingYangZhang)),
		cook("EwParkinsonVol", window.Chain(window.Chain(risk.Parkinson(), window.EwMean(decay)), root), candles, math.Sqrt(parkinson)),
		cook("EwGarmanKlassVol", window.Chain(window.Chain(risk.GarmanKlass(), window.EwMean(decay)), root), candles, math.Sqrt(garmanKlass)),
		cook("EwRogersSatchellVol", window.Chain(window.Chain(risk.RogersSatchell(), window.EwMean(decay)), root), candles, math.Sqrt(rogersSatchell)),
		cook("EwYangZhangVol", window.Chain(risk.EwYangZhang(decay), root), candles, math.Sqrt(ewYangZhang)),

		cook("CycleFrequency", window.Chain(ta.HilbertPeriod(), window.Map(func(period float64) float64 { return 1 / period })), sine(20), 0.05).within(0.01),
		cook("CyclePhase", window.Chain(ta.HilbertPhasor(), window.Map(func(p ta.Phasor) float64 { return math.Mod(360+math.Atan2(p.Quadrature, p.InPhase)*180/math.Pi, 360) })), sine(20), 144).within(0.02),
		cook("CycleAmplitude", window.Chain(ta.HilbertPhasor(), window.Map(func(p ta.Phasor) float64 { return math.Hypot(p.InPhase, p.Quadrature) })), sine(20), 1).within(0.1),

		cook("SignedVolume", window.Map(func(v pair) float64 { return v.A * v.B }), only(pair{A: -1, B: 7}), -7),
		cook("EffectiveSpread", window.Map(func(v pair) float64 { return 2 * math.Abs(v.A-v.B) }), only(pair{A: 99.75, B: 100}), 0.5),
		cook("RollingOrderImbalance", window.RollingSum(n), rising, 14),
		cook("RollingKyleLambda", window.RollingBeta(n), pairs, 3.5),
		cook("EwKyleLambda", window.EwBeta(decay), pairs[:3], 2.0/13),
		cook("Propagator", filter.FIR([]float64{a, a * math.Pow(2, -b), a * math.Pow(3, -b)}), rising, 16+1+4.0/27),
		cook("BacktestTradesTarget", backtest.Target(0), []pair{{A: 2, B: 100}, {A: 0, B: 103}}, 6, 6, 0, 0),
	}
}

func only[T any](sample T) []T { return []T{sample} }

// sine returns many cycles of a wave of amplitude 1.
func sine(period float64) []float64 {
	wave := make([]float64, 400)
	for i := range wave {
		wave[i] = math.Sin(2 * math.Pi * float64(i) / period)
	}
	return wave
}

// recipe is a function that is made of others, with a case worked out by hand.
type recipe struct {
	names string // in screamer, with spaces between them
	// on makes a subject that reads the given inputs of a duel.
	on        func(inputs string) subject
	last      func() (event.Row, error) // the last output for its samples
	want      []float64
	tolerance float64
}

//go:noinline
func cook[In, Out any](names string, f window.Func[In, Out], in []In, want ...float64) recipe {
	last := func() (event.Row, error) {
		out, err := f.Slice(in)
		if err != nil {
			return nil, err
		}
		return subject{function: &f}.appendRow(nil, &out[len(out)-1]), nil
	}
	return recipe{names, func(inputs string) subject { return fed(inputs, f) }, last, want, 1e-12}
}

func (r recipe) within(tolerance float64) recipe {
	r.tolerance = tolerance
	return r
}
