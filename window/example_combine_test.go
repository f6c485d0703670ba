package window_test

import (
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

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

func ExampleNamed() {
	fmt.Println(window.Table(window.Named("day", window.OHLC())).Columns())
	// Output: [day_open day_high day_low day_close day_volume]
}
