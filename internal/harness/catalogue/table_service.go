package catalogue

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

var serviceReducers = group{"Events and metrics", "These are made for bars too. Values, CountDistinct and MostFrequent are exact, so their memory grows with the samples.", []entry{
	{
		name: "Values", formula: "every x, of any type",
		warmup: "0", policy: counts, peers: peers{"", "resample().agg(list)", ""},
		subjects: list(sliced(closes(window.Values[float64]()), func(values []float64) event.Row {
			if len(values) == 0 {
				return event.Row{0, 0, 0}
			}
			return event.Row{float64(len(values)), values[len(values)/2], values[len(values)-1]}
		})),
		race: unrivalled,
	},
	{
		name: "Size", formula: "the number of samples, NaN or not",
		warmup: "0", policy: counts, peers: peers{"", "resample().size()", ""},
		subjects: list(one(window.Size[float64]())),
		race:     unrivalled,
	},
	{
		name: "CountDistinct", formula: "the number of different x",
		warmup: "0", peers: peers{"", "resample().nunique()", ""},
		subjects: list(picking("c", wholeClose, window.CountDistinct[float64]())),
		race:     unrivalled,
	},
	{
		name: "MostFrequent", formula: "the n commonest x, each with its count; the first to appear wins a tie",
		warmup: "0", cost: "O(n)", peers: peers{"", "value_counts().head()", ""},
		subjects: list(sliced(picking("c", wholeClose, window.MostFrequent[float64](3)), func(top []window.Frequency[float64]) event.Row {
			if len(top) == 0 {
				return event.Row{math.NaN()}
			}
			var row event.Row
			for _, f := range top {
				row = append(row, f.Value, float64(f.Count))
			}
			return row
		})),
		race: unrivalled,
	},
	{
		name: "Increase", formula: "Σ(x − x′), where a fall is a reset and counts x",
		warmup:   "0",
		subjects: list(one(window.Increase())),
		race:     unrivalled,
	},
	{
		name: "TimeWeightedMean", formula: "Σ x′·(t − t′) / Σ(t − t′); x while no time has passed",
		warmup:   "0",
		subjects: list(one(window.TimeWeightedMean())),
		race:     unrivalled,
	},
}}

var plainFunctions = group{"Plain functions", "Map and Combine call a function of yours. [Coming from screamer](../screamer.md#recipes) has many recipes that are made of them.", []entry{
	{
		name: "Map", formula: "f of the sample",
		warmup: "0", policy: inherited, cost: "f",
		subjects: list(one(window.Map(math.Abs))),
		race:     unrivalled,
	},
	{
		name: "Combine", formula: "join of the outputs of first and second",
		warmup: inheritedWarmup + "the longer", policy: inherited, cost: "theirs",
		subjects: list(
			one(window.Combine(window.RollingMean(5), window.RollingStd(9), func(mean, std float64) float64 { return mean - std })),
			two(window.Combine(window.RollingCorr(event.Index(span)), window.VWAP(), func(a, b float64) pair { return pair{A: a, B: a * b} })),
		),
		race: unrivalled,
	},
}}

func closes[Out any](f window.Func[float64, Out]) subject {
	return picking("c", func(b event.Bar) float64 { return b.Close }, f)
}

// wholeClose gives a price that repeats itself.
func wholeClose(b event.Bar) float64 { return math.Round(b.Close) }

// sliced gives a subject the function that lays out its output.
func sliced[Out any](s subject, row func(Out) event.Row) subject {
	s.row = func(pointer any) event.Row { return row(*pointer.(*Out)) }
	return s
}

// wholePair is the close and the volume, or two NaNs: half a pair is not missing.
func wholePair(b event.Bar) pair {
	if math.IsNaN(b.Close) || math.IsNaN(b.Volume) {
		return pair{A: math.NaN(), B: math.NaN()}
	}
	return pair{A: b.Close, B: b.Volume}
}
