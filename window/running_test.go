package window_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/window"
)

// outputsOf runs f over the samples.
func outputsOf[In, Out any](t *testing.T, f window.Func[In, Out], samples ...In) []Out {
	t.Helper()
	out, err := f.Slice(samples)
	require.NoError(t, err)
	return out
}

// finalOf returns the output of f at the last sample.
func finalOf[In, Out any](t *testing.T, f window.Func[In, Out], samples ...In) Out {
	t.Helper()
	return outputsOf(t, f, samples...)[len(samples)-1]
}

// highLevel returns prices near 1e9 that move by about 0.001.
func highLevel(seed uint64, n int) []float64 {
	rng := rand.New(rand.NewPCG(seed, 0))
	prices := make([]float64, n)
	for i := range prices {
		prices[i] = 1e9 + rng.ExpFloat64()/1000
	}
	return prices
}

// exactMoment returns Σw·Π(x − mean x)/Σw over the given series, from the
// definition and in high precision.
func exactMoment(w []float64, series ...[]float64) float64 {
	wide := func(x float64) *big.Float { return new(big.Float).SetPrec(400).SetFloat64(x) }
	mean := func(term func(i int) *big.Float) *big.Float {
		sum, total := wide(0), wide(0)
		for i := range w {
			v := term(i)
			sum.Add(sum, v.Mul(v, wide(w[i])))
			total.Add(total, wide(w[i]))
		}
		return sum.Quo(sum, total)
	}
	var means []*big.Float
	for _, x := range series {
		means = append(means, mean(func(i int) *big.Float { return wide(x[i]) }))
	}
	moment, _ := mean(func(i int) *big.Float {
		product := wide(1)
		for k, x := range series {
			d := wide(x[i])
			product.Mul(product, d.Sub(d, means[k]))
		}
		return product
	}).Float64()
	return moment
}

func TestExpandingMomentsKeepDigitsAtAHighLevel(t *testing.T) {
	const n = 20_000.0
	x, w := highLevel(1, n), slices.Repeat([]float64{1}, n)
	m2, m3, m4 := exactMoment(w, x, x), exactMoment(w, x, x, x), exactMoment(w, x, x, x, x)
	assert.InEpsilon(t, m2*n/(n-1), finalOf(t, window.ExpandingVar(), x...), 1e-12)
	assert.InEpsilon(t, math.Sqrt(n*(n-1))/(n-2)*m3/math.Pow(m2, 1.5), finalOf(t, window.ExpandingSkew(), x...), 1e-12)
	assert.InEpsilon(t, (n-1)/((n-2)*(n-3))*((n+1)*m4/(m2*m2)-3*(n-1)), finalOf(t, window.ExpandingKurt(), x...), 1e-12)
}

func TestExpandingOfAConstantIsExact(t *testing.T) {
	x := slices.Repeat([]float64{0.1}, 1000)
	assert.Equal(t, x, outputsOf(t, window.ExpandingMean(), x...))
	assert.Equal(t, make([]float64, 999), outputsOf(t, window.ExpandingVar(), x...)[1:])
	assert.True(t, math.IsNaN(finalOf(t, window.ExpandingSkew(), x...)))
	assert.True(t, math.IsNaN(finalOf(t, window.ExpandingKurt(), x...)))
}

func TestExpandingSumDoesNotDrift(t *testing.T) {
	assert.Equal(t, 100_000.0, finalOf(t, window.ExpandingSum(), slices.Repeat([]float64{0.1}, 1_000_000)...))
	assert.Equal(t, 3.0, finalOf(t, window.ExpandingSum(), 1, 1e18, 2, -1e18))
	assert.Equal(t, 0.75, finalOf(t, window.ExpandingMean(), 1, 1e18, 2, -1e18))
}

func TestExpandingSumOfInfinities(t *testing.T) {
	inf := math.Inf(1)
	assert.Equal(t, []float64{1, inf, inf}, outputsOf(t, window.ExpandingSum(), 1, inf, 1))
	assert.Equal(t, []float64{1, -inf, -inf}, outputsOf(t, window.ExpandingMean(), 1, -inf, 1))
	assert.True(t, math.IsNaN(finalOf(t, window.ExpandingSum(), inf, -inf)))
}

func TestAnInfinityIsTheMeanAndHasNoVariance(t *testing.T) {
	inf, decay := math.Inf(-1), window.BySpan(3)
	for _, x := range [][]float64{{inf, 1}, {1, inf}, {inf, 1, 2}, {1, inf, 2}, {1, inf, inf}} {
		assert.Equal(t, inf, finalOf(t, window.EwMean(decay), x...), "%v", x)
		assert.Equal(t, -inf, finalOf(t, window.EwRms(decay), x...), "%v", x)
		assert.True(t, math.IsNaN(finalOf(t, window.EwVar(decay), x...)), "%v", x)
		assert.True(t, math.IsNaN(finalOf(t, window.ExpandingVar(), x...)), "%v", x)
	}
	assert.True(t, math.IsNaN(finalOf(t, window.EwMean(decay), inf, 1, -inf)))
}

func TestExpandingProdComesBackIntoRange(t *testing.T) {
	assert.Equal(t, []float64{0x1p900, math.Inf(-1), -0x1p900, -1, 0x1p-900, 0, 0x1p-900},
		outputsOf(t, window.ExpandingProd(), 0x1p900, -0x1p900, 0x1p-900, 0x1p-900, -0x1p-900, 0x1p-900, 0x1p900))
}
