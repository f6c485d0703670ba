package window_test

import (
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

func ExampleValues() {
	fmt.Println(window.Values[string]().Slice([]string{"home", "cart", "pay"}))
	// Output: [[home] [home cart] [home cart pay]] <nil>
}

func ExampleSize() {
	fmt.Println(window.Size[float64]().Slice([]float64{3, math.NaN(), 5}))
	// Output: [1 2 3] <nil>
}

func ExampleCountDistinct() {
	fmt.Println(window.CountDistinct[string]().Slice([]string{"home", "cart", "home"}))
	// Output: [1 2 2] <nil>
}

func ExampleMostFrequent() {
	top, err := window.MostFrequent[int](2).NewReducer()
	if err != nil {
		panic(err)
	}
	top.Add(nil, []int{500, 200, 404, 200, 404, 200})
	fmt.Printf("%+v\n", top.Result())
	// Output: [{Value:200 Count:3} {Value:404 Count:2}]
}

func ExampleIncrease() {
	fmt.Println(window.Increase().Slice([]float64{5, 8, 2, 6}))
	// Output: [0 3 5 9] <nil>
}

func ExampleTimeWeightedMean() {
	// A queue is 10 long for one tick, and then 2 long for three.
	means := make([]float64, 3)
	err := window.TimeWeightedMean().Into(means, []event.Index{0, 1, 4}, []float64{10, 2, 7})
	fmt.Println(means, err)
	// Output: [10 10 4] <nil>
}

func ExampleRollingCovMatrix() {
	matrix := window.RollingCovMatrix(3, []string{"cpu", "idle"})
	out, err := matrix.Slice([]event.Row{{1, 6}, {2, 4}, {3, 2}})
	if err != nil {
		panic(err)
	}
	fmt.Println(matrix.Columns(), out[2])
	// Output: [cpu_cpu cpu_idle idle_cpu idle_idle] [1 -2 -2 4]
}

func ExampleRollingCorrMatrix() {
	fmt.Println(window.RollingCorrMatrix(2, []string{"cpu", "idle"}).Slice([]event.Row{{1, 6}, {2, 4}}))
	// Output: [[NaN NaN NaN NaN] [1 -1 -1 1]] <nil>
}
