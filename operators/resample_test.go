package operators_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

type candles = stage.Stream[event.Bar]

func TestALookupNeverSeesAnOpenBar(t *testing.T) {
	matches := collect(t, func(p pipeline) stage.Stream[Match[float64, event.Bar]] {
		ticks := source.Indexed(p, []float64{1, 2, 9}, []event.Index{20, 25, 29})
		return AsOf(numbered(p, 27), Resample(ticks, Every(5), window.OHLC()))
	})
	require.Len(t, matches, 1)
	assert.Equal(t, 1.0, matches[0].Value.Right.Close)
}

func TestBarsOfOneMakeBarsOfFive(t *testing.T) {
	ones := func(p pipeline) floats { return source.Slice(p, slices.Repeat([]float64{1}, 10)) }
	sum := window.ExpandingSum()
	gives(t, "5:5 10:5", func(p pipeline) floats { return Resample(ones(p), Every(5), sum) })
	gives(t, "5:5 10:5", func(p pipeline) floats { return Resample(Resample(ones(p), Every(1), sum), Every(5), sum) })
}

func TestWiderBarsEqualDirectOnes(t *testing.T) {
	r := seeded(1)
	index, trades := walk(r, 2000), make([]event.Pair[float64, float64], 2000)
	for i := range trades {
		index[i] = (index[i] - 1000) * event.Index(20*time.Minute)
		trades[i] = event.Pair[float64, float64]{A: float64(r.IntN(100)), B: float64(r.IntN(9) - 4)}
	}
	ticks := func(p pipeline) stage.Stream[event.Pair[float64, float64]] {
		return source.Indexed(p, trades, index, source.Times())
	}
	berlin := zone(t, "Europe/Berlin")
	for _, widths := range [][2]Buckets{{Every(time.Hour), Every(3 * time.Hour)}, {Every(time.Hour), Daily(berlin)}, {Daily(berlin), Weekly(berlin)}} {
		for _, opt := range []Option{{}, FillNaN(), FillCarry(), FillFlat(), DropPartial(), StampStart()} {
			direct := collect(t, func(p pipeline) candles { return Resample(ticks(p), widths[1], window.OHLCV(), opt) })
			require.Greater(t, len(direct), 5)
			gives(t, show(direct), func(p pipeline) candles {
				narrow := Resample(ticks(p), widths[0], window.OHLCV())
				return Resample(Keep(narrow, func(event.Bar) bool { return true }), widths[1], window.MergeBars(), opt)
			})
		}
	}
}

func TestStoredBarsMakeWiderOnes(t *testing.T) {
	gives(t, "5:15 10:13", func(p pipeline) floats {
		return Resample(numbered(p, 1, 2, 3, 4, 5, 6, 10), Every(5), window.ExpandingSum(), IncludeEnd())
	})
}

func TestBarsOfNaN(t *testing.T) {
	for want, f := range map[string]window.Func[float64, float64]{
		"2:1 4:0 6:3":       window.ExpandingSum(),
		"2:1 4:0 6:1":       window.Count[float64](),
		"2:1 4:NaN 6:3":     window.Last[float64](),
		"2:NaN 4:NaN 6:NaN": window.RollingMean(2),
	} {
		gives(t, want, func(p pipeline) floats {
			return Resample(source.Slice(p, []float64{1, nan, nan, nan, nan, 3}), Every(2), f)
		})
	}
}

func TestCountAndThresholdBars(t *testing.T) {
	sum := window.ExpandingSum()
	five := func(p pipeline) floats { return numbered(p, 1, 1, 1, 4, 9) }
	gives(t, "1:3 4:7 9:5", func(p pipeline) floats { return Resample(five(p), ByCount(2), sum) })
	gives(t, "1:3 4:7", func(p pipeline) floats { return Resample(five(p), ByCount(2), sum, DropPartial()) })
	for want, weights := range map[string][]float64{
		"9:10 10:1":   slices.Repeat([]float64{0.1}, 11),
		"0:1 2:2":     {1.9, 0.5, 0.5},
		"3:4 4:1 5:1": {0.5, nan, -1, 1.5, math.Inf(1), 1},
	} {
		gives(t, want, func(p pipeline) floats {
			driver := source.Slice(p, weights)
			return Resample(Map(driver, func(float64) float64 { return 1 }), ByThreshold(driver, 1), sum)
		})
	}
}

func TestClockBars(t *testing.T) {
	for want, opt := range map[string]Option{"5:3 20:3": {}, "5:3 5:NaN 10:NaN 20:3": FillNaN(), "5:3 5:3 10:3 20:3": FillCarry()} {
		gives(t, want, func(p pipeline) floats {
			return Resample(numbered(p, 2, 5, 11, 21), ByClock(numbered(p, 0, 5, 5, 10, 20)), window.ExpandingSum(), opt)
		})
	}
}

func TestFormingBarsEndAsThePlainOnes(t *testing.T) {
	index, sum := walk(seeded(2), 1000), window.ExpandingSum()
	for _, buckets := range []func(floats) Buckets{
		func(floats) Buckets { return Every(7) },
		func(floats) Buckets { return ByCount(7) },
		func(s floats) Buckets { return ByThreshold(s, 3000) },
		func(s floats) Buckets { return ByClock(Keep(s, func(x float64) bool { return int(x)%10 == 0 })) },
	} {
		var finished []event.Event[float64]
		var open float64
		for _, e := range collect(t, func(p pipeline) stage.Stream[Update[float64]] {
			s := numbered(p, index...)
			return ResampleForming(s, buckets(s), sum)
		}) {
			if e.Value.Forming {
				added := int(e.Value.Value - open)
				require.Equal(t, index[added-1], e.Index, "an update adds one event, at its index")
				open = e.Value.Value
			} else {
				finished, open = append(finished, event.Event[float64]{Index: e.Index, Value: e.Value.Value}), 0
			}
		}
		gives(t, show(finished), func(p pipeline) floats {
			s := numbered(p, index...)
			return Resample(s, buckets(s), sum)
		})
	}
}
