package window_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/window"
)

func TestHurstPassesOverThePricesThatStoodStill(t *testing.T) {
	rng, returns := rand.New(rand.NewPCG(1, 0)), make([]float64, 3000)
	for i := range returns {
		if i%40 >= 10 {
			returns[i] = rng.NormFloat64()
		}
	}
	out := outputsOf(t, window.RollingHurst(256), returns...)[255:]
	require.False(t, slices.ContainsFunc(out, math.IsNaN))
	assert.InDelta(t, 0.5, barOf(t, window.ExpandingMean(), out...), 0.1)
	assert.True(t, math.IsNaN(barOf(t, window.RollingHurst(16), make([]float64, 16)...)), "a constant window")
}
