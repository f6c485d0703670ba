package catalogue

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

var expandingWindows = group{"Expanding windows", "These cover all the samples so far, of which there are n.", []entry{
	{
		name: "ExpandingSum", formula: "Σx",
		warmup: "0", peers: peers{"ExpandingSum", "expanding().sum()", ""},
		subjects: list(one(window.ExpandingSum())),
		race:     sizeless(one(window.ExpandingSum()), `bars["c"].cum_sum()`),
	},
	{
		name: "ExpandingProd", formula: "Πx",
		warmup: "0", peers: peers{"ExpandingProd", "cumprod()", ""},
		subjects: list(one(window.ExpandingProd())),
		race:     sizeless(picking("c", growth, window.ExpandingProd()), `bars["growth"].cum_prod()`),
	},
	{
		name: "ExpandingMean", formula: "Σx / n",
		warmup: "0", peers: peers{"ExpandingMean", "expanding().mean()", ""},
		subjects: list(one(window.ExpandingMean())),
		race:     unrivalled,
	},
	{
		name: "ExpandingVar", formula: "Σ(x − mean)² / (n − 1)",
		warmup: "1", peers: peers{"ExpandingVar", "expanding().var()", ""},
		subjects: list(one(window.ExpandingVar())),
		race:     unrivalled,
	},
	{
		name: "ExpandingStd", formula: "√var",
		warmup: "1", peers: peers{"ExpandingStd", "expanding().std()", ""},
		subjects: list(one(window.ExpandingStd())),
		race:     unrivalled,
	},
	{
		name: "ExpandingSkew", formula: "as RollingSkew",
		warmup: "2", peers: peers{"ExpandingSkew", "expanding().skew()", ""},
		subjects: list(one(window.ExpandingSkew())),
		race:     unrivalled,
	},
	{
		name: "ExpandingKurt", formula: "as RollingKurt",
		warmup: "3", peers: peers{"ExpandingKurt", "expanding().kurt()", ""},
		subjects: list(one(window.ExpandingKurt())),
		race:     unrivalled,
	},
	{
		name: "ExpandingMin", formula: "lowest x",
		warmup: "0", peers: peers{"ExpandingMin", "expanding().min()", ""},
		subjects: list(one(window.ExpandingMin())),
		race:     sizeless(one(window.ExpandingMin()), `bars["c"].cum_min()`),
	},
	{
		name: "ExpandingMax", formula: "highest x",
		warmup: "0", peers: peers{"ExpandingMax", "expanding().max()", ""},
		subjects: list(one(window.ExpandingMax())),
		race:     sizeless(one(window.ExpandingMax()), `bars["c"].cum_max()`),
	},
	{
		name: "Drawdown", formula: "x / highest x − 1; NaN until an x is above 0",
		warmup: "0", peers: peers{"Drawdown", "", ""},
		subjects: list(one(window.Drawdown())),
		race:     unrivalled,
	},
	{
		name: "MaxDrawdown", formula: "lowest drawdown",
		warmup: "0", peers: peers{"MaxDrawdown", "", ""},
		subjects: list(one(window.MaxDrawdown())),
		race:     unrivalled,
	},
}}

