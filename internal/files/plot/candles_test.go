package plot

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
)

func TestCandlesShowTheirPrices(t *testing.T) {
	var c Candles
	c.Add(10, event.Bar{Open: 2, High: 9, Low: 1, Close: 5})
	c.Add(20, event.Bar{Open: math.NaN(), High: 99, Low: 1, Close: 5})
	c.Add(30, event.Bar{Open: 7, High: 8, Low: 3, Close: 4, Volume: math.NaN()})
	p := render(t, event.Ticks, &c)
	for class, want := range map[string][]float64{"rising": {9, 5, 2, 1}, "falling": {8, 7, 4, 3}} {
		s := p.strokes(t, class)
		require.Len(t, s, 3, "two wicks and a body")
		got := []float64{p.valueAt(t, s[0][0].y), p.valueAt(t, s[1][0].y), p.valueAt(t, s[1][2].y), p.valueAt(t, s[2][1].y)}
		assert.InDeltaSlice(t, want, got, 0.04, class)
	}
	assert.Equal(t, []string{"s"}, p.texts("legend"))
}

func TestCrowdedCandlesMerge(t *testing.T) {
	start := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC) // a Monday
	for _, tc := range []struct {
		kind     event.Kind
		step     time.Duration
		bars, by int
		legend   string
	}{
		{event.Times, time.Hour, 240, 1, "s"},
		{event.Times, time.Minute, 1440, 5, "s (merged, 5 min a candle)"},
		{event.Times, time.Second, 86400, 300, "s (merged, 5 min a candle)"},
		{event.Times, day, 1400, 7, "s (merged, 1 wk a candle)"},
		{event.Ticks, 10, 100_000, 500, "s (merged, 5,000 a candle)"},
	} {
		rng := rand.New(rand.NewPCG(3, 4))
		c := Candles{Kind: tc.kind}
		var want []candle
		for i := range tc.bars {
			at := event.Index(start.Add(time.Duration(i+1) * tc.step).UnixNano())
			b := event.Bar{Open: rng.Float64(), High: 1 + rng.Float64(), Low: -rng.Float64(), Close: rng.Float64()}
			c.Add(at, b)
			if i%tc.by == 0 {
				want = append(want, candle{open: b.Open})
			}
			w := &want[len(want)-1]
			*w = candle{at, w.open, max(w.high, b.High), min(w.low, b.Low), b.Close}
		}
		assert.Less(t, cap(c.candles), 2*maxColumns)
		assert.Equal(t, []string{tc.legend}, render(t, tc.kind, &c).texts("legend"))
		assert.Equal(t, want, c.candles, tc.legend)
	}
}

func TestStartStampedCandlesMergeToTheirStart(t *testing.T) {
	c := Candles{Kind: event.Ticks, StartStamped: true}
	for i := -500; i < 500; i++ {
		v := float64(i)
		c.Add(event.Index(i), event.Bar{Open: v, High: v, Low: v, Close: v})
	}
	render(t, event.Ticks, &c)
	require.Len(t, c.candles, 200)
	assert.Equal(t, candle{-500, -500, -496, -500, -496}, c.candles[0])
	assert.Equal(t, candle{495, 495, 499, 495, 499}, c.candles[199])
}

func TestTwoCandleSeriesInAPanelDifferInColour(t *testing.T) {
	used := 0
	one := Panel{Series: []Series{{Shape: &Candles{}}, {Shape: &Line{}}}}
	assert.Equal(t, []string{"", palette[0]}, one.colours(&used))
	two := Panel{Series: []Series{{Shape: &Candles{}}, {Shape: &Candles{}}}}
	assert.Equal(t, palette[1:3], two.colours(&used))
}
