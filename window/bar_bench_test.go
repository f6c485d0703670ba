package window_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/window"
)

func benchmarkBars[Out any](b *testing.B, f window.Func[float64, Out], perBar int) {
	rng := rand.New(rand.NewPCG(1, 2))
	prices := make([]float64, 100_000)
	for i := 1; i < len(prices); i++ {
		prices[i] = prices[i-1] + rng.NormFloat64()
	}
	r, err := f.NewReducer()
	require.NoError(b, err)
	b.ReportAllocs()
	for b.Loop() {
		for bar := range slices.Chunk(prices, perBar) {
			r.Add(nil, bar)
			r.Result()
			r.Reset()
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(prices)), "ns/event")
}

func BenchmarkReducer(b *testing.B) {
	b.Run("OHLC/100", func(b *testing.B) { benchmarkBars(b, window.OHLC(), 100) })
	b.Run("OHLC/1", func(b *testing.B) { benchmarkBars(b, window.OHLC(), 1) })
	b.Run("Mean/100", func(b *testing.B) { benchmarkBars(b, window.ExpandingMean(), 100) })
	b.Run("Count/100", func(b *testing.B) { benchmarkBars(b, window.Count[float64](), 100) })
}
