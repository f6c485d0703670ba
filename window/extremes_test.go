package window

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestExtremesMatchTheBuiltIns(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	odd := []float64{math.NaN(), -math.NaN(), 0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1)}
	bits := func(low, high float64) [2]uint64 { return [2]uint64{math.Float64bits(low), math.Float64bits(high)} }
	for range 20_000 {
		// The values lie between infinities, which reading past an end would find.
		n := 1 + rng.IntN(40)
		values := slices.Repeat([]float64{math.Inf(1), math.Inf(-1)}, n+8)[8:][:n]
		level, kinds, chance := float64(rng.IntN(3)-1), odd[:1+rng.IntN(len(odd))], rng.Float64()
		for i := range values {
			values[i] = level + 2*rng.Float64() - 1
			if x := kinds[rng.IntN(len(kinds))]; rng.Float64() < chance && (i > 0 || !math.IsNaN(x)) {
				values[i] = x
			}
		}
		numbers := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
		want := bits(slices.Min(numbers), slices.Max(numbers))
		require.Equal(t, want, bits(extremes(values)), "%v", values)
		require.Equal(t, want, bits(extremesPortable(values)), "%v", values)
	}
}
