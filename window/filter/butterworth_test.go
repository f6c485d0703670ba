package filter_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/window/filter"
)

// The gain of a Butterworth filter is 1/√(1 + r^2n), where r says how far outside the
// band the frequency is, once the bilinear transform has warped it.
func TestButterworthHasItsGainAtEveryOrder(t *testing.T) {
	warp := func(frequency float64) float64 { return math.Tan(math.Pi * frequency / 2) }
	low, high := warp(0.15), warp(0.6)
	outside := func(w float64) float64 { return (w*w - low*high) / (w * (high - low)) }
	for band, ratio := range map[filter.Band]func(w float64) float64{
		filter.LowPass(0.15):       func(w float64) float64 { return w / low },
		filter.HighPass(0.15):      func(w float64) float64 { return low / w },
		filter.BandPass(0.15, 0.6): outside,
		filter.BandStop(0.15, 0.6): func(w float64) float64 { return 1 / outside(w) },
	} {
		for _, order := range []int{1, 2, 5, 16, 31, 32} {
			f := filter.Butterworth(order, band)
			for _, frequency := range []float64{0.02, 0.15, 0.16, 0.4, 0.9} {
				want := 1 / math.Sqrt(1+math.Pow(ratio(warp(frequency)), float64(2*order)))
				assert.InDelta(t, want, gain(f, 2/frequency), 1e-6, "%s at %v", f, frequency)
			}
		}
	}
}

func TestAFilterComesToRestAtExactlyZero(t *testing.T) {
	in := make([]float64, 20_000)
	in[0] = 1
	out, err := filter.Butterworth(4, filter.LowPass(0.1)).Slice(in)
	require.NoError(t, err)
	assert.Equal(t, make([]float64, 100), out[len(out)-100:])
}

func TestManyTapsHaveANameOfTheirOwn(t *testing.T) {
	taps := make([]float64, 100)
	first := filter.FIR(taps)
	taps[50] = 1
	assert.NotEqual(t, first.String(), filter.FIR(taps).String())
	out, err := first.Slice(slices.Repeat([]float64{1}, 100))
	require.NoError(t, err)
	assert.Zero(t, out[99], "the filter has a copy of its taps")
}
