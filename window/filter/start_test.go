package filter_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/window"
	"github.com/braid/braid/window/filter"
)

type series = window.Func[float64, float64]

// recursive returns each recursive filter with its output for a constant 1.
func recursive(opts ...window.Option) (filters []series, levels []float64) {
	add := func(f series, level float64) { filters, levels = append(filters, f), append(levels, level) }
	for _, order := range []int{1, 2, 5, 12} {
		add(filter.Butterworth(order, filter.LowPass(0.02), opts...), 1)
		add(filter.Butterworth(order, filter.HighPass(0.1), opts...), 0)
		add(filter.Butterworth(order, filter.BandPass(0.1, 0.4), opts...), 0)
		add(filter.Butterworth(order, filter.BandStop(0.1, 0.4), opts...), 1)
	}
	add(filter.SuperSmoother(10, opts...), 1)
	add(filter.Decycler(30, opts...), 1)
	add(filter.Roofing(40, 10, opts...), 0)
	return filters, levels
}

func outputs(t *testing.T, f series, in ...float64) []float64 {
	t.Helper()
	out, err := f.Slice(in)
	require.NoError(t, err)
	return out
}

func constant(x float64, n int) []float64 { return slices.Repeat([]float64{x}, n) }

func TestAConstantIsSteadyFromTheFirstSample(t *testing.T) {
	filters, levels := recursive()
	for i, f := range filters {
		assert.InDeltaSlice(t, constant(80*levels[i], 2000), outputs(t, f, constant(80, 2000)...), 1e-9, "%s", f)
	}
	slow := filter.Butterworth(4, filter.LowPass(1e-9))
	assert.InDeltaSlice(t, constant(80, 10), outputs(t, slow, constant(80, 10)...), 1e-9, "its coefficients sum to 0")
}

func TestZeroPadStartsFromRest(t *testing.T) {
	plain, _ := recursive()
	padded, _ := recursive(window.ZeroPad())
	for i, f := range padded {
		assert.Equal(t, outputs(t, plain[i], 0, 80, 75, 90)[1:], outputs(t, f, 80, 75, 90), "%s", f)
		assert.NotEqual(t, plain[i].Signature(), f.Signature())
	}
}
