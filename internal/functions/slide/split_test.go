package slide

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/internal/checkpoints/codec"
)

func TestTwoHeapsGiveTheBitsOfTheTree(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	walk := make([]float64, 3000)
	for i := 1; i < len(walk); i++ {
		walk[i] = walk[i-1] + math.Round(rng.NormFloat64())
	}
	for _, n := range []int{splitFrom, splitFrom + 1, 301, 1000} {
		for _, q := range []float64{0, 0.01, 1.0 / 3, 0.5, 0.9, math.Nextafter(1, 0), 1} {
			for _, in := range [][]float64{walk, awkward(rng, len(walk))} {
				s := Shape{Count: n, Min: 1 + rng.IntN(3)}
				fresh, tree := Quantiles(s, q), Ordered(s, Quantile(q))()
				w, want, got := fresh(), make([]float64, len(in)), make([]float64, len(in))
				for i := 0; i < len(in); {
					end := min(len(in), i+rng.IntN(700))
					w.Run(nil, in[i:end], got[i:end])
					tree.Run(nil, in[i:end], want[i:end])
					data := saved(t, w)
					require.Equal(t, saved(t, tree), data)
					w, i = fresh(), end
					require.NoError(t, codec.Unmarshal(data, &w))
				}
				require.True(t, slices.EqualFunc(want, got, sameBits), "quantile %v of %d", q, n)
			}
		}
	}
}
