package window_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

func finalAt[In any](t *testing.T, f window.Func[In, float64], at []event.Index, in []In) float64 {
	t.Helper()
	out := make([]float64, len(in))
	require.NoError(t, f.Into(out, at, in))
	return out[len(out)-1]
}

func TestEwMatchesItsDefinitionAtAHighLevel(t *testing.T) {
	const n = 500
	a, b := highLevel(2, n), highLevel(3, n)
	at, pairs := make([]event.Index, n), make([]event.Pair[float64, float64], n)
	rng := rand.New(rand.NewPCG(4, 0))
	for i := range at {
		at[i] = at[max(i-1, 0)] + event.Index(rng.IntN(9))
		pairs[i] = event.Pair[float64, float64]{A: a[i], B: b[i]}
	}
	bySample := func(alpha float64) func(int) float64 {
		return func(i int) float64 { return math.Pow(1-alpha, float64(n-1-i)) }
	}
	elapsed := func(i int) float64 { return math.Pow(0.5, float64(at[n-1]-at[i])/70) }
	for _, c := range []struct {
		decay  window.Decay
		weight func(i int) float64
	}{
		{window.ByAlpha(0.3), bySample(0.3)},
		{window.BySpan(39), bySample(0.05)},
		{window.ByCenterOfMass(99), bySample(0.01)},
		{window.ByHalfLife(2.5), bySample(1 - math.Pow(0.5, 0.4))},
		{window.ByHalfLife(int64(10)), bySample(1 - math.Pow(0.5, 0.1))},
		{window.ByHalfLife(event.Index(70)), elapsed},
		{window.ByHalfLife(70 * time.Nanosecond), elapsed},
	} {
		t.Run(window.EwMean(c.decay).String(), func(t *testing.T) {
			w := make([]float64, n)
			var total, squares, above float64
			for i := range w {
				w[i] = c.weight(i)
				total, squares, above = total+w[i], squares+w[i]*w[i], above+w[i]*(a[i]-a[n-1])
			}
			unbias := 1 / (1 - squares/total/total)
			aa, ab, bb := exactMoment(w, a, a), exactMoment(w, a, b), exactMoment(w, b, b)
			assert.InEpsilon(t, a[n-1]+above/total, finalAt(t, window.EwMean(c.decay), at, a), 2e-16)
			assert.InEpsilon(t, aa*unbias, finalAt(t, window.EwVar(c.decay), at, a), 1e-11)
			assert.InEpsilon(t, -above/total/math.Sqrt(aa*unbias), finalAt(t, window.EwZscore(c.decay), at, a), 1e-11)
			assert.InEpsilon(t, ab*unbias, finalAt(t, window.EwCov(c.decay), at, pairs), 1e-11)
			assert.InEpsilon(t, ab/math.Sqrt(aa*bb), finalAt(t, window.EwCorr(c.decay), at, pairs), 1e-11)
			assert.InEpsilon(t, ab/bb, finalAt(t, window.EwBeta(c.decay), at, pairs), 1e-11)
		})
	}
}

func TestEwSettlesOnAConstant(t *testing.T) {
	x := append([]float64{1e18, math.NaN(), -3}, slices.Repeat([]float64{0.1}, 10_000)...)
	decay := window.BySpan(10)
	assert.Equal(t, 0.1, finalOf(t, window.EwMean(decay), x...))
	assert.Equal(t, 0.0, finalOf(t, window.EwVar(decay), x...))
	assert.True(t, math.IsNaN(finalOf(t, window.EwZscore(decay), x...)))
}

func TestEwAcrossALongSilence(t *testing.T) {
	decay := window.ByHalfLife(event.Index(1))
	// Two samples have the same variance whatever their weights.
	assert.InEpsilon(t, 2, finalAt(t, window.EwVar(decay), []event.Index{0, 200}, []float64{1, 3}), 1e-14)
	// A weight that has underflowed takes even an infinity with it.
	at := []event.Index{math.MinInt64, math.MaxInt64}
	assert.Equal(t, 3.0, finalAt(t, window.EwMean(decay), at, []float64{math.Inf(1), 3}))
}

func TestBadDecays(t *testing.T) {
	for want, decays := range map[string][]window.Decay{
		"alpha must be":          {window.ByAlpha(0), window.ByAlpha(1.1), window.ByAlpha(math.NaN())},
		"span must be":           {window.BySpan(0.5), window.BySpan(math.Inf(1))},
		"center of mass must be": {window.ByCenterOfMass(-1), window.ByCenterOfMass(math.Inf(1))},
		"half-life must be":      {window.ByHalfLife(0), window.ByHalfLife(-time.Second), window.ByHalfLife(math.Inf(1))},
		"the decay is empty":     {{}},
	} {
		for _, decay := range decays {
			_, err := window.EwMean(decay).Slice([]float64{1})
			assert.ErrorContains(t, err, want)
		}
	}
	byTime := window.EwMean(window.ByHalfLife(time.Minute))
	assert.ErrorContains(t, byTime.Check(event.Positional), "EwMean(ByHalfLife(1m0s)) needs an index")
	assert.ErrorContains(t, byTime.Check(event.Ticks), "needs times")
}
