package window_test

import (
	"fmt"
	"math"

	"github.com/braid/braid/window"
)

func ExampleExpandingSum() {
	fmt.Println(window.ExpandingSum().Slice([]float64{2, 4, 3, 9, 1}))
	// Output: [2 6 9 18 19] <nil>
}

func ExampleExpandingProd() {
	fmt.Println(window.ExpandingProd().Slice([]float64{2, 4, 3, 9, 1}))
	// Output: [2 8 24 216 216] <nil>
}

func ExampleExpandingMean() {
	fmt.Println(window.ExpandingMean().Slice([]float64{1, 3, math.NaN(), 8}))
	// Output: [1 2 NaN 4] <nil>
}

func ExampleExpandingVar() {
	out, err := window.ExpandingVar().Slice([]float64{2, 4, 3, 9, 1})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN 2.00 1.00 9.67 9.70] <nil>
}

func ExampleExpandingStd() {
	out, err := window.ExpandingStd().Slice([]float64{2, 4, 3, 9, 1})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN 1.41 1.00 3.11 3.11] <nil>
}

func ExampleExpandingSkew() {
	out, err := window.ExpandingSkew().Slice([]float64{2, 4, 3, 9, 1})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN 0.00 1.60 1.55] <nil>
}

func ExampleExpandingKurt() {
	out, err := window.ExpandingKurt().Slice([]float64{2, 4, 3, 9, 1})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN NaN NaN 2.70 2.68] <nil>
}

func ExampleExpandingMin() {
	fmt.Println(window.ExpandingMin().Slice([]float64{2, 4, 3, 9, 1}))
	// Output: [2 2 2 2 1] <nil>
}

func ExampleExpandingMax() {
	fmt.Println(window.ExpandingMax().Slice([]float64{2, 4, 3, 9, 1}))
	// Output: [2 4 4 9 9] <nil>
}

func ExampleDrawdown() {
	fmt.Println(window.Drawdown().Slice([]float64{100, 80, 90, 120}))
	// Output: [0 -0.2 -0.1 0] <nil>
}

func ExampleMaxDrawdown() {
	fmt.Println(window.MaxDrawdown().Slice([]float64{100, 80, 90, 120, 60}))
	// Output: [0 -0.2 -0.2 -0.2 -0.5] <nil>
}
