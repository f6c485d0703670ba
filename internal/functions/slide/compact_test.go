package slide

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/internal/checkpoints/codec"
)

func TestACompactWindowIsACountedOne(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for n := 1; n <= compactLimit; n++ {
		for _, s := range []Shape{{Count: n, Min: n}, {Count: n, Min: 1}, {Count: n, Min: 1, Pad: true}} {
			for mean, wide := range map[bool]State[float64, float64]{false: Aggregate(s, Sum{})(), true: Aggregate(s, Mean{})()} {
				fresh := Sums(s, mean)
				w, in := fresh(), awkward(rng, 400)
				want, got := make([]float64, len(in)), make([]float64, len(in))
				for i := 0; i < len(in); {
					end := min(len(in), i+rng.IntN(2<<rng.IntN(8)))
					w.Run(nil, in[i:end], got[i:end])
					wide.Run(nil, in[i:end], want[i:end])
					from := []State[float64, float64]{w, wide}[rng.IntN(2)]
					w, i = fresh(), end
					require.NoError(t, codec.Unmarshal(saved(t, from), &w))
				}
				require.True(t, slices.EqualFunc(want, got, sameBits), "%+v", s)
			}
		}
	}
}
