package catalogue

import (
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/cross"
	"github.com/braid/braid/window/model"
)

var models = group{"Functions", "", []entry{
	{
		name: "model.RollingRegression", formula: "of a row's first cell on its k others: `forecast` from the earlier rows, `r2`, `intercept` and the slopes",
		warmup: "n - 1", late: 1, cost: "O(k³)", peers: peers{"RollingMultiRegression", "", ""},
		subjects: list(picking("ocv", explained, model.RollingRegression(13, regressors))),
		race:     unrivalled,
	},
	{
		name: "model.EwRegression", formula: "the same, with weights that decay",
		warmup: inheritedWarmup + "k + 1", late: 1, cost: "O(k³)", peers: peers{"EwMultiRegression", "", ""},
		subjects: list(
			picking("ocv", explained, model.EwRegression(window.BySpan(10), regressors)),
			picking("ocv", explained, model.EwRegression(window.ByHalfLife(event.Index(span)), regressors)),
		),
		race: unrivalled,
	},
	{
		name: "model.KalmanRegression", formula: "`Slope` and `Intercept` of A on B, as random walks; the `Surprise` in A, and its `Deviation`",
		warmup: "0", late: 1, peers: peers{"KalmanRegression", "", ""},
		subjects: list(two(model.KalmanRegression(1e-4, 0.5, 1))),
		race:     unrivalled,
	},
	{
		name: "model.DickeyFuller", formula: "the t statistic of x′, in a fit of x − x′ on x′ and the earlier steps",
		warmup: "n + lags", cost: "O(lags³)", peers: peers{"RollingADF", "", ""},
		subjects: list(one(model.DickeyFuller(13, 2)), one(model.DickeyFuller(8, 0))),
		race:     unrivalled,
	},
	{
		name: "model.VarianceRatio", formula: "of returns: the variance of sums of q, over q times their own",
		warmup: "n - 1", peers: peers{"RollingVarianceRatio", "", ""},
		subjects: list(returns(model.VarianceRatio(13, 3)), one(model.VarianceRatio(3, 2))),
		race:     unrivalled,
	},
	{
		name: "model.PermutationEntropy", formula: "−Σ p·ln p / ln(order!), where p is the share of each ordering of order samples",
		warmup: "n + order - 2", cost: "O(order²)", peers: peers{"RollingPermutationEntropy", "", ""},
		subjects: list(one(model.PermutationEntropy(13, 3)), one(model.PermutationEntropy(30, 5))),
		race:     unrivalled,
	},
	{
		name: "model.Changepoint", formula: "the expected `Age` since a change, and the `Mean` and `Deviation` of the next sample",
		warmup: "0", cost: "O(longest)", peers: peers{"BayesianChangepoint", "", ""},
		subjects: list(picking("v", centred, model.Changepoint(20, 12))),
		race:     unrivalled,
	},
	{
		name: "model.HiddenMarkov", formula: "the chance of the `Volatile` one of two states, and the `Mean` and `Deviation` of the next sample",
		warmup: "n - 1", cost: "O(n / every)", peers: peers{"RollingHMM", "", ""},
		subjects: list(picking("v", centred, model.HiddenMarkov(30, 7)), one(model.HiddenMarkov(4, 1))),
		race:     unrivalled,
	},
	{
		name: "model.Barriers", formula: "`Label`, `Return` and `Held` of an entry at x[t−horizon]",
		warmup: "horizon", cost: "O(horizon)", peers: peers{"TripleBarrier", "", ""},
		subjects: list(one(model.Barriers(7, 0.002, 0.001)), one(model.Barriers(1, math.Inf(1), 0.001))),
		race:     unrivalled,
	},
	{
		name: "model.BarriersOnBars", formula: "the same from a close, by the later opens, highs and lows",
		warmup: "horizon", cost: "O(horizon)", peers: peers{"TripleBarrierOHLC", "", ""},
		subjects: list(candle("ohlc", model.BarriersOnBars(7, 0.003, 0.002))),
		race:     unrivalled,
	},
}}

var regressors = []string{"open", "volume"}

func explained(b event.Bar) event.Row { return event.Row{b.Close, b.Open, b.Volume} }

var crossSections = group{"Functions", "", []entry{
	{
		name: "cross.Demean", formula: "x − mean",
		warmup: "0", cost: "O(k)", peers: peers{"CrossDemean", "", ""},
		subjects: list(across(cross.Demean(priceNames))),
		race:     unrivalled,
	},
	{
		name: "cross.Zscore", formula: "(x − mean) / std",
		warmup: "0", cost: "O(k)", peers: peers{"CrossZscore", "", ""},
		subjects: list(across(cross.Zscore(priceNames))),
		race:     unrivalled,
	},
	{
		name: "cross.Std", formula: "one number: √(Σ(x − mean)² / (k − 1))",
		warmup: "0", cost: "O(k)", peers: peers{"CrossStd", "std(axis=1)", ""},
		subjects: list(across(cross.Std())),
		race:     unrivalled,
	},
	{
		name: "cross.Weights", formula: "gross · x / Σ|x|",
		warmup: "0", cost: "O(k)", peers: peers{"CrossNormalize", "", ""},
		subjects: list(across(cross.Weights(priceNames, 2))),
		race:     unrivalled,
	},
	{
		name: "cross.Rank", formula: "the place of x, from −1 to 1; ties share their mean place",
		warmup: "0", cost: "O(k log k)", peers: peers{"CrossRank", "rank(axis=1)", ""},
		subjects: list(across(cross.Rank(priceNames))),
		race:     unrivalled,
	},
	{
		name: "cross.TopBottom", formula: "1 for the n highest, −1 for the n lowest, else 0",
		warmup: "0", cost: "O(k log k)", peers: peers{"CrossTopBottom", "", ""},
		subjects: list(across(cross.TopBottom(priceNames, 1)), across(cross.TopBottom(priceNames, 3))),
		race:     unrivalled,
	},
	{
		name: "cross.Winsorize", formula: "x, clipped to two quantiles of the row",
		warmup: "0", cost: "O(k log k)", peers: peers{"CrossWinsorize", "", ""},
		subjects: list(across(cross.Winsorize(priceNames, 0.1, 0.8))),
		race:     unrivalled,
	},
}}

var priceNames = []string{"open", "high", "low", "close"}

// across makes a subject of a function of a bar's prices. The laws are about whole
// samples, so one NaN makes them all NaN.
func across[Out any](f window.Func[event.Row, Out]) subject {
	return picking("ohlc", func(b event.Bar) event.Row {
		row := event.Row{b.Open, b.High, b.Low, b.Close}
		if slices.ContainsFunc(row, math.IsNaN) {
			return slices.Repeat(event.Row{math.NaN()}, len(row))
		}
		return row
	}, f)
}
