package catalogue

import (
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/risk"
)

var riskRatios = group{"Of returns and prices", "Each takes a size and options, and the costs are amortised. periods is the number of samples in a year.", []entry{
	{
		name: "risk.Sharpe", formula: "√periods · mean / std",
		warmup: "size - 1", peers: peers{"RollingSharpe", "", ""},
		subjects: rolling(returns, given(252.0, risk.Sharpe[int]), given(252.0, risk.Sharpe[event.Index])),
		race:     unrivalled,
	},
	{
		name: "risk.DownsideDeviation", formula: "√(Σ min(x − target, 0)² / n)",
		warmup: "size - 1", peers: peers{"RollingDownsideDeviation", "", ""},
		subjects: rolling(returns, given(1e-4, risk.DownsideDeviation[int]), given(1e-4, risk.DownsideDeviation[event.Index])),
		race:     unrivalled,
	},
	{
		name: "risk.Sortino", formula: "√periods · (mean − target) / DownsideDeviation",
		warmup: "size - 1", peers: peers{"RollingSortino", "", ""},
		subjects: rolling(returns, sortino[int](0.002), sortino[event.Index](0.002)),
		race:     unrivalled,
	},
	{
		name: "risk.Omega", formula: "Σ max(x − target, 0) / Σ max(target − x, 0)",
		warmup: "size - 1", peers: peers{"RollingOmega", "", ""},
		subjects: rolling(returns, given(0.002, risk.Omega[int]), given(0.002, risk.Omega[event.Index])),
		race:     unrivalled,
	},
	{
		name: "risk.CVaR", formula: "−mean of the lowest max(1, ⌊alpha·n⌋)",
		warmup: "size - 1", cost: "O(alpha·n + log n)", peers: peers{"RollingCVaR", "", ""},
		subjects: rolling(returns, given(0.25, risk.CVaR[int]), given(0.25, risk.CVaR[event.Index])),
		race:     unrivalled,
	},
	{
		name: "risk.RollingMaxDrawdown", formula: "of prices: the lowest x / (highest x before it) − 1",
		warmup: "size - 1", peers: peers{"RollingMaxDrawdown", "", ""},
		subjects: unpadded(one, risk.RollingMaxDrawdown, risk.RollingMaxDrawdown),
		race:     unrivalled,
	},
	{
		name: "risk.Calmar", formula: "periods · mean / |RollingMaxDrawdown of a price that begins at 1 and compounds the returns|",
		warmup: "size - 1", peers: peers{"RollingCalmar", "", ""},
		subjects: list(returns(risk.Calmar(13, 252)), returns(risk.Calmar(70, 252)), returns(risk.Calmar(event.Index(span), 1, window.MinSamples(6)))),
		race:     unrivalled,
	},
	{
		name: "risk.Bipower", formula: "over n samples, with no option: π/2 · n/(n − 1) · Σ|x·x′|",
		warmup: "n - 1", peers: peers{"RollingBipowerVar", "", ""},
		subjects: list(one(risk.Bipower(13)), returns(risk.Bipower(2))),
		race:     unrivalled,
	},
	{
		name: "MoneyDrawdown", formula: "of a profit, with no window: x − max(0, highest x)",
		warmup:   "0",
		subjects: list(one(window.MoneyDrawdown())),
		race:     unrivalled,
	},
}}

var riskConfidence = group{"Of all the returns so far", "", []entry{
	{
		name: "risk.ProbabilisticSharpe", formula: "the probability that the true mean / std is above the benchmark",
		warmup:   "2",
		subjects: list(returns(risk.ProbabilisticSharpe(0.1))),
		race:     unrivalled,
	},
	{
		name: "risk.DeflatedSharpe", formula: "the same, against what the best of the trials would reach by luck",
		warmup:   "2",
		subjects: list(returns(risk.DeflatedSharpe([]float64{0.1, 0.4, -0.2}))),
		race:     unrivalled,
	},
}}

var barVariances = group{"Variance from bars", "These take an `event.Bar`, and the NaN column lists the fields that each reads. The first three are for one bar: chain them with any mean.", []entry{
	{
		name: "risk.Parkinson", formula: "ln²(H/L) / (4 ln 2)",
		warmup:   "0",
		subjects: list(candle("hl", risk.Parkinson())),
		race:     unrivalled,
	},
	{
		name: "risk.GarmanKlass", formula: "ln²(H/L)/2 − (2 ln 2 − 1)·ln²(C/O)",
		warmup:   "0",
		subjects: list(candle("ohlc", risk.GarmanKlass())),
		race:     unrivalled,
	},
	{
		name: "risk.RogersSatchell", formula: "ln(H/C)·ln(H/O) + ln(L/C)·ln(L/O)",
		warmup:   "0",
		subjects: list(candle("ohlc", risk.RogersSatchell())),
		race:     unrivalled,
	},
	{
		name: "risk.YangZhang", formula: "var ln(O/C′) + k·var ln(C/O) + (1 − k)·mean RogersSatchell, where k = 0.34 / (1.34 + (n + 1)/(n − 1))",
		warmup: "size", peers: peers{"RollingYangZhangVar", "", ""},
		subjects: unpadded(reading("ohlc"), risk.YangZhang, risk.YangZhang),
		race:     unrivalled,
	},
	{
		name: "risk.EwYangZhang", formula: "the same with weights, and EwCount for n",
		warmup: "2", peers: peers{"EwYangZhangVar", "", ""},
		subjects: decaying(reading("ohlc"), risk.EwYangZhang),
		race:     unrivalled,
	},
}}

// returns makes a subject of a function of each bar's return.
func returns[Out any](f window.Func[float64, Out]) subject {
	return picking("oc", func(b event.Bar) float64 { return orZero(b.Close/b.Open-1, b.Close, b.Open) }, f)
}

// orZero returns x, or 0 if x is NaN and none of the fields that it comes from is.
func orZero(x float64, fields ...float64) float64 {
	if math.IsNaN(x) && !slices.ContainsFunc(fields, math.IsNaN) {
		return 0
	}
	return x
}

func sortino[S event.Span](target float64) func(S, ...window.Option) window.Func[float64, float64] {
	return func(size S, opts ...window.Option) window.Func[float64, float64] {
		return risk.Sortino(size, 252, target, opts...)
	}
}
