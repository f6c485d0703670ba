package window_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/window"
)

func TestFillsReplaceOnlyNaNAndCarryAcrossRuns(t *testing.T) {
	nan := math.NaN()
	in := []float64{nan, 0, nan, math.Inf(-1), nan, nan, 2}
	for want, f := range map[string]window.Func[float64, float64]{
		"[NaN 0 0 -Inf -Inf -Inf 2]": window.Ffill(),
		"[9 0 9 -Inf 9 9 2]":         window.FillNa(9),
	} {
		for cut := range in {
			state, err := f.New()
			require.NoError(t, err)
			got := make([]float64, len(in))
			state.Run(nil, in[:cut], got[:cut])
			state.Run(nil, in[cut:], got[cut:])
			assert.Equal(t, want, fmt.Sprint(got), "%s cut at %d", f, cut)
		}
	}
}
