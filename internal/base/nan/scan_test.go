package nan_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
)

func TestAnyLooksAtItsValuesAndNoOthers(t *testing.T) {
	for n := range 40 {
		fenced := slices.Repeat([]float64{math.NaN()}, n+2)
		values := fenced[1 : n+1]
		for i := range values {
			values[i] = math.Inf(i%2 - 1)
		}
		require.False(t, nan.Any(values), n)
		for i := range values {
			values[i] = math.NaN()
			require.True(t, nan.Any(values), "%d of %d", i, n)
			values[i] = 0
		}
	}
}

func TestWidthCountsOnlyTypesOfFloats(t *testing.T) {
	assert.Equal(t, 1, nan.Width[float64]())
	assert.Equal(t, 7, nan.Width[event.Pair[event.Bar, [2]float64]]())
	assert.Zero(t, nan.Width[event.Pair[float64, int64]]())
	assert.Zero(t, nan.Width[event.Pair[float64, struct{}]]())
	assert.Zero(t, nan.Width[[2]float32]())
	assert.Zero(t, nan.Width[event.Row]())
}

func TestTestFindsANaNAnywhereButInAVolume(t *testing.T) {
	x := math.NaN()
	assert.True(t, nan.Test[float64]()(x))
	assert.True(t, nan.Test[[3]float64]()([3]float64{1, 2, x}))
	assert.False(t, nan.Test[[3]float64]()([3]float64{1, 2, 3}))
	assert.True(t, nan.Test[event.Bar]()(event.Bar{Low: x}))
	assert.False(t, nan.Test[event.Bar]()(event.Bar{Volume: x}))
	assert.True(t, nan.Test[event.Keyed[string, float64]]()(event.Keyed[string, float64]{Value: x}))
	assert.False(t, nan.Test[string]()("NaN"))
}
