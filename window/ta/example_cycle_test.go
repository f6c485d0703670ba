package ta_test

import (
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window/ta"
)

// wave returns a price that circles around 100, and ends as it rises through that.
func wave(period float64) []float64 {
	prices := make([]float64, 401)
	for i := range prices {
		prices[i] = 100 + math.Sin(2*math.Pi*float64(i)/period)
	}
	return prices
}

func ExampleHilbertPeriod() {
	out, err := ta.HilbertPeriod().Slice(wave(20))
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.0f\n", out[len(out)-1])
	// Output: 20
}

func ExampleHilbertPhase() {
	out, err := ta.HilbertPhase().Slice(wave(20))
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.0f\n", math.Abs(out[len(out)-1]))
	// Output: 0
}

func ExampleHilbertPhasor() {
	out, err := ta.HilbertPhasor().Slice(wave(20))
	if err != nil {
		panic(err)
	}
	p := out[len(out)-1]
	fmt.Printf("%.1f\n", math.Hypot(p.InPhase, p.Quadrature))
	// Output: 1.0
}

func ExampleHilbertSine() {
	// This ends at a crest.
	out, err := ta.HilbertSine().Slice(wave(20)[:386])
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.1f\n", out[len(out)-1])
	// Output: {1.0 0.7}
}

func ExampleHilbertTrendline() {
	out, err := ta.HilbertTrendline().Slice(wave(20))
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f\n", out[len(out)-1])
	// Output: 100.00
}

func ExampleHilbertTrendMode() {
	out, err := ta.HilbertTrendMode().Slice(wave(20))
	if err != nil {
		panic(err)
	}
	fmt.Printf("%v\n", out[len(out)-1])
	// Output: 0
}

func ExampleMAMA() {
	out, err := ta.MAMA(0.5, 0.05).Slice(wave(20))
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.0f\n", out[len(out)-1])
	// Output: {100 100}
}

func ExampleT3() {
	// With a factor of 0 it is three EMAs, each of which lags by half a sample.
	out, err := ta.T3(2, 0).Slice([]float64{1, 2, 3, 4, 5, 6, 7})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%v\n", out[len(out)-1])
	// Output: 5.5
}

func ExampleHullMA() {
	out, err := ta.HullMA(4).Slice([]float64{1, 2, 3, 4, 5, 6})
	fmt.Printf("%.0f %v\n", out, err)
	// Output: [NaN NaN NaN NaN 5 6] <nil>
}

func ExamplePPO() {
	fmt.Println(ta.PPO(1, 2).Slice([]float64{6, 10}))
	// Output: [NaN 25] <nil>
}

func ExampleCMO() {
	fmt.Println(ta.CMO(2).Slice([]float64{10, 13, 12}))
	// Output: [NaN NaN 50] <nil>
}

func ExamplePlusDM() {
	bars := []event.Bar{{High: 10, Low: 8, Close: 9}, {High: 14, Low: 9, Close: 13}, {High: 12, Low: 7, Close: 8}}
	fmt.Println(ta.PlusDM(2).Slice(bars))
	// Output: [NaN 4 2] <nil>
}

func ExampleMinusDM() {
	bars := []event.Bar{{High: 10, Low: 8, Close: 9}, {High: 14, Low: 9, Close: 13}, {High: 12, Low: 7, Close: 8}}
	fmt.Println(ta.MinusDM(2).Slice(bars))
	// Output: [NaN 0 2] <nil>
}

func ExampleDonchian() {
	bars := []event.Bar{{High: 10, Low: 8, Close: 9}, {High: 14, Low: 9, Close: 13}, {High: 12, Low: 7, Close: 8}}
	fmt.Println(ta.Donchian(2).Slice(bars))
	// Output: [{NaN NaN NaN} {8 11 14} {7 10.5 14}] <nil>
}

func ExampleKeltner() {
	bars := []event.Bar{{High: 10, Low: 8, Close: 9}, {High: 14, Low: 9, Close: 13}, {High: 12, Low: 7, Close: 8}}
	fmt.Println(ta.Keltner(2, 1).Slice(bars))
	// Output: [{NaN NaN NaN} {NaN NaN NaN} {3.5 9 14.5}] <nil>
}
