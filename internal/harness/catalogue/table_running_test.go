package catalogue

import (
	"github.com/braid/braid/window"
)

var expandingWindows = group{"Expanding windows", "These cover all the samples so far, of which there are n.", []entry{
	{
		name: "ExpandingSum", formula: "Σx",
		warmup: "0", peers: peers{"ExpandingSum", "expanding().sum()", ""},
		subjects: list(one(window.ExpandingSum())),
	},
	{
		name: "ExpandingProd", formula: "Πx",
		warmup: "0", peers: peers{"ExpandingProd", "cumprod()", ""},
		subjects: list(one(window.ExpandingProd())),
	},
	{
		name: "ExpandingMean", formula: "Σx / n",
		warmup: "0", peers: peers{"ExpandingMean", "expanding().mean()", ""},
		subjects: list(one(window.ExpandingMean())),
	},
	{
		name: "ExpandingVar", formula: "Σ(x − mean)² / (n − 1)",
		warmup: "1", peers: peers{"ExpandingVar", "expanding().var()", ""},
		subjects: list(one(window.ExpandingVar())),
	},
	{
		name: "ExpandingStd", formula: "√var",
		warmup: "1", peers: peers{"ExpandingStd", "expanding().std()", ""},
		subjects: list(one(window.ExpandingStd())),
	},
	{
		name: "ExpandingSkew", formula: "as RollingSkew",
		warmup: "2", peers: peers{"ExpandingSkew", "expanding().skew()", ""},
		subjects: list(one(window.ExpandingSkew())),
	},
	{
		name: "ExpandingKurt", formula: "as RollingKurt",
		warmup: "3", peers: peers{"ExpandingKurt", "expanding().kurt()", ""},
		subjects: list(one(window.ExpandingKurt())),
	},
	{
		name: "ExpandingMin", formula: "lowest x",
		warmup: "0", peers: peers{"ExpandingMin", "expanding().min()", ""},
		subjects: list(one(window.ExpandingMin())),
	},
	{
		name: "ExpandingMax", formula: "highest x",
		warmup: "0", peers: peers{"ExpandingMax", "expanding().max()", ""},
		subjects: list(one(window.ExpandingMax())),
	},
	{
		name: "Drawdown", formula: "x / highest x − 1; NaN until an x is above 0",
		warmup: "0", peers: peers{"Drawdown", "", ""},
		subjects: list(one(window.Drawdown())),
	},
	{
		name: "MaxDrawdown", formula: "lowest drawdown",
		warmup: "0", peers: peers{"MaxDrawdown", "", ""},
		subjects: list(one(window.MaxDrawdown())),
	},
}}

var barReducers = group{"Bars", "These also cover all the samples so far, and are made for `operators.Resample`. Like ExpandingSum, ExpandingMean, ExpandingMin and ExpandingMax, they reduce a bar without computing an output for each sample. A pair is a price and a volume.", []entry{
	{
		name: "First", formula: "first x, of any type",
		warmup: "0", peers: peers{"First", "resample().first()", ""},
		subjects: list(one(window.First[float64]()), two(window.First[pair]())),
	},
	{
		name: "Last", formula: "latest x, of any type",
		warmup: "0", peers: peers{"Last", "resample().last()", ""},
		subjects: list(one(window.Last[float64]()), two(window.Last[pair]())),
	},
	{
		name: "Count", formula: "n, for samples of any type",
		warmup: "0", peers: peers{"", "resample().count()", ""},
		subjects: list(one(window.Count[float64]()), two(window.Count[pair]())),
	},
	{
		name: "OHLC", formula: "first, highest, lowest and latest x",
		warmup: "0", peers: peers{"", "resample().ohlc()", ""},
		subjects: list(one(window.OHLC())),
	},
	{
		name: "OHLCV", formula: "OHLC of the price, and Σ|volume|",
		warmup:   "0",
		subjects: list(two(window.OHLCV())),
	},
	{
		name: "VWAP", formula: "Σ(price·|volume|) / Σ|volume|",
		warmup:   "0",
		subjects: list(two(window.VWAP())),
	},
	{
		name: "MergeBars", formula: "one bar that spans the bars; a NaN volume adds nothing",
		warmup:   "0",
		subjects: list(candle("ohlc", window.MergeBars())),
	},
}}

var exponentialWeights = group{"Exponential weights", "The newest sample has the weight w = 1, and each new sample multiplies the earlier weights by 1 − α, as in pandas with `adjust=True, ignore_na=True`. The decay is `ByAlpha(α)`, `BySpan(2/α − 1)`, `ByCenterOfMass(1/α − 1)` or `ByHalfLife(samples)`. With a `time.Duration` or an `event.Index` as its half-life, a function decays by elapsed index instead. An infinite sample is not forgotten.", []entry{
	{
		name: "EwMean", formula: "Σw·x / Σw",
		warmup: "0", peers: peers{"EwMean", "ewm().mean()", ""},
		subjects: decaying(one, window.EwMean),
	},
	{
		name: "EwRms", formula: "√(Σw·x² / Σw)",
		warmup: "0", peers: peers{"EwRms", "", ""},
		subjects: decaying(one, window.EwRms),
	},
	{
		name: "EwVar", formula: "Σw·(x − mean)² / (Σw − Σw²/Σw)",
		warmup: "1", peers: peers{"EwVar", "ewm().var()", ""},
		subjects: decaying(one, window.EwVar),
	},
	{
		name: "EwStd", formula: "√var",
		warmup: "1", peers: peers{"EwStd", "ewm().std()", ""},
		subjects: decaying(one, window.EwStd),
	},
	{
		name: "EwZscore", formula: "(x − mean) / std",
		warmup: "1", peers: peers{"EwZscore", "", ""},
		subjects: decaying(one, window.EwZscore),
	},
	{
		name: "EwCov", formula: "Σw·(A − mean A)(B − mean B) / (Σw − Σw²/Σw)",
		warmup: "1", peers: peers{"EwCov", "ewm().cov()", ""},
		subjects: decaying(two, window.EwCov),
	},
	{
		name: "EwCorr", formula: "cov / (std A · std B)",
		warmup: "1", peers: peers{"EwCorr", "ewm().corr()", ""},
		subjects: decaying(two, window.EwCorr),
	},
	{
		name: "EwBeta", formula: "cov / var B",
		warmup: "1", peers: peers{"EwBeta", "", ""},
		subjects: decaying(two, window.EwBeta),
	},
}}
