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

func TestDecimalVolumesFillABucketOnTime(t *testing.T) {
	for _, c := range []struct {
		volume, each     float64
		buckets, samples int
	}{{1, 0.1, 1, 10}, {0.9, 0.3, 4, 12}, {0.1, 0.3, 3, 1}, {100, 0.01, 1, 10_000}} {
		in := make([]event.Pair[float64, float64], c.samples)
		for i := range in {
			in[i].A = c.each
		}
		out, err := flow.VPIN(c.volume, c.buckets).Slice(in)
		require.NoError(t, err)
		assert.InDelta(t, 1, out[c.samples-1], 1e-9, "%+v", c)
		assert.True(t, c.samples == 1 || math.IsNaN(out[c.samples-2]), "%+v closed early", c)
	}
}
