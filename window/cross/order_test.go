package cross

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRowsOfEveryWidthAreOrderedAlike(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for width := 1; width <= 2*few; width++ {
		names, row := make([]string, width), make([]float64, width)
		for i := range row {
			names[i], row[i] = string(rune('a'+i)), float64(rng.IntN(width)) // with ties
		}
		sorted := slices.Sorted(slices.Values(row))
		require.Equal(t, sorted, sortInto(make([]float64, width), row))

		state, err := Rank(names).New()
		require.NoError(t, err)
		for i, rank := range state.Step(0, row) {
			first := slices.Index(sorted, row[i])
			last := first
			for last+1 < width && sorted[last+1] == row[i] {
				last++
			}
			require.Equal(t, float64(first+last-(width-1))/float64(max(width-1, 1)), rank, "cell %d of %v", i, row)
		}
	}
}
