package window_test

import (
	"fmt"
	"math"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

func ExampleExpandingMean() {
	fmt.Println(window.ExpandingMean().Slice([]float64{1, 3, math.NaN(), 8}))
	// Output: [1 2 NaN 4] <nil>
}

func ExampleEwMean() {
	fmt.Println(window.EwMean(window.ByAlpha(0.5)).Slice([]float64{3, 6, 12}))
	// Output: [3 5 9] <nil>
}

func ExampleByHalfLife() {
	mean, err := window.EwMean(window.ByHalfLife(time.Minute)).New()
	if err != nil {
		panic(err)
	}
	fmt.Println(mean.Step(0, 10))
	fmt.Println(mean.Step(event.Index(2*time.Minute), 20)) // the 10 now has weight 1/4
	// Output:
	// 10
	// 18
}

func ExampleLag() {
	fmt.Println(window.Lag(1).Slice([]float64{1, math.NaN(), 3, 4}))
	// Output: [NaN 1 NaN 3] <nil>
}

func ExampleDrawdown() {
	fmt.Println(window.Drawdown().Slice([]float64{100, 80, 90, 120}))
	// Output: [0 -0.2 -0.1 0] <nil>
}

func ExampleOHLCV() {
	candle, err := window.OHLCV().NewReducer()
	if err != nil {
		panic(err)
	}
	candle.Add([]event.Index{1, 2, 3}, []event.Pair[float64, float64]{{A: 10, B: 2}, {A: 12, B: -1}, {A: 9, B: 4}})
	fmt.Printf("%+v\n", candle.Result())
	// Output: {Open:10 High:12 Low:9 Close:9 Volume:7}
}

func ExampleChain() {
	volatility := window.Chain(window.LogReturn(1), window.RollingStd(3))
	out, err := volatility.Slice([]float64{100, 102, 101, 105, 104})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.4f, warm-up %d\n", out, volatility.Warmup())
	// Output: [NaN NaN NaN 0.0245 0.0280], warm-up 3
}

func ExampleOf() {
	turnover := window.Of(window.RollingSum(2), func(b event.Bar) float64 { return b.Close * b.Volume })
	fmt.Println(turnover.Slice([]event.Bar{{Close: 10, Volume: 1}, {Close: 11, Volume: 2}, {Close: 12, Volume: 1}}))
	// Output: [NaN 32 34] <nil>
}

func ExampleTable() {
	table := window.Table(
		window.Named("change", window.Diff(1)),
		window.Named("band", window.RollingMinMax(2)),
	)
	fmt.Println(table.Columns())
	fmt.Println(table.Slice([]float64{3, 5, 4}))
	// Output:
	// [change band_min band_max]
	// [[NaN 3 3] [2 3 5] [-1 4 5]] <nil>
}
