package catalogue

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/ta"
)

var singleSamples = group{"Single samples", "The warm-up of a function that propagates NaN counts every sample, NaN or not.", []entry{
	{
		name: "Lag", formula: "x[t−n]",
		warmup: "n", policy: propagate, peers: peers{"Lag", "shift()", ""},
		subjects: periods(one, window.Lag),
	},
	{
		name: "Diff", formula: "x − x[t−n]",
		warmup: "n", policy: propagate, peers: peers{"Diff", "diff()", "MOM"},
		subjects: periods(one, window.Diff),
	},
	{
		name: "Return", formula: "x / x[t−n] − 1",
		warmup: "n", policy: propagate, peers: peers{"Return", "pct_change()", "ROCP"},
		subjects: periods(one, window.Return),
	},
	{
		name: "LogReturn", formula: "ln(x / x[t−n])",
		warmup: "n", policy: propagate, peers: peers{"LogReturn", "", ""},
		subjects: periods(one, window.LogReturn),
	},
	{
		name: "Clip", formula: "min(max(x, lower), upper)",
		warmup: "0", peers: peers{"Clip", "clip()", ""},
		subjects: list(one(window.Clip(990, 1005))),
	},
	{
		name: "Ffill", formula: "the latest x that is not NaN",
		warmup: "0", policy: aware, peers: peers{"Ffill", "ffill()", ""},
		subjects: list(one(window.Ffill())),
	},
	{
		name: "FillNa", formula: "x, or v for NaN",
		warmup: "0", policy: aware, peers: peers{"FillNa", "fillna()", ""},
		subjects: list(one(window.FillNa(-1))),
	},
}}

var combining = group{"Combining functions", "", []entry{
	{
		name: "Chain", formula: "second of the output of first",
		warmup: inheritedWarmup + "the sum", policy: inherited, cost: "theirs",
		subjects: list(
			one(window.Chain(window.RollingMean(5), ta.MACD(3, 7, 4))),
			two(window.Chain(window.RollingCorr(event.Index(span)), window.EwStd(window.BySpan(5)))),
		),
	},
	{
		name: "Of", formula: "f of a part of the sample",
		warmup: inheritedWarmup + "that of f", policy: inherited, cost: "theirs",
		subjects: list(
			candle("c", window.Of(ta.RSI(7), ta.Close)),
			candle("c", window.Of(window.RollingStd(event.Index(span)), ta.Close)),
		),
	},
	{
		name: "Table", formula: "a row of the outputs of several functions",
		warmup: inheritedWarmup + "the longest", policy: inherited, cost: "theirs",
		subjects: list(one(window.Table(
			window.Named("rsi", ta.RSI(7)),
			window.Named("macd", ta.MACD(3, 7, 4)),
			window.Named("band", window.RollingMinMax(event.Index(span))),
		))),
	},
}}