var barReducers = group{"Bars", "These also cover all the samples so far, and are made for `operators.Resample`. Like ExpandingSum, ExpandingMean, ExpandingMin and ExpandingMax, they reduce a bar without computing an output for each sample. A pair is a price and a volume.", []entry{
	{
		name: "First", formula: "first x, of any type",
		warmup: "0", peers: peers{"First", "resample().first()", ""},
		subjects: list(one(window.First[float64]()), picking("cv", wholePair, window.First[pair]())),
		race:     unrivalled,
	},
	{
		name: "Last", formula: "latest x, of any type",
		warmup: "0", peers: peers{"Last", "resample().last()", ""},
		subjects: list(one(window.Last[float64]()), picking("cv", wholePair, window.Last[pair]())),
		race:     unrivalled,
	},
	{
		name: "Count", formula: "n, for samples of any type",
		warmup: "0", peers: peers{"", "resample().count()", ""},
		subjects: list(one(window.Count[float64]()), picking("cv", wholePair, window.Count[pair]())),
		race:     sizeless(one(window.Count[float64]()), `bars["c"].is_not_nan().cum_sum()`),
	},
	{
		name: "OHLC", formula: "first, highest, lowest and latest x",
		warmup: "0", peers: peers{"", "resample().ohlc()", ""},
		subjects: list(one(window.OHLC())),
		race:     unrivalled,
	},
	{
		name: "OHLCV", formula: "OHLC of the price, and Σ|volume|",
		warmup:   "0",
		subjects: list(two(window.OHLCV())),
		race:     unrivalled,
	},
	{
		name: "VWAP", formula: "Σ(price·|volume|) / Σ|volume|",
		warmup:   "0",
		subjects: list(two(window.VWAP())),
		race:     unrivalled,
	},
	{
		name: "MergeBars", formula: "one bar that spans the bars; a NaN volume adds nothing",
		warmup:   "0",
		subjects: list(candle("ohlc", window.MergeBars())),
		race:     unrivalled,
	},
}}

var exponentialWeights = group{"Exponential weights", "The newest sample has the weight w = 1, and each new sample multiplies the earlier weights by 1 − α, as in pandas with `adjust=True, ignore_na=True`. The decay is `ByAlpha(α)`, `BySpan(2/α − 1)`, `ByCenterOfMass(1/α − 1)` or `ByHalfLife(samples)`. With a `time.Duration` or an `event.Index` as its half-life, a function decays by elapsed index instead. An infinite sample is not forgotten.", []entry{
	{
		name: "EwMean", formula: "Σw·x / Σw",
		warmup: "0", peers: peers{"EwMean", "ewm().mean()", ""},
		subjects: decaying(one, window.EwMean),
		race:     bySpan(one, window.EwMean, `bars["c"].ewm_mean(span=n)`),
	},
	{
		name: "EwRms", formula: "√(Σw·x² / Σw)",
		warmup: "0", peers: peers{"EwRms", "", ""},
		subjects: decaying(one, window.EwRms),
		race:     unrivalled,
	},
	{
		name: "EwVar", formula: "Σw·(x − mean)² / (Σw − Σw²/Σw)",
		warmup: "1", peers: peers{"EwVar", "ewm().var()", ""},
		subjects: decaying(one, window.EwVar),
		race:     bySpan(one, window.EwVar, `bars["c"].ewm_var(span=n)`),
	},
	{
		name: "EwStd", formula: "√var",
		warmup: "1", peers: peers{"EwStd", "ewm().std()", ""},
		subjects: decaying(one, window.EwStd),
		race:     bySpan(one, window.EwStd, `bars["c"].ewm_std(span=n)`),
	},
	{
		name: "EwZscore", formula: "(x − mean) / std",
		warmup: "1", peers: peers{"EwZscore", "", ""},
		subjects: decaying(one, window.EwZscore),
		race:     unrivalled,
	},
	{
		name: "EwCov", formula: "Σw·(A − mean A)(B − mean B) / (Σw − Σw²/Σw)",
		warmup: "1", peers: peers{"EwCov", "ewm().cov()", ""},
		subjects: decaying(two, window.EwCov),
		race:     unrivalled,
	},
	{
		name: "EwCorr", formula: "cov / (std A · std B)",
		warmup: "1", peers: peers{"EwCorr", "ewm().corr()", ""},
		subjects: decaying(two, window.EwCorr),
		race:     unrivalled,
	},
	{
		name: "EwBeta", formula: "cov / var B",
		warmup: "1", peers: peers{"EwBeta", "", ""},
		subjects: decaying(two, window.EwBeta),
		race:     unrivalled,
	},
}}

// growth is a factor near 1, so that a long product stays in range.
func growth(b event.Bar) float64 { return b.Close / b.Open }
