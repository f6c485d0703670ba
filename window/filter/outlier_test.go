package filter_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/window/filter"
)

func TestASpikeOnAFlatSignalIsReplaced(t *testing.T) {
	for _, spike := range []float64{900, 20.001, -5} {
		in := constant(20, 40)
		in[30] = spike
		for _, f := range []series{filter.Hampel(11, 3), filter.ImpulseClip(11, 3)} {
			assert.Equal(t, constant(20, 29), outputs(t, f, in...)[11:], "%s", f)
		}
	}
}

func TestImpulseClipPassesASteadySlope(t *testing.T) {
	for _, slope := range []float64{1, 0.1, -0.003} {
		for _, level := range []float64{0, -7, 1e6} {
			in := make([]float64, 500)
			for i := range in {
				in[i] = level + slope*float64(i)
			}
			require.Equal(t, in[11:], outputs(t, filter.ImpulseClip(11, 3), in...)[11:], "from %v by %v", level, slope)

			spiked := slices.Clone(in)
			spiked[300] += 1000
			assert.InDelta(t, in[300], outputs(t, filter.ImpulseClip(11, 3), spiked...)[300], 5.001)
		}
	}
}

func TestImpulseClipPassesASlopeThatIsSteeperThanItsNoise(t *testing.T) {
	rng, in := rand.New(rand.NewPCG(1, 0)), make([]float64, 500)
	for i := range in {
		in[i] = float64(i) + 0.01*rng.Float64()
	}
	assert.Equal(t, in[51:], outputs(t, filter.ImpulseClip(51, 6), in...)[51:])
}
