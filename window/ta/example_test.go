package ta_test

import (
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/ta"
)

// The examples of the other indicators use these bars too.
var bars = []event.Bar{
	{Open: 10, High: 12, Low: 9, Close: 11, Volume: 100},
	{Open: 11, High: 14, Low: 11, Close: 13, Volume: 150},
	{Open: 13, High: 13, Low: 10, Close: 12, Volume: 120},
	{Open: 14, High: 16, Low: 14, Close: 15, Volume: 200},
	{Open: 15, High: 15, Low: 13, Close: 14, Volume: 90},
}

// A table mixes indicators of the close with indicators of the whole bar.
func Example() {
	features := window.Table(
		window.Named("rsi", window.Of(ta.RSI(3), ta.Close)),
		window.Named("macd", window.Of(ta.MACD(2, 3, 2), ta.Close)),
		window.Named("atr", ta.ATR(3)),
	)
	rows, err := features.Slice(bars)
	if err != nil {
		panic(err)
	}
	fmt.Println(features.Columns())
	for _, row := range rows[features.Warmup():] {
		fmt.Printf("%.2f\n", row)
	}
	// Output:
	// [rsi macd_line macd_signal macd_histogram atr]
	// [83.33 0.67 0.58 0.08 3.33]
	// [66.67 0.31 0.40 -0.09 2.89]
}
