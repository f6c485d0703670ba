package operators_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func TestDecimalWeightsReachTheirDecimalSum(t *testing.T) {
	for hundredths := 1.0; hundredths < 100; hundredths++ {
		p := stage.NewPipeline()
		weights := source.Slice(p, slices.Repeat([]float64{hundredths / 100}, 6))
		sizes := sink.Collect(operators.Resample(weights, operators.ByThreshold(weights, 3*hundredths/100), window.Size[float64]()))
		require.NoError(t, p.Run(t.Context()))
		require.Equal(t, []float64{3, 3}, sizes.Values(), "weights of %v", hundredths/100)
	}
}
