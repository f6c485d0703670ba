package window_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// mergedInHalves reduces samples by merging random parts, some of them empty.
func mergedInHalves[In any](t *testing.T, r *rand.Rand, f window.Func[In, event.Row], samples []In, depth int) window.Merger[In, event.Row] {
	if depth > 0 {
		cut := r.IntN(len(samples) + 1)
		earlier, later := mergedInHalves(t, r, f, samples[:cut], depth-1), mergedInHalves(t, r, f, samples[cut:], depth-1)
		require.True(t, earlier.Merge(later), f.Signature())
		return earlier
	}
	reducer, err := f.NewReducer()
	require.NoError(t, err)
	reducer.Add(make([]event.Index, len(samples)), samples)
	return reducer.(window.Merger[In, event.Row])
}

// mergesLikeOnePass holds the features to the same results, merged or not.
func mergesLikeOnePass[In any](t *testing.T, sample func(x float64) In, features ...window.Feature[In]) {
	f := window.Table(features...)
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		level, spread := []float64{0, 1e9, 0.1}[seed%3], []float64{1, 1, 0}[seed%3]
		samples := make([]In, r.IntN(40))
		for i := range samples {
			odd := []float64{math.NaN(), math.NaN(), math.Inf(1)}
			samples[i] = sample(level + spread*r.NormFloat64())
			if r.IntN(25) == 0 {
				samples[i] = sample(odd[r.IntN(len(odd))])
			}
		}
		want, got := mergedInHalves(t, r, f, samples, 0).Result(), mergedInHalves(t, r, f, samples, 3).Result()
		for i, name := range f.Columns() {
			tolerance := 1e-12 * spread * max(1, math.Abs(want[i]))
			same := got[i] == want[i] || math.IsNaN(got[i]) && math.IsNaN(want[i]) || math.Abs(got[i]-want[i]) <= tolerance && !math.IsInf(want[i], 0)
			require.True(t, same, "seed %d, %s: got %v, want %v", seed, name, got[i], want[i])
		}
	}
}

func TestMerge(t *testing.T) {
	mergesLikeOnePass(t, func(x float64) float64 { return x },
		window.Named("sum", window.ExpandingSum()), window.Named("mean", window.ExpandingMean()),
		window.Named("min", window.ExpandingMin()), window.Named("max", window.ExpandingMax()),
		window.Named("var", window.ExpandingVar()), window.Named("std", window.ExpandingStd()),
		window.Named("skew", window.ExpandingSkew()), window.Named("kurt", window.ExpandingKurt()),
		window.Named("first", window.First[float64]()), window.Named("last", window.Last[float64]()),
		window.Named("count", window.Count[float64]()), window.Named("size", window.Size[float64]()),
		window.Named("ohlc", window.OHLC()), window.Named("of", window.Of(window.ExpandingMax(), math.Abs)))
	mergesLikeOnePass(t, func(x float64) event.Pair[float64, float64] {
		return event.Pair[float64, float64]{A: x, B: math.Ceil(math.Sin(x) * 5)}
	},
		window.Named("vwap", window.VWAP()), window.Named("ohlcv", window.OHLCV()))
	mergesLikeOnePass(t, func(x float64) event.Bar { return event.Bar{Open: x, High: x + 2, Low: x - 1, Close: x + 1, Volume: 3} },
		window.Named("bar", window.MergeBars()))
}

func TestOneFeatureThatDoesNotMergeDecidesForItsTable(t *testing.T) {
	f := window.Table(window.Named("sum", window.ExpandingSum()), window.Named("median", window.Of(window.RollingMedian(9), math.Abs)))
	r := rand.New(rand.NewPCG(0, 0))
	assert.False(t, mergedInHalves(t, r, f, nil, 0).Merge(mergedInHalves(t, r, f, nil, 0)))
}
