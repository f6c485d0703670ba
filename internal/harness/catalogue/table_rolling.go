package catalogue

import (
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/functions/column"
	"github.com/braid/braid/window"
)

var rollingWindows = group{"Rolling windows", "Each takes a size and options; n is the number of samples in the window. The warm-ups are for a count of samples and no option. The costs are amortised. TA-Lib divides a variance by n, not n − 1, and counts the place of an extreme from the start of the series.", []entry{
	{
		name: "RollingSum", formula: "Σx",
		warmup: "size - 1", peers: peers{"RollingSum", "rolling().sum()", "SUM"},
		subjects: rolling(one, window.RollingSum, window.RollingSum),
		race:     counted(one, window.RollingSum, `talib.SUM(c, n)`, `bn.move_sum(c, n)`, `bars["c"].rolling_sum(n)`),
	},
	{
		name: "RollingMean", formula: "Σx / n",
		warmup: "size - 1", peers: peers{"RollingMean", "rolling().mean()", "SMA"},
		subjects: rolling(one, window.RollingMean, window.RollingMean),
		race:     counted(one, window.RollingMean, `talib.SMA(c, n)`, `bn.move_mean(c, n)`, `bars["c"].rolling_mean(n)`),
	},
	{
		name: "RollingRms", formula: "√(Σx² / n)",
		warmup: "size - 1", peers: peers{"RollingRms", "", ""},
		subjects: rolling(one, window.RollingRms, window.RollingRms),
		race:     unrivalled,
	},
	{
		name: "RollingVar", formula: "Σ(x − mean)² / (n − 1)",
		warmup: "size - 1", peers: peers{"RollingVar", "rolling().var()", "VAR"},
		subjects: rolling(one, window.RollingVar, window.RollingVar),
		race:     counted(one, window.RollingVar, `talib.VAR(c, n) => r * n / (n - 1)`, `bn.move_var(c, n, ddof=1)`, `bars["c"].rolling_var(n)`).within(1e-6),
	},
	{
		name: "RollingStd", formula: "√var",
		warmup: "size - 1", peers: peers{"RollingStd", "rolling().std()", "STDDEV"},
		subjects: rolling(one, window.RollingStd, window.RollingStd),
		race:     counted(one, window.RollingStd, `talib.STDDEV(c, n) => r * (n / (n - 1)) ** 0.5`, `bn.move_std(c, n, ddof=1)`, `bars["c"].rolling_std(n)`).within(1e-5),
	},
	{
		name: "RollingZscore", formula: "(x − mean) / std",
		warmup: "size - 1", peers: peers{"RollingZscore", "", ""},
		subjects: rolling(one, window.RollingZscore, window.RollingZscore),
		race:     unrivalled,
	},
	{
		name: "RollingSkew", formula: "n / ((n − 1)(n − 2)) · Σz³, where z = (x − mean) / std",
		warmup: "size - 1", peers: peers{"RollingSkew", "rolling().skew()", ""},
		subjects: rolling(one, window.RollingSkew, window.RollingSkew),
		race:     counted(one, window.RollingSkew, `bars["c"].rolling_skew(n, bias=False)`).within(1e-3),
	},
	{
		name: "RollingKurt", formula: "(n(n + 1) / (n − 1) · Σz⁴ − 3(n − 1)²) / ((n − 2)(n − 3))",
		warmup: "size - 1", peers: peers{"RollingKurt", "rolling().kurt()", ""},
		subjects: rolling(one, window.RollingKurt, window.RollingKurt),
		race:     counted(one, window.RollingKurt, `bars["c"].rolling_kurtosis(n, bias=False)`).within(1e-3),
	},
	{
		name: "RollingMin", formula: "lowest x",
		warmup: "0", peers: peers{"RollingMin", "rolling().min()", "MIN"},
		subjects: rolling(one, window.RollingMin, window.RollingMin),
		race:     counted(one, window.RollingMin, `talib.MIN(c, n)`, `bn.move_min(c, n)`, `bars["c"].rolling_min(n)`),
	},
	{
		name: "RollingMax", formula: "highest x",
		warmup: "0", peers: peers{"RollingMax", "rolling().max()", "MAX"},
		subjects: rolling(one, window.RollingMax, window.RollingMax),
		race:     counted(one, window.RollingMax, `talib.MAX(c, n)`, `bn.move_max(c, n)`, `bars["c"].rolling_max(n)`),
	},
	{
		name: "RollingMinMax", formula: "`Min` and `Max`",
		warmup: "0", peers: peers{"RollingMinMax", "", "MINMAX"},
		subjects: rolling(one, window.RollingMinMax, window.RollingMinMax),
		race:     counted(one, window.RollingMinMax, `talib.MINMAX(c, n)`),
	},
	{
		name: "RollingRange", formula: "max − min",
		warmup: "0", peers: peers{"RollingRange", "", ""},
		subjects: rolling(one, window.RollingRange, window.RollingRange),
		race:     unrivalled,
	},
	{
		name: "RollingArgmin", formula: "place of the lowest x, from 0 at the oldest; the newest wins a tie",
		warmup: "0", peers: peers{"RollingArgmin", "", "MININDEX"},
		subjects: rolling(one, window.RollingArgmin, window.RollingArgmin),
		race:     counted(one, window.RollingArgmin, `talib.MININDEX(c, n) => r - np.arange(len(r)) + n - 1`, `bn.move_argmin(c, n) => n - 1 - r`),
	},
	{
		name: "RollingArgmax", formula: "place of the highest x, likewise",
		warmup: "0", peers: peers{"RollingArgmax", "", "MAXINDEX"},
		subjects: rolling(one, window.RollingArgmax, window.RollingArgmax),
		race:     counted(one, window.RollingArgmax, `talib.MAXINDEX(c, n) => r - np.arange(len(r)) + n - 1`, `bn.move_argmax(c, n) => n - 1 - r`),
	},
	{
		name: "RollingMedian", formula: "quantile 0.5",
		warmup: "size - 1", cost: "O(log n)", peers: peers{"RollingMedian", "rolling().median()", ""},
		subjects: rolling(one, window.RollingMedian, window.RollingMedian),
		race:     counted(one, window.RollingMedian, `bn.move_median(c, n)`, `bars["c"].rolling_median(n)`).atSizes(Small, Large, 10_000),
	},
	{
		name: "RollingQuantile", formula: "sorted x at q·(n − 1), interpolated",
		warmup: "size - 1", cost: "O(log n)", peers: peers{"RollingQuantile", "rolling().quantile()", ""},
		subjects: rolling(one, upperDecile, upperDecile),
		race:     counted(one, upperDecile[int], `bars["c"].rolling_quantile(0.9, "linear", n)`),
	},
	{
		name: "RollingIqr", formula: "quantile 0.75 − quantile 0.25",
		warmup: "size - 1", cost: "O(log n)", peers: peers{"RollingIqr", "", ""},
		subjects: rolling(one, window.RollingIqr, window.RollingIqr),
		race:     unrivalled,
	},
	{
		name: "RollingRank", formula: "rank of the newest x, from 1; ties share their mean rank",
		warmup: "size - 1", cost: "O(log n)", peers: peers{"RollingRank", "rolling().rank()", ""},
		subjects: rolling(one, window.RollingRank, window.RollingRank),
		race:     counted(one, window.RollingRank, `bn.move_rank(c, n) => (r + 1) * (n - 1) / 2 + 1`, `bars["c"].rolling_rank(n)`),
	},
	{
		name: "RollingMad", formula: "Σ|x − mean| / n",
		warmup: "size - 1", cost: "O(log n)", peers: peers{"RollingMad", "", "AVGDEV"},
		subjects: rolling(one, window.RollingMad, window.RollingMad),
		race:     counted(one, window.RollingMad, `talib.AVGDEV(c, n)`),
	},
	{
		name: "RollingMedianAD", formula: "median of |x − median|",
		warmup: "size - 1", cost: "O(log² n)", peers: peers{"RollingMedianAD", "", ""},
		subjects: rolling(one, window.RollingMedianAD, window.RollingMedianAD),
		race:     unrivalled,
	},
	{
		name: "RollingCov", formula: "Σ(A − mean A)(B − mean B) / (n − 1)",
		warmup: "size - 1", peers: peers{"RollingCov", "rolling().cov()", ""},
		subjects: rolling(two, window.RollingCov, window.RollingCov),
		race:     counted(two, window.RollingCov, `bars.select(pl.rolling_cov("c", "v", window_size=n))`).within(1e-6),
	},
	{
		name: "RollingCorr", formula: "cov / (std A · std B)",
		warmup: "size - 1", peers: peers{"RollingCorr", "rolling().corr()", "CORREL"},
		subjects: rolling(two, window.RollingCorr, window.RollingCorr),
		race:     counted(two, window.RollingCorr, `talib.CORREL(c, v, n)`, `bars.select(pl.rolling_corr("c", "v", window_size=n))`).within(1e-3),
	},
	{
		name: "RollingBeta", formula: "cov / var B",
		warmup: "size - 1", peers: peers{"RollingBeta", "", ""},
		subjects: rolling(two, window.RollingBeta, window.RollingBeta),
		race:     race{at: betaOfReturns, rivals: []string{`talib.BETA(v, c, n)`}, tolerance: 1e-6},
	},
	{
		name: "RollingAlpha", formula: "mean A − beta · mean B",
		warmup: "size - 1", peers: peers{"RollingAlpha", "", ""},
		subjects: rolling(two, window.RollingAlpha, window.RollingAlpha),
		race:     unrivalled,
	},
	{
		name: "RollingFunc", formula: "f of the samples, oldest first",
		warmup: "size - 1", cost: "O(n), and f", peers: peers{"", "rolling().apply()", ""},
		subjects: rolling(one, largestGap, largestGap),
		race:     unrivalled,
	},
	{
		name: "RollingAggregate", formula: "lift of each sample, combined in order",
		warmup:   "size - 1",
		subjects: rolling(one, ends, ends),
		race:     unrivalled,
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

// betaOfReturns is TA-Lib's BETA, which takes two prices and compares their returns.
func betaOfReturns(n int) subject {
	return two(window.Chain(window.Define(window.Definition[pair, pair]{
		Name: "Returns()", Warmup: 1,
		New: func() window.Stepper[pair, pair] { return &pairReturns{pair{A: math.NaN()}} },
	}), window.RollingBeta(n)))
}

type pairReturns struct{ last pair }

func (s *pairReturns) Step(_ event.Index, v pair) pair {
	last := s.last
	s.last = v
	return pair{A: column.Change(v.A, last.A), B: column.Change(v.B, last.B)}
}

func (s *pairReturns) Run(_ []event.Index, in, out []pair) {
	if len(in) == 0 {
		return
	}
	out[0] = s.Step(0, in[0])
	s.last = in[len(in)-1]
	column.Changes(nan.Floats(in[1:], 2), nan.Floats(in, 2), nan.Floats(out[1:], 2))
}
