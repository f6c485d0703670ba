package ta_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window/ta"
)

func flatBars(price float64, n int) []event.Bar {
	return slices.Repeat([]event.Bar{{Open: price, High: price, Low: price, Close: price, Volume: 3}}, n)
}

// walk returns bars that move by about scale around 100 times that.
func walk(n int, scale float64) []event.Bar {
	rng := rand.New(rand.NewPCG(1, 2))
	bars, price := make([]event.Bar, n), 100.0
	for i := range bars {
		open := price
		price += rng.NormFloat64()
		high, low := max(open, price)+rng.Float64(), min(open, price)-rng.Float64()
		bars[i] = event.Bar{Open: open * scale, High: high * scale, Low: low * scale, Close: price * scale, Volume: rng.Float64()}
	}
	return bars
}

func (f indicator) last(t *testing.T, bars ...[]event.Bar) event.Row {
	t.Helper()
	rows := f.run(t, slices.Concat(bars...))
	return rows[len(rows)-1]
}

// ratios lists the indicators that divide by a price move.
func ratios() []indicator {
	return []indicator{
		onClose(ta.RSI(5)), onClose(ta.StochRSI(5, 4, 3)), onBars(ta.Stochastic(5, 3, 3)), onBars(ta.WilliamsR(5)),
		onBars(ta.CCI(5)), onBars(ta.UltimateOscillator(2, 3, 5)), onBars(ta.MFI(5)), onBars(ta.BOP()),
		onBars(ta.PlusDI(5)), onBars(ta.MinusDI(5)), onBars(ta.DX(5)), onBars(ta.ADX(5)), onBars(ta.ADXR(5)),
	}
}

func TestUndefinedIsNaN(t *testing.T) {
	for _, f := range ratios() {
		for _, x := range f.last(t, flatBars(0.1, 50)) {
			assert.True(t, math.IsNaN(x), f.name)
		}
		for _, x := range f.last(t, flatBars(0.1, 50), walk(50, 1)) {
			assert.False(t, math.IsNaN(x), "%s once the price moves", f.name)
		}
	}
	assert.True(t, math.IsNaN(onBars(ta.NATR(3)).last(t, walk(9, 1), flatBars(0, 1))[0]))
	assert.True(t, math.IsNaN(onClose(ta.TRIX(3)).last(t, flatBars(0, 20))[0]))
}

func TestNoSmallNumberCountsAsZero(t *testing.T) {
	for _, f := range ratios() {
		assert.Equal(t, f.last(t, walk(60, 1)), f.last(t, walk(60, 0x1p-200)), f.name)
	}
}

func TestAveragesOfAConstant(t *testing.T) {
	bars := flatBars(0.1, 100)
	for _, f := range []indicator{onClose(ta.EMA(7)), onClose(ta.DEMA(7)), onClose(ta.TEMA(7)), onClose(ta.KAMA(7))} {
		assert.Equal(t, event.Row{0.1}, f.last(t, bars), f.name)
	}
	bands := onClose(ta.Bollinger(7, 2, 2)).last(t, walk(10, 1e9), bars)
	assert.Equal(t, event.Row{bands[1], bands[1], bands[1]}, bands)
}

func TestSmoothedRatiosHoldThroughALongCalm(t *testing.T) {
	bars := walk(40, 1)
	for _, f := range []indicator{onClose(ta.RSI(3)), onBars(ta.PlusDI(3)), onBars(ta.DX(3))} {
		assert.Equal(t, f.last(t, bars, flatBars(90, 1)), f.last(t, bars, flatBars(90, 10_000)), f.name)
	}
}

func TestWindowsForgetASpike(t *testing.T) {
	bars := walk(14, 1)
	for _, f := range []indicator{
		onClose(ta.WMA(9)), onClose(ta.TRIMA(9)), onClose(ta.Bollinger(9, 2, 2)), onBars(ta.Stochastic(9, 3, 3)),
		onBars(ta.WilliamsR(9)), onBars(ta.CCI(9)), onBars(ta.UltimateOscillator(3, 5, 9)), onBars(ta.MFI(9)), onBars(ta.Aroon(9)),
	} {
		for _, spike := range []float64{1e18, math.Inf(1), math.Inf(-1)} {
			got := f.last(t, walk(20, 3), flatBars(spike, 2), bars)
			assert.InDeltaSlice(t, f.last(t, bars), got, 1e-10, "%s after %v", f.name, spike)
		}
	}
}

func TestLongestPeriodTakesNoMemory(t *testing.T) {
	for _, f := range withPeriod(500_000_000) {
		assert.GreaterOrEqual(t, f.Warmup(), 499_999_999, f.name)
		assert.True(t, math.IsNaN(f.last(t, walk(10, 1))[0]), f.name)
	}
}

func TestBadParameters(t *testing.T) {
	x := math.NaN()
	for want, all := range map[string][]indicator{
		"the period must be from":     slices.Concat(withPeriod(0), withPeriod(math.MinInt), withPeriod(math.MaxInt)),
		"from 2 to":                   {onClose(ta.RSI(1)), onBars(ta.ADXR(1)), onClose(ta.StochRSI(5, 1, 1)), onClose(ta.Bollinger(1, 2, 2))},
		"the signal period":           {onClose(ta.MACD(1, 2, 0))},
		"the period of K":             {onBars(ta.Stochastic(5, 0, 3))},
		"the period of D":             {onBars(ta.Stochastic(5, 3, -1)), onClose(ta.StochRSI(5, 3, 0))},
		"longer than the slow one":    {onClose(ta.MACD(26, 12, 9)), onBars(ta.ADOSC(10, 3))},
		"the shortest to the longest": {onBars(ta.UltimateOscillator(7, 28, 14))},
		"the widths":                  {onClose(ta.Bollinger(5, 2, -2)), onClose(ta.Bollinger(5, x, 2))},
		"the acceleration must":       {onBars(ta.SAR(0, 0.2)), onBars(ta.SAR(x, 0.2))},
		"the maximum must":            {onBars(ta.SAR(0.2, 0.02)), onBars(ta.SAR(0.02, x))},
	} {
		for _, f := range all {
			_, err := f.Slice(walk(3, 1))
			require.ErrorContains(t, err, want, f.name)
			assert.ErrorContains(t, err, f.name)
		}
	}
}
