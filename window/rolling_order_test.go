package window_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/window"
)

// A position that missed its sample by a rounding would take a part of the next one.
func TestAQuantileThatFallsOnASampleIsThatSample(t *testing.T) {
	for _, n := range []int{51, 101} { // one sorted array, and two heaps
		for k := 1; k < n-1; k++ {
			in := make([]float64, n)
			for i := range in {
				in[i] = math.Inf(i - k)
			}
			in[k] = 7
			q := float64(k) / float64(n-1)
			require.Equal(t, 7.0, outputsOf(t, window.RollingQuantile(n, q), in...)[n-1], "quantile %v of %d", q, n)
		}
	}
}
