package window_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

type trade = event.Pair[float64, float64]

// barOf reduces the samples with f.
func barOf[In, Out any](t *testing.T, f window.Func[In, Out], samples ...In) Out {
	t.Helper()
	r, err := f.NewReducer()
	require.NoError(t, err)
	r.Add(make([]event.Index, len(samples)), samples)
	return r.Result()
}

func TestCandles(t *testing.T) {
	x := math.NaN()
	assert.Equal(t, event.Bar{Open: 2, High: 5, Low: -1, Close: 3}, barOf(t, window.OHLC(), x, 2, 5, -x, -1, 3, x))
	trades := []trade{{A: 10, B: 1}, {A: 99, B: x}, {A: 14, B: -3}, {A: x, B: 50}, {A: 9, B: 0}}
	assert.Equal(t, event.Bar{Open: 10, High: 14, Low: 9, Close: 9, Volume: 4}, barOf(t, window.OHLCV(), trades...))
	assert.Equal(t, 13.0, barOf(t, window.VWAP(), trades...))
	assert.True(t, math.IsNaN(barOf(t, window.VWAP(), trade{A: 10})), "no volume")
}

func TestVWAPOfOnePriceIsThatPrice(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 0))
	for range 1000 {
		price := rng.Float64()
		trades := make([]trade, 1+rng.IntN(9))
		for i := range trades {
			trades[i] = trade{A: price, B: rng.NormFloat64()}
		}
		require.Equal(t, price, barOf(t, window.VWAP(), trades...))
	}
}

func TestMergedBarsEqualBarsOfTheTicks(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 0))
	for range 200 {
		trades := make([]trade, 60)
		for i := range trades {
			trades[i] = trade{A: rng.NormFloat64(), B: float64(rng.IntN(99) - 49)}
			if rng.IntN(2) == 0 {
				trades[i].A = math.NaN()
			}
		}
		var bars []event.Bar
		for ticks := range slices.Chunk(trades, 1+rng.IntN(5)) {
			bars = append(bars, barOf(t, window.OHLCV(), ticks...))
		}
		require.Equal(t, barOf(t, window.OHLCV(), trades...), barOf(t, window.MergeBars(), bars...))
	}
}

func TestMergeBarsKeepsPricesWithoutAVolume(t *testing.T) {
	assert.Equal(t, event.Bar{Open: 1, High: 4, Low: 1, Close: 3, Volume: 7}, barOf(t, window.MergeBars(),
		event.Bar{Open: 1, High: 2, Low: 1, Close: 2, Volume: 7},
		event.Bar{Open: 3, High: 4, Low: 3, Close: 3, Volume: math.NaN()}))
}

func TestPickingFromAnyType(t *testing.T) {
	assert.Equal(t, "a", barOf(t, window.First[string](), "a", "", "c"))
	assert.Equal(t, "c", barOf(t, window.Last[string](), "a", "", "c"))
	assert.Equal(t, 3.0, barOf(t, window.Count[string](), "a", "", "c"))

	x := math.NaN()
	rows := []event.Row{{x, x}, {2, 3}, {4, 5}, {x, x}}
	assert.Equal(t, event.Row{2, 3}, barOf(t, window.First[event.Row](), rows...))
	assert.Equal(t, event.Row{4, 5}, barOf(t, window.Last[event.Row](), rows...))
	assert.Equal(t, 2.0, barOf(t, window.Count[event.Row](), rows...))
	assert.Equal(t, "[[NaN NaN] [2 3] [2 3] [NaN NaN]]", fmt.Sprint(outputsOf(t, window.First[event.Row](), rows...)))
	assert.Equal(t, "[NaN NaN]", fmt.Sprint(barOf(t, window.First[event.Row](), rows[0])))
}

func barAllocations[In, Out any](t *testing.T, f window.Func[In, Out]) float64 {
	r, err := f.NewReducer()
	require.NoError(t, err)
	at, in := make([]event.Index, 100), make([]In, 100)
	return testing.AllocsPerRun(10, func() {
		r.Add(at, in)
		r.Result()
		r.Reset()
	})
}

func TestBarReducersDoNotAllocate(t *testing.T) {
	for _, f := range []window.Func[float64, float64]{
		window.First[float64](), window.Last[float64](), window.Count[float64](),
		window.ExpandingMin(), window.ExpandingMax(), window.ExpandingSum(), window.ExpandingMean(),
	} {
		assert.Zero(t, barAllocations(t, f), "%s", f)
	}
	assert.Zero(t, barAllocations(t, window.OHLC()))
	assert.Zero(t, barAllocations(t, window.OHLCV()))
	assert.Zero(t, barAllocations(t, window.VWAP()))
	assert.Zero(t, barAllocations(t, window.MergeBars()))
}
