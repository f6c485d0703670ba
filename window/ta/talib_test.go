package ta_test

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/ta"
)

// indicator is any indicator, as a function from bars to rows.
type indicator struct {
	name string
	window.Func[event.Bar, event.Row]
}

func onBars[Out any](f window.Func[event.Bar, Out]) indicator {
	return indicator{f.String(), window.Table(window.Named("out", f))}
}

func onClose[Out any](f window.Func[float64, Out]) indicator { return onBars(window.Of(f, ta.Close)) }

func (f indicator) run(t *testing.T, bars []event.Bar) []event.Row {
	t.Helper()
	rows, err := f.Slice(bars)
	require.NoError(t, err)
	return rows
}

// withPeriod lists the indicators whose one parameter is a period.
func withPeriod(n int) []indicator {
	return []indicator{
		onClose(ta.EMA(n)), onClose(ta.WMA(n)), onClose(ta.DEMA(n)), onClose(ta.TEMA(n)), onClose(ta.TRIMA(n)),
		onClose(ta.KAMA(n)), onClose(ta.RSI(n)), onClose(ta.TRIX(n)), onBars(ta.WilliamsR(n)), onBars(ta.CCI(n)),
		onBars(ta.ATR(n)), onBars(ta.NATR(n)), onBars(ta.ADX(n)), onBars(ta.ADXR(n)), onBars(ta.DX(n)),
		onBars(ta.PlusDI(n)), onBars(ta.MinusDI(n)), onBars(ta.Aroon(n)), onBars(ta.MFI(n)),
	}
}

// The bars start flat, and have ties and more flat stretches. Wherever an
// indicator gives a number there, it must be TA-Lib's.
func TestNumbersAreTALibs(t *testing.T) {
	text, err := os.ReadFile("testdata/talib.json")
	require.NoError(t, err)
	var file struct {
		Bars []event.Bar
		Want map[string][][]*float64
	}
	require.NoError(t, json.Unmarshal(text, &file))

	all := append(append(withPeriod(2), withPeriod(7)...),
		onBars(ta.OBV()), onBars(ta.AD()), onBars(ta.BOP()), onBars(ta.TrueRange()), onBars(ta.ATR(1)),
		onClose(ta.MACD(3, 8, 4)), onClose(ta.Bollinger(4, 1.5, 2.5)), onClose(ta.StochRSI(6, 4, 2)),
		onBars(ta.Stochastic(5, 3, 2)), onBars(ta.Stochastic(3, 1, 3)), onBars(ta.UltimateOscillator(2, 5, 11)),
		onBars(ta.ADOSC(2, 7)), onBars(ta.SAR(0.02, 0.2)), onBars(ta.SAR(0.15, 0.4)))
	require.Len(t, file.Want, len(all))
	for _, f := range all {
		t.Run(f.name, func(t *testing.T) {
			var numbers, undefined int
			for i, row := range f.run(t, file.Bars) {
				for k, got := range row {
					want := file.Want[f.name][i][k]
					require.Equal(t, want == nil, i < f.Warmup(), "warm-up at bar %d", i)
					switch {
					case want == nil:
						require.True(t, math.IsNaN(got), "bar %d", i)
					case math.IsNaN(got):
						undefined++
					default:
						numbers++
						require.InDelta(t, *want, got, 1e-7, "bar %d, output %d", i, k)
					}
				}
			}
			assert.Greater(t, numbers, 2*undefined, "the flat stretches are a small part of the bars")
		})
	}
}
