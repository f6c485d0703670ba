package catalogue

import (
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

var rollingWindows = group{"Rolling windows", "Each takes a size and options; n is the number of samples in the window. The warm-ups are for a count of samples and no option. The costs are amortised. TA-Lib divides a variance by n, not n − 1, and counts the place of an extreme from the start of the series.", []entry{
	{
		name: "RollingSum", formula: "Σx",
		warmup: "size - 1", peers: peers{"RollingSum", "rolling().sum()", "SUM"},
		subjects: rolling(one, window.RollingSum, window.RollingSum),
	},
	{
		name: "RollingMean", formula: "Σx / n",
		warmup: "size - 1", peers: peers{"RollingMean", "rolling().mean()", "SMA"},
		subjects: rolling(one, window.RollingMean, window.RollingMean),
	},
	{
		name: "RollingRms", formula: "√(Σx² / n)",
		warmup: "size - 1", peers: peers{"RollingRms", "", ""},
		subjects: rolling(one, window.RollingRms, window.RollingRms),
	},
	{
		name: "RollingVar", formula: "Σ(x − mean)² / (n − 1)",
		warmup: "size - 1", peers: peers{"RollingVar", "rolling().var()", "VAR"},
		subjects: rolling(one, window.RollingVar, window.RollingVar),
	},
	{
		name: "RollingStd", formula: "√var",
		warmup: "size - 1", peers: peers{"RollingStd", "rolling().std()", "STDDEV"},
		subjects: rolling(one, window.RollingStd, window.RollingStd),
	},
	{
		name: "RollingZscore", formula: "(x − mean) / std",
		warmup: "size - 1", peers: peers{"RollingZscore", "", ""},
		subjects: rolling(one, window.RollingZscore, window.RollingZscore),
	},
	{
		name: "RollingSkew", formula: "n / ((n − 1)(n − 2)) · Σz³, where z = (x − mean) / std",
		warmup: "size - 1", peers: peers{"RollingSkew", "rolling().skew()", ""},
		subjects: rolling(one, window.RollingSkew, window.RollingSkew),
	},
	{
		name: "RollingKurt", formula: "(n(n + 1) / (n − 1) · Σz⁴ − 3(n − 1)²) / ((n − 2)(n − 3))",
		warmup: "size - 1", peers: peers{"RollingKurt", "rolling().kurt()", ""},
		subjects: rolling(one, window.RollingKurt, window.RollingKurt),
	},
	{
		name: "RollingMin", formula: "lowest x",
		warmup: "0", peers: peers{"RollingMin", "rolling().min()", "MIN"},
		subjects: rolling(one, window.RollingMin, window.RollingMin),
	},
	{
		name: "RollingMax", formula: "highest x",
		warmup: "0", peers: peers{"RollingMax", "rolling().max()", "MAX"},
		subjects: rolling(one, window.RollingMax, window.RollingMax),
	},
	{
		name: "RollingMinMax", formula: "`Min` and `Max`",
		warmup: "0", peers: peers{"RollingMinMax", "", "MINMAX"},
		subjects: rolling(one, window.RollingMinMax, window.RollingMinMax),
	},
	{
		name: "RollingRange", formula: "max − min",
		warmup: "0", peers: peers{"RollingRange", "", ""},
		subjects: rolling(one, window.RollingRange, window.RollingRange),
	},
	{
		name: "RollingArgmin", formula: "place of the lowest x, from 0 at the oldest; the newest wins a tie",
		warmup: "0", peers: peers{"RollingArgmin", "", "MININDEX"},
		subjects: rolling(one, window.RollingArgmin, window.RollingArgmin),
	},
	{
		name: "RollingArgmax", formula: "place of the highest x, likewise",
		warmup: "0", peers: peers{"RollingArgmax", "", "MAXINDEX"},
		subjects: rolling(one, window.RollingArgmax, window.RollingArgmax),
	},
	{
		name: "RollingMedian", formula: "quantile 0.5",
		warmup: "size - 1", cost: "O(log n)", peers: peers{"RollingMedian", "rolling().median()", ""},
		subjects: rolling(one, window.RollingMedian, window.RollingMedian),
	},
	{
		name: "RollingQuantile", formula: "sorted x at q·(n − 1), interpolated",
		warmup: "size - 1", cost: "O(log n)", peers: peers{"RollingQuantile", "rolling().quantile()", ""},
		subjects: rolling(one, upperDecile, upperDecile),
	},
	{
		name: "RollingIqr", formula: "quantile 0.75 − quantile 0.25",
		warmup: "size - 1", cost: "O(log n)", peers: peers{"RollingIqr", "", ""},
		subjects: rolling(one, window.RollingIqr, window.RollingIqr),
	},
	{
		name: "RollingRank", formula: "rank of the newest x, from 1; ties share their mean rank",
		warmup: "size - 1", cost: "O(log n)", peers: peers{"RollingRank", "rolling().rank()", ""},
		subjects: rolling(one, window.RollingRank, window.RollingRank),
	},
	{
		name: "RollingMad", formula: "Σ|x − mean| / n",
		warmup: "size - 1", cost: "O(log n)", peers: peers{"RollingMad", "", "AVGDEV"},
		subjects: rolling(one, window.RollingMad, window.RollingMad),
	},
	{
		name: "RollingMedianAD", formula: "median of |x − median|",
		warmup: "size - 1", cost: "O(log² n)", peers: peers{"RollingMedianAD", "", ""},
		subjects: rolling(one, window.RollingMedianAD, window.RollingMedianAD),
	},
	{
		name: "RollingCov", formula: "Σ(A − mean A)(B − mean B) / (n − 1)",
		warmup: "size - 1", peers: peers{"RollingCov", "rolling().cov()", ""},
		subjects: rolling(two, window.RollingCov, window.RollingCov),
	},
	{
		name: "RollingCorr", formula: "cov / (std A · std B)",
		warmup: "size - 1", peers: peers{"RollingCorr", "rolling().corr()", "CORREL"},
		subjects: rolling(two, window.RollingCorr, window.RollingCorr),
	},
	{
		name: "RollingBeta", formula: "cov / var B",
		warmup: "size - 1", peers: peers{"RollingBeta", "", ""},
		subjects: rolling(two, window.RollingBeta, window.RollingBeta),
	},
	{
		name: "RollingAlpha", formula: "mean A − beta · mean B",
		warmup: "size - 1", peers: peers{"RollingAlpha", "", ""},
		subjects: rolling(two, window.RollingAlpha, window.RollingAlpha),
	},
	{
		name: "RollingFunc", formula: "f of the samples, oldest first",
		warmup: "size - 1", cost: "O(n), and f", peers: peers{"", "rolling().apply()", ""},
		subjects: rolling(one, largestGap, largestGap),
	},
	{
		name: "RollingAggregate", formula: "lift of each sample, combined in order",
		warmup:   "size - 1",
		subjects: rolling(one, ends, ends),
	},
}}

func upperDecile[S event.Span](size S, opts ...window.Option) window.Func[float64, float64] {
	return window.RollingQuantile(size, 0.9, opts...)
}

func largestGap[S event.Span](size S, opts ...window.Option) window.Func[float64, float64] {
	return window.RollingFunc(size, func(x []float64) (gap float64) {
		slices.Sort(x)
		for i := 1; i < len(x); i++ {
			gap = math.Max(gap, x[i]-x[i-1])
		}
		return gap
	}, opts...)
}

// ends keeps the oldest and the newest sample, so its order matters.
func ends[S event.Span](size S, opts ...window.Option) window.Func[float64, pair] {
	return window.RollingAggregate(size,
		func(x float64) pair { return pair{A: x, B: x} },
		func(older, newer pair) pair { return pair{A: older.A, B: newer.B} }, opts...)
}
