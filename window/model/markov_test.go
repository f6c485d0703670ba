package model_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/window/model"
)

func TestHiddenMarkovFindsTheStatesThatMadeASeries(t *testing.T) {
	const n = 1000
	rng := rand.New(rand.NewPCG(1, 2))
	deviations, samples := make([]float64, 4*n), make([]float64, 4*n)
	for i := range samples {
		deviations[i] = []float64{0.01, 0.05}[i/125%2]
		samples[i] = deviations[i] * rng.NormFloat64()
	}
	out, err := model.HiddenMarkov(n, 100).Slice(samples)
	require.NoError(t, err)
	var right, near float64
	for i := n; i < len(out); i++ {
		if out[i].Volatile > 0.5 == (deviations[i] == 0.05) {
			right++
		}
		if math.Abs(out[i].Deviation/deviations[i]-1) < 0.25 {
			near++
		}
	}
	require.Greater(t, right/(3*n), 0.95)
	require.Greater(t, near/(3*n), 0.85)
}

func TestHiddenMarkovForgetsAConstantAndAnInfinity(t *testing.T) {
	later := []float64{1, -2, 5, 0.5}
	out, err := model.HiddenMarkov(4, 1).Slice(slices.Concat([]float64{3, 3, 3, 3, math.Inf(1)}, later))
	require.NoError(t, err)
	require.True(t, math.IsNaN(out[3].Volatile) && math.IsNaN(out[7].Deviation), "%v", out)
	alone, err := model.HiddenMarkov(4, 1).Slice(later)
	require.NoError(t, err)
	require.Equal(t, alone[3], out[8])
}
