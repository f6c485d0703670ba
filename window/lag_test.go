package window_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

func TestReturnsKeepTheirDigits(t *testing.T) {
	const level, move = 3 << 28, 0x1p-20
	assert.InEpsilon(t, move/level, finalOf(t, window.Return(1), level, level+move), 1e-15)
	assert.InEpsilon(t, move/level, finalOf(t, window.LogReturn(1), level, level+move), 1e-14)
	assert.InEpsilon(t, -20*math.Ln10, finalOf(t, window.LogReturn(1), 1, 1e-20), 1e-15)
	assert.Equal(t, "[NaN -1 NaN +Inf]", fmt.Sprint(outputsOf(t, window.Return(1), 1, 0, 0, 1)))
	assert.Equal(t, "[NaN -2 +Inf -1]", fmt.Sprint(outputsOf(t, window.Return(1), -1e308, 1e308, math.Inf(1), 1)))
}

func TestHugeLagTakesNoMemory(t *testing.T) {
	assert.Equal(t, "[NaN NaN]", fmt.Sprint(outputsOf(t, window.Lag(math.MaxInt), 1, 2)))
}

func TestDrawdownNeedsAPositivePeak(t *testing.T) {
	x := []float64{-1, 0, 4, 3, -2, 8, 6}
	assert.Equal(t, "[NaN NaN 0 -0.25 -1.5 0 -0.25]", fmt.Sprint(outputsOf(t, window.Drawdown(), x...)))
	assert.Equal(t, "[NaN NaN 0 -0.25 -1.5 -1.5 -1.5]", fmt.Sprint(outputsOf(t, window.MaxDrawdown(), x...)))
}

func TestBadLagsAndBounds(t *testing.T) {
	assert.EqualError(t, window.Lag(-1).Check(event.Unknown), "Lag(-1): the number of samples back must be at least 1")
	assert.Error(t, window.Diff(0).Check(event.Unknown))
	assert.EqualError(t, window.Clip(2, 1).Check(event.Unknown), "Clip(2, 1): the bounds must be numbers, the lower one first")
	assert.Error(t, window.Clip(math.NaN(), 1).Check(event.Unknown))
	assert.NoError(t, window.Clip(math.Inf(-1), 1).Check(event.Unknown))
}
