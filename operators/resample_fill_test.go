package operators_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func TestFillsRunFromTheFirstEventToTheWatermark(t *testing.T) {
	const first, second = "20:{2 3 2 3 0}", "40:{4 4 4 4 0}"
	for want, fill := range map[string]Option{
		first + " " + second: {},
		first + " 30:{NaN NaN NaN NaN NaN} " + second + " 50:{NaN NaN NaN NaN NaN}": FillNaN(),
		first + " 30:{2 3 2 3 0} " + second + " 50:{4 4 4 4 0}":                     FillCarry(),
		first + " 30:{3 3 3 3 0} " + second + " 50:{4 4 4 4 0}":                     FillFlat(),
	} {
		gives(t, want, func(p pipeline) candles {
			inner := Keep(numbered(p, -20, 11, 12, 35, 59), func(x float64) bool { return x > 1 && x < 5 })
			return Resample(inner, Every(10), window.OHLC(), fill)
		})
	}
}

func TestTheFillLimitCountsEmptyBarsInARow(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2024, 1, n, 12, 0, 0, 0, time.UTC) }
	for _, buckets := range []Buckets{Every(24 * time.Hour), Daily(time.UTC)} {
		for _, creeping := range []bool{false, true} {
			upTo := func(last int) func(pipeline) floats {
				return func(p pipeline) floats {
					s := timed(p, day(1), day(5), day(last))
					if creeping { // the watermark crosses the gap in small steps
						s = Keep(timed(p, day(1), day(5), day(6), day(7), day(8), day(last)), func(x float64) bool { return x < 3 || x > 5 })
					}
					return Resample(s, buckets, window.ExpandingSum(), FillNaN(), FillLimit(3))
				}
			}
			assert.Len(t, collect(t, upTo(9)), 9)
			fails(t, upTo(10), "the gap before index 2024-01-10T12:00:00Z has more than 3 empty bars", "operators.FillLimit")
		}
	}
}

func TestAnAbsurdGapIsRefusedBeforeItIsFilled(t *testing.T) {
	for want, wire := range map[string]func(floats) floats{
		"more than 1000000 empty bars": func(s floats) floats { return Resample(s, Every(time.Nanosecond), window.ExpandingSum(), FillCarry()) },
		"more than 1000 empty bars": func(s floats) floats {
			return Resample(s, Daily(time.UTC), window.ExpandingSum(), FillCarry(), FillLimit(1000))
		},
	} {
		p := stage.NewPipeline(stage.BatchSize(1))
		bars := wire(timed(p, time.Unix(-9e9, 0), time.Unix(9e9, 0)))
		sink.Discard(bars)
		require.ErrorContains(t, p.Run(t.Context()), want)
		assert.LessOrEqual(t, bars.Stats().Out, int64(1))
	}
}

func TestAGapIsFreeOnceNothingIsFilled(t *testing.T) {
	gives(t, "1:1 1000000000000000001:2", func(p pipeline) floats { return Resample(numbered(p, 0, 1e18), Every(1), window.ExpandingSum()) })
	gives(t, "1:{0 1} 2:{0 1} 3:{0 1} 1000000000000000001:{0 2}", func(p pipeline) stage.Stream[event.Keyed[int, float64]] {
		return ResampleByKey(oneKey(numbered(p, 0, 1e18)), Every(1), window.ExpandingSum(), FillCarry(), FillLimit(2), ExpireAfter(2))
	})
}
