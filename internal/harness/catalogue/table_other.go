package catalogue

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/ta"
)

var singleSamples = group{"Single samples", "The warm-up of a function that propagates NaN counts every sample, NaN or not.", []entry{
	{
		name: "Lag", formula: "x[t−n]",
		warmup: "n", policy: propagate, peers: peers{"Lag", "shift()", ""},
		subjects: periods(one, window.Lag),
		race:     sized(one, window.Lag, `bars["c"].shift(n).rechunk()`),
	},
	{
		name: "Diff", formula: "x − x[t−n]",
		warmup: "n", policy: propagate, peers: peers{"Diff", "diff()", "MOM"},
		subjects: periods(one, window.Diff),
		race:     sized(one, window.Diff, `talib.MOM(c, n)`, `bars["c"].diff(n)`),
	},
	{
		name: "Return", formula: "x / x[t−n] − 1",
		warmup: "n", policy: propagate, peers: peers{"Return", "pct_change()", "ROCP"},
		subjects: periods(one, window.Return),
		race:     sized(one, window.Return, `talib.ROCP(c, n)`, `bars["c"].pct_change(n)`),
	},
	{
		name: "LogReturn", formula: "ln(x / x[t−n])",
		warmup: "n", policy: propagate, peers: peers{"LogReturn", "", ""},
		subjects: periods(one, window.LogReturn),
		race:     unrivalled,
	},
	{
		name: "Clip", formula: "min(max(x, lower), upper)",
		warmup: "0", peers: peers{"Clip", "clip()", ""},
		subjects: list(one(window.Clip(990, 1005))),
		race:     sizeless(one(window.Clip(95, 105)), `bars["c"].clip(95, 105)`),
	},
	{
		name: "Ffill", formula: "the latest x that is not NaN",
		warmup: "0", policy: aware, peers: peers{"Ffill", "ffill()", ""},
		subjects: list(one(window.Ffill())),
		race:     sizeless(picking("c", gappy, window.Ffill()), `bn.push(gappy)`, `bars["gappy"].forward_fill()`),
	},
	{
		name: "FillNa", formula: "x, or v for NaN",
		warmup: "0", policy: aware, peers: peers{"FillNa", "fillna()", ""},
		subjects: list(one(window.FillNa(-1))),
		race:     sizeless(picking("c", gappy, window.FillNa(-1)), `bars["gappy"].fill_null(-1)`),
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
		race: unrivalled,
	},
	{
		name: "Of", formula: "f of a part of the sample",
		warmup: inheritedWarmup + "that of f", policy: inherited, cost: "theirs",
		subjects: list(
			candle("c", window.Of(ta.RSI(7), ta.Close)),
			candle("c", window.Of(window.RollingStd(event.Index(span)), ta.Close)),
		),
		race: unrivalled,
	},
	{
		name: "Table", formula: "a row of the outputs of several functions",
		warmup: inheritedWarmup + "the longest", policy: inherited, cost: "theirs",
		subjects: list(one(window.Table(
			window.Named("rsi", ta.RSI(7)),
			window.Named("macd", ta.MACD(3, 7, 4)),
			window.Named("band", window.RollingMinMax(event.Index(span))),
		))),
		race: race{at: fiveFeatures, tolerance: 1e-5, rivals: []string{`bars.select(a=pl.col("c").rolling_mean(n), b=pl.col("c").rolling_std(n), ` +
			`d=pl.col("c").rolling_min(n), e=pl.col("c").rolling_max(n), f=pl.col("c").ewm_mean(span=n))`}},
	},
}}

// gappy is the close, with a NaN for about one bar in twenty.
func gappy(b event.Bar) float64 {
	if b.Volume < 0.55 {
		return math.NaN()
	}
	return b.Close
}

func fiveFeatures(n int) subject {
	return one(window.Table(
		window.Named("mean", window.RollingMean(n)),
		window.Named("std", window.RollingStd(n)),
		window.Named("min", window.RollingMin(n)),
		window.Named("max", window.RollingMax(n)),
		window.Named("ew", window.EwMean(window.BySpan(float64(n)))),
	))
}
