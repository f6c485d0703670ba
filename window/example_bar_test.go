package window_test

import (
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

func ExampleFirst() {
	fmt.Println(window.First[float64]().Slice([]float64{math.NaN(), 3, 5}))
	// Output: [NaN 3 3] <nil>
}

func ExampleLast() {
	last, err := window.Last[float64]().NewReducer()
	if err != nil {
		panic(err)
	}
	last.Add([]event.Index{1, 2, 3}, []float64{3, 5, math.NaN()})
	fmt.Println(last.Result())
	// Output: 5
}

func ExampleCount() {
	fmt.Println(window.Count[string]().Slice([]string{"buy", "sell", "buy"}))
	// Output: [1 2 3] <nil>
}

func ExampleOHLC() {
	candles, err := window.OHLC().Slice([]float64{10, 12, 9, 11})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", candles[3])
	// Output: {Open:10 High:12 Low:9 Close:11 Volume:0}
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

func ExampleVWAP() {
	trades := []event.Pair[float64, float64]{{A: 10, B: 1}, {A: 14, B: -3}}
	fmt.Println(window.VWAP().Slice(trades))
	// Output: [10 13] <nil>
}

func ExampleMergeBars() {
	merged, err := window.MergeBars().Slice([]event.Bar{
		{Open: 10, High: 12, Low: 9, Close: 11, Volume: 100},
		{Open: 11, High: 14, Low: 11, Close: 13, Volume: 150},
	})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", merged[1])
	// Output: {Open:10 High:14 Low:9 Close:13 Volume:250}
}
