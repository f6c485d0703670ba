package window_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

type rollingWalk struct {
	at    []event.Index
	x     []float64
	pairs []rollingPair
}

// rollingWalks holds 4 million steps of two random walks, 1 to 999 ticks apart.
var rollingWalks = sync.OnceValue(func() rollingWalk {
	const n = 4_000_000
	rng := rand.New(rand.NewPCG(1, 2))
	w := rollingWalk{make([]event.Index, n), make([]float64, n), make([]rollingPair, n)}
	for i := 1; i < n; i++ {
		w.at[i] = w.at[i-1] + 1 + event.Index(rng.IntN(999))
		w.x[i] = w.x[i-1] + rng.NormFloat64()
		w.pairs[i] = rollingPair{A: w.x[i], B: w.pairs[i-1].B + rng.NormFloat64()}
	}
	return w
})

func reportRolling(b *testing.B, events int) {
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(events), "ns/event")
}

func benchRollingInto[In, Out any](b *testing.B, name string, f window.Func[In, Out], at []event.Index, in []In) {
	b.Run(name, func(b *testing.B) {
		out := make([]Out, len(in))
		clear(out) // maps the pages before the clock starts
		for b.Loop() {
			require.NoError(b, f.Into(out, at, in))
		}
		reportRolling(b, len(in))
	})
}

func benchRolling[In, Out any](
	b *testing.B, name string, in []In,
	byCount func(int, ...window.Option) window.Func[In, Out],
	bySpan func(event.Index, ...window.Option) window.Func[In, Out],
) {
	b.Run(name, func(b *testing.B) {
		benchRollingInto(b, "20", byCount(20), nil, in)
		benchRollingInto(b, "100", byCount(100), nil, in)
		benchRollingInto(b, "100000", byCount(100_000), nil, in)
		benchRollingInto(b, "span", bySpan(50_000), rollingWalks().at, in)
		b.Run("batches", func(b *testing.B) {
			state, err := byCount(100).New()
			require.NoError(b, err)
			out := make([]Out, 4096)
			for b.Loop() {
				for batch := range slices.Chunk(in, len(out)) {
					state.Run(nil, batch, out[:len(batch)])
				}
			}
			reportRolling(b, len(in))
		})
		b.Run("step", func(b *testing.B) {
			state, err := byCount(20).New()
			require.NoError(b, err)
			for b.Loop() {
				for _, v := range in {
					state.Step(0, v)
				}
			}
			reportRolling(b, len(in))
		})
	})
}

func BenchmarkRolling(b *testing.B) {
	x, pairs := rollingWalks().x, rollingWalks().pairs
	benchRolling(b, "Sum", x, window.RollingSum, window.RollingSum)
	benchRolling(b, "Mean", x, window.RollingMean, window.RollingMean)
	benchRolling(b, "Rms", x, window.RollingRms, window.RollingRms)
	benchRolling(b, "Var", x, window.RollingVar, window.RollingVar)
	benchRolling(b, "Std", x, window.RollingStd, window.RollingStd)
	benchRolling(b, "Zscore", x, window.RollingZscore, window.RollingZscore)
	benchRolling(b, "Skew", x, window.RollingSkew, window.RollingSkew)
	benchRolling(b, "Kurt", x, window.RollingKurt, window.RollingKurt)
	benchRolling(b, "Cov", pairs, window.RollingCov, window.RollingCov)
	benchRolling(b, "Corr", pairs, window.RollingCorr, window.RollingCorr)
	benchRolling(b, "Beta", pairs, window.RollingBeta, window.RollingBeta)
	benchRolling(b, "Alpha", pairs, window.RollingAlpha, window.RollingAlpha)
	benchRolling(b, "MinMax", x, window.RollingMinMax, window.RollingMinMax)
	benchRolling(b, "Min", x, window.RollingMin, window.RollingMin)
	benchRolling(b, "Max", x, window.RollingMax, window.RollingMax)
	benchRolling(b, "Range", x, window.RollingRange, window.RollingRange)
	benchRolling(b, "Argmin", x, window.RollingArgmin, window.RollingArgmin)
	benchRolling(b, "Argmax", x, window.RollingArgmax, window.RollingArgmax)
	benchRolling(b, "Median", x, window.RollingMedian, window.RollingMedian)
	benchRolling(b, "Iqr", x, window.RollingIqr, window.RollingIqr)
	benchRolling(b, "Rank", x, window.RollingRank, window.RollingRank)
	benchRolling(b, "Mad", x, window.RollingMad, window.RollingMad)
	benchRolling(b, "MedianAD", x, window.RollingMedianAD, window.RollingMedianAD)
	benchRollingInto(b, "Quantile/100", window.RollingQuantile(100, 0.9), nil, x)
	benchRollingInto(b, "Func/100", window.RollingFunc(100, slices.Max[[]float64]), nil, x)
	benchRollingInto(b, "Aggregate/100", window.RollingAggregate(100, math.Abs, math.Max), nil, x)
}

// BenchmarkRollingMeanStates reports the memory of a million full windows.
func BenchmarkRollingMeanStates(b *testing.B) {
	f := window.RollingMean(20)
	states := make([]window.State[float64, float64], 1_000_000)
	for b.Loop() {
		bytes := rollingAllocated(func() {
			for i := range states {
				states[i], _ = f.New()
				for range 25 {
					states[i].Step(0, 1)
				}
			}
		})
		b.ReportMetric(float64(bytes)/1e6, "MB")
	}
}

func BenchmarkFill(b *testing.B) {
	x := slices.Clone(rollingWalks().x)
	for i := 0; i < len(x); i += 10 {
		x[i] = math.NaN()
	}
	benchRollingInto(b, "Ffill", window.Ffill(), nil, x)
	benchRollingInto(b, "FillNa", window.FillNa(0), nil, x)
}
