package catalogue

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

var fits = group{"Fits", "A pair is fitted as A on B. The Rolling functions take a size and options, and their costs are amortised. A count too small for the fit is an error.", []entry{
	{
		name: "RollingRegression", formula: "`Slope`, `Intercept`, `R2`, and `StdErr` = √(Σ residual² / (n − 2))",
		warmup: "size - 1", peers: peers{"RollingLinearRegression", "", ""},
		subjects: rolling(two, window.RollingRegression, window.RollingRegression),
		race:     unrivalled,
	},
	{
		name: "RollingSpread", formula: "A − beta · B",
		warmup: "size - 1", peers: peers{"RollingSpread", "", ""},
		subjects: rolling(two, window.RollingSpread, window.RollingSpread),
		race:     unrivalled,
	},
	{
		name: "RollingLine", formula: "`Value` and `Slope` of the least-squares line, at the newest sample",
		warmup: "size - 1", peers: peers{"RollingPoly1", "", "LINEARREG"},
		subjects: rolling(one, window.RollingLine, window.RollingLine),
		race: counted(one, window.RollingLine, `talib.LINEARREG(c, n) => np.column_stack((r, talib.LINEARREG_SLOPE(c, n)))`).
			atSizes(Small, 100).within(1e-7),
	},
	{
		name: "RollingParabola", formula: "`Value`, `Slope` and `Acceleration` of the least-squares parabola, likewise",
		warmup: "size - 1", peers: peers{"RollingPoly2", "", ""},
		subjects: rolling(one, window.RollingParabola, window.RollingParabola),
		race:     unrivalled,
	},
	{
		name: "ExpandingSlope", formula: "slope of the least-squares line through all the samples",
		warmup: "1", peers: peers{"ExpandingSlope", "", ""},
		subjects: list(one(window.ExpandingSlope())),
		race:     unrivalled,
	},
	{
		name: "RollingReversion", formula: "of x on x′: `Rate` = 1 − slope, `Mean` = intercept / Rate, `StdErr`",
		warmup: "size - 1", peers: peers{"RollingOU", "", ""},
		subjects: append(unpadded(one, window.RollingReversion, window.RollingReversion), one(window.RollingReversion(13, window.MinSamples(4)))),
		race:     unrivalled,
	},
	{
		name: "RollingHurst", formula: "slope of ln(corrected R/S) on ln m, over blocks of m = 4, 8, ... samples that are not constant",
		warmup: "n - 1", cost: "O(n)", peers: peers{"RollingHurst", "", ""},
		subjects: list(one(window.RollingHurst(16)), one(window.RollingHurst(45))),
		race:     unrivalled,
	},
	{
		name: "EwAlpha", formula: "mean A − beta · mean B",
		warmup: "1", peers: peers{"EwAlpha", "", ""},
		subjects: decaying(two, window.EwAlpha),
		race:     unrivalled,
	},
	{
		name: "EwSpread", formula: "A − beta · B",
		warmup: "1", peers: peers{"EwSpread", "", ""},
		subjects: decaying(two, window.EwSpread),
		race:     unrivalled,
	},
	{
		name: "BayesianRegression", formula: "`Slope` and `Intercept` under a prior at 0; `Forecast` of A from the earlier pairs, and its `Deviation`",
		warmup: "0", peers: peers{"BayesianRegression", "", ""},
		subjects: list(
			two(window.BayesianRegression(window.BySpan(10), 0.5, 2)), two(window.BayesianRegression(window.ByAlpha(1), 1, 1)),
			two(window.BayesianRegression(window.ByHalfLife(event.Index(span)), 1e-3, 1)),
		),
		race: unrivalled,
	},
}}

var moreWindows = group{"Windows of trades and rows", "These take a size and options too. k is the number of columns, up to 256, and a matrix is one row of k² cells.", []entry{
	{
		name: "RollingVWAP", formula: "Σ(price·|volume|) / Σ|volume|",
		warmup: "size - 1", peers: peers{"RollingVWAP", "", ""},
		subjects: rolling(two, window.RollingVWAP, window.RollingVWAP),
		race:     unrivalled,
	},
	{
		name: "RollingCovMatrix", formula: "RollingCov of every two columns",
		warmup: "size - 1", cost: "O(k²)", peers: peers{"", "DataFrame.rolling().cov()", ""},
		subjects: matrices(window.RollingCovMatrix, window.RollingCovMatrix),
		race:     unrivalled,
	},
	{
		name: "RollingCorrMatrix", formula: "RollingCorr of every two columns",
		warmup: "size - 1", cost: "O(k²)", peers: peers{"", "DataFrame.rolling().corr()", ""},
		subjects: matrices(window.RollingCorrMatrix, window.RollingCorrMatrix),
		race:     unrivalled,
	},
}}

var exponentialShapes = group{"Shapes with exponential weights", "A decay whose span is at most the n that a function needs is an error.", []entry{
	{
		name: "EwCount", formula: "n = (Σw)² / Σw²",
		warmup:   "0",
		subjects: decaying(one, window.EwCount),
		race:     unrivalled,
	},
	{
		name: "EwSkew", formula: "as RollingSkew, with weighted moments and that n",
		warmup: inheritedWarmup + "until n > 2", peers: peers{"EwSkew", "", ""},
		subjects: list(one(window.EwSkew(window.BySpan(10))), one(window.EwSkew(window.BySpan(2.1))), one(window.EwSkew(window.ByHalfLife(event.Index(span))))),
		race:     unrivalled,
	},
	{
		name: "EwKurt", formula: "as RollingKurt, likewise",
		warmup: inheritedWarmup + "until n > 3", peers: peers{"EwKurt", "", ""},
		subjects: list(one(window.EwKurt(window.BySpan(10))), one(window.EwKurt(window.BySpan(3.1))), one(window.EwKurt(window.ByHalfLife(event.Index(span))))),
		race:     unrivalled,
	},
}}

// unpadded is rolling for a function that has no use for ZeroPad, or whose window
// begins after its first sample.
func unpadded[In, Out any](
	as func(window.Func[In, Out]) subject,
	count func(int, ...window.Option) window.Func[In, Out],
	ticks func(event.Index, ...window.Option) window.Func[In, Out],
) []subject {
	return list(
		as(count(13)), as(count(4)), as(count(70)), as(count(13, window.Partial())), as(count(13, window.MinSamples(6))),
		as(ticks(span)), as(ticks(span, window.MinSamples(6))),
	)
}

// given fixes the parameter that follows a function's size.
func given[S event.Span, X, In, Out any](x X, f func(S, X, ...window.Option) window.Func[In, Out]) func(S, ...window.Option) window.Func[In, Out] {
	return func(size S, opts ...window.Option) window.Func[In, Out] { return f(size, x, opts...) }
}

func matrices(
	count func(int, []string, ...window.Option) window.Func[event.Row, event.Row],
	ticks func(event.Index, []string, ...window.Option) window.Func[event.Row, event.Row],
) []subject {
	columns := []string{"high", "close", "volume"}
	as := func(f window.Func[event.Row, event.Row]) subject {
		return picking("hcv", func(b event.Bar) event.Row { return event.Row{b.High, b.Close, b.Volume} }, f)
	}
	return list(as(count(13, columns)), as(count(13, columns, window.ZeroPad())), as(ticks(span, columns)))
}
