package risk_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/window/risk"
)

func TestCalmarCountsAFallAtTheStartOfItsWindow(t *testing.T) {
	out, err := risk.Calmar(3, 1).Slice([]float64{-0.5, 0.1, 0.1, -0.5, 0.1, 0.1})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{-0.2, -0.2, -0.2, -0.2}, out[2:], 1e-12)
}

func TestCVaRTakesTheShareThatWasWritten(t *testing.T) {
	returns := make([]float64, 100)
	for i := range returns {
		returns[i] = float64(i + 1)
	}
	for k := 1.0; k <= 100; k++ {
		for _, alpha := range []float64{k / 100, 1 - (100-k)/100, min((k+0.99)/100, 1)} {
			out, err := risk.CVaR(100, alpha).Slice(returns)
			require.NoError(t, err)
			require.Equal(t, -(k+1)/2, out[99], "alpha %v takes %v samples", alpha, k)
		}
	}
}
