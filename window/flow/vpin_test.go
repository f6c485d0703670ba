package flow_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window/flow"
)

// A sample of any size gives what its units would, one at a time.
func TestVPINSplitsASampleInProportion(t *testing.T) {
	rng, f := rand.New(rand.NewPCG(1, 0)), flow.VPIN(7, 4)
	whole, err := f.New()
	require.NoError(t, err)
	var buckets []float64
	var units int
	var net float64
	for range 500 {
		bought, sold := rng.IntN(1<<rng.IntN(7)), rng.IntN(5)
		for range bought + sold {
			net += float64(bought-sold) / float64(bought+sold)
			units++
			if units%7 == 0 {
				buckets, net = append(buckets, math.Abs(net)/7), 0
			}
		}
		want := math.NaN()
		if n := len(buckets); n >= 4 {
			want = (buckets[n-1] + buckets[n-2] + buckets[n-3] + buckets[n-4]) / 4
		}
		require.InDelta(t, want, whole.Step(0, event.Pair[float64, float64]{A: float64(bought), B: float64(sold)}), 1e-12)
	}
	assert.Equal(t, 0.5, whole.Step(0, event.Pair[float64, float64]{A: 3 * 0x1p900, B: 0x1p900}), "a huge sample takes no longer")
	assert.True(t, math.IsNaN(whole.Step(0, event.Pair[float64, float64]{A: -1, B: 5})))
}
