package conformance

import (
	"maps"
	"math"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window/ta"
)

// The indicators go by TA-Lib's names.
func init() {
	const period = "timeperiod"
	maps.Copy(ops, map[string]op{
		"EMA":      with(ofOne, ta.EMA, period),
		"WMA":      with(ofOne, ta.WMA, period),
		"DEMA":     with(ofOne, ta.DEMA, period),
		"TEMA":     with(ofOne, ta.TEMA, period),
		"TRIMA":    with(ofOne, ta.TRIMA, period),
		"KAMA":     with(ofOne, ta.KAMA, period),
		"RSI":      with(ofOne, ta.RSI, period),
		"TRIX":     with(ofOne, ta.TRIX, period),
		"MACD":     with3(ofOne, ta.MACD, "fastperiod", "slowperiod", "signalperiod"),
		"BBANDS":   with3(ofOne, ta.Bollinger, period, "nbdevup", "nbdevdn"),
		"STOCHRSI": with3(ofOne, ta.StochRSI, period, "fastk_period", "fastd_period"),

		"TRANGE":   plain(ofBars, ta.TrueRange),
		"OBV":      plain(ofBars, ta.OBV),
		"AD":       plain(ofBars, ta.AD),
		"BOP":      plain(ofBars, ta.BOP),
		"ATR":      with(ofBars, ta.ATR, period),
		"NATR":     with(ofBars, ta.NATR, period),
		"ADX":      with(ofBars, ta.ADX, period),
		"ADXR":     with(ofBars, ta.ADXR, period),
		"DX":       with(ofBars, ta.DX, period),
		"PLUS_DI":  with(ofBars, ta.PlusDI, period),
		"MINUS_DI": with(ofBars, ta.MinusDI, period),
		"CCI":      with(ofBars, ta.CCI, period),
		"WILLR":    with(ofBars, ta.WilliamsR, period),
		"AROON":    with(ofBars, ta.Aroon, period),
		"MFI":      with(ofBars, ta.MFI, period),
		"ADOSC":    with2(ofBars, ta.ADOSC, "fastperiod", "slowperiod"),
		"SAR":      with2(ofBars, ta.SAR, "acceleration", "maximum"),
		"STOCH":    with3(ofBars, ta.Stochastic, "fastk_period", "slowk_period", "slowd_period"),
		"ULTOSC":   with3(ofBars, ta.UltimateOscillator, "timeperiod1", "timeperiod2", "timeperiod3"),
	})
}

// ofBars puts the inputs in the fields that the case's name lists, as in
// "columns hlc". The other fields are NaN, so an indicator cannot use them.
func ofBars(c *wiring) stage.Stream[event.Bar] {
	initials, ok := strings.CutPrefix(c.Name, "columns ")
	require.True(c.t, ok, "the name lists no columns")
	require.Len(c.t, c.Inputs, len(initials))
	bars := operators.Map(c.floats(0), func(float64) event.Bar {
		x := math.NaN()
		return event.Bar{Open: x, High: x, Low: x, Close: x, Volume: x}
	})
	for i, initial := range initials {
		field := strings.IndexRune("ohlcv", initial)
		require.NotEqual(c.t, -1, field, "unknown column %c", initial)
		bars = operators.Map(operators.Zip(bars, c.floats(i)), func(v event.Pair[event.Bar, float64]) event.Bar {
			b := &v.A
			*[...]*float64{&b.Open, &b.High, &b.Low, &b.Close, &b.Volume}[field] = v.B
			return *b
		})
	}
	return bars
}
