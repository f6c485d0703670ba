package ta_test

import (
	"fmt"

	"github.com/braid/braid/window/ta"
)

func ExampleEMA() {
	fmt.Println(ta.EMA(3).Slice([]float64{1, 2, 3, 6}))
	// Output: [NaN NaN 2 4] <nil>
}

func ExampleWMA() {
	out, err := ta.WMA(3).Slice([]float64{10, 12, 11, 14, 17, 15})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN 11.17 12.67 15.00 15.50] <nil>
}

func ExampleDEMA() {
	out, err := ta.DEMA(2).Slice([]float64{10, 12, 11, 14, 17, 15})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN 11.00 13.67 16.78 15.44] <nil>
}

func ExampleTEMA() {
	out, err := ta.TEMA(2).Slice([]float64{10, 12, 11, 14, 17, 15})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN NaN 13.67 16.93 15.20] <nil>
}

func ExampleTRIMA() {
	out, err := ta.TRIMA(4).Slice([]float64{10, 12, 11, 14, 17, 15})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN NaN 11.67 13.17 14.67] <nil>
}

func ExampleKAMA() {
	out, err := ta.KAMA(3).Slice([]float64{10, 12, 11, 14, 17, 15})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN NaN 11.65 12.96 13.23] <nil>
}

func ExampleRSI() {
	fmt.Println(ta.RSI(2).Slice([]float64{5, 5, 5, 6, 5.5}))
	// Output: [NaN NaN NaN 100 50] <nil>
}

func ExampleTRIX() {
	out, err := ta.TRIX(2).Slice([]float64{10, 12, 11, 14, 17, 15})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN NaN NaN 16.51 6.90] <nil>
}

func ExampleMACD() {
	out, err := ta.MACD(2, 3, 2).Slice([]float64{10, 12, 11, 14, 17, 15})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+.4v\n", out[len(out)-1])
	// Output: {Line:0.3657 Signal:0.5247 Histogram:-0.159}
}

func ExampleBollinger() {
	bands, err := ta.Bollinger(2, 2, 2).Slice([]float64{10, 12})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+.4v\n", bands[1])
	// Output: {Upper:13 Middle:11 Lower:9}
}

func ExampleStochRSI() {
	out, err := ta.StochRSI(2, 3, 2).Slice([]float64{10, 12, 11, 14, 17, 15})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+.4v\n", out[len(out)-1])
	// Output: {K:0 D:50}
}
