package window_test

import (
	"fmt"
	"math"

	"github.com/braid/braid/window"
)

func ExampleLag() {
	fmt.Println(window.Lag(1).Slice([]float64{1, math.NaN(), 3, 4}))
	// Output: [NaN 1 NaN 3] <nil>
}

func ExampleDiff() {
	fmt.Println(window.Diff(2).Slice([]float64{100, 110, 99, 99}))
	// Output: [NaN NaN -1 -11] <nil>
}

func ExampleReturn() {
	fmt.Println(window.Return(1).Slice([]float64{100, 110, 99, 99}))
	// Output: [NaN 0.1 -0.1 0] <nil>
}

func ExampleLogReturn() {
	out, err := window.LogReturn(1).Slice([]float64{100, 110, 99, 99})
	fmt.Printf("%.4f %v\n", out, err)
	// Output: [NaN 0.0953 -0.1054 0.0000] <nil>
}

func ExampleClip() {
	fmt.Println(window.Clip(0, 1).Slice([]float64{-2, 0.5, math.NaN(), 3}))
	// Output: [0 0.5 NaN 1] <nil>
}
