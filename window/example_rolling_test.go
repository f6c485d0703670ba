package window_test

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// A duration makes the window a span of time, however many samples fall in it.
func ExampleRollingMean_duration() {
	const minute = event.Index(time.Minute)
	times := []event.Index{0, 1 * minute, 2 * minute, 6 * minute, 20 * minute}
	prices := []float64{10, 12, 14, 20, 30}

	means := make([]float64, len(prices))
	if err := window.RollingMean(5*time.Minute).Into(means, times, prices); err != nil {
		fmt.Println(err)
	}
	fmt.Println(means)
	// Output: [10 11 12 17 30]
}

// A spike leaves no trace once it has left the window.
func ExampleRollingVar_spike() {
	variances, _ := window.RollingVar(2).Slice([]float64{1e18, 1, 2, 0.1, 0.1})
	fmt.Printf("%.4g\n", variances)
	// Output: [NaN 5e+35 0.5 1.805 0]
}

func ExampleRollingFunc() {
	trimmedMean := window.RollingFunc(4, func(samples []float64) float64 {
		slices.Sort(samples)
		return (samples[1] + samples[2]) / 2
	})
	means, _ := trimmedMean.Slice([]float64{2, 4, 900, 1, 6})
	fmt.Println(means)
	// Output: [NaN NaN NaN 3 5]
}

func ExampleRollingAggregate() {
	growth := window.RollingAggregate(2,
		func(rate float64) float64 { return 1 + rate },
		func(older, newer float64) float64 { return older * newer })
	factors, _ := growth.Slice([]float64{0.5, 1, -0.5, 0.25})
	fmt.Println(factors)
	// Output: [NaN 3 1 0.625]
}

func ExampleStrict() {
	highs, _ := window.RollingMax(3, window.Strict()).Slice([]float64{3, 6, 9, 12})
	fmt.Println(highs)
	// Output: [NaN NaN 9 12]
}

func ExamplePartial() {
	means, _ := window.RollingMean(3, window.Partial()).Slice([]float64{3, 6, 9, 12})
	fmt.Println(means)
	// Output: [3 4.5 6 9]
}

func ExampleZeroPad() {
	means, _ := window.RollingMean(3, window.ZeroPad()).Slice([]float64{3, 6, 9, 12})
	fmt.Println(means)
	// Output: [1 3 6 9]
}

func ExampleMinSamples() {
	means, _ := window.RollingMean(3, window.MinSamples(2)).Slice([]float64{3, 6, 9, 12})
	fmt.Println(means)
	// Output: [NaN 4.5 6 9]
}

func ExampleFfill() {
	nan := math.NaN()
	filled, _ := window.Ffill().Slice([]float64{nan, 1, nan, nan, 4})
	fmt.Println(filled)
	// Output: [NaN 1 1 1 4]
}

func ExampleFillNa() {
	nan := math.NaN()
	filled, _ := window.FillNa(0).Slice([]float64{nan, 1, nan, nan, 4})
	fmt.Println(filled)
	// Output: [0 1 0 0 4]
}
