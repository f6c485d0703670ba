package window_test

import (
	"fmt"

	"github.com/braid/braid/window"
)

func ExampleRollingMinMax() {
	bands, _ := window.RollingMinMax(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Println(bands)
	// Output: [{2 2} {2 4} {2 9} {1 9} {1 9}]
}

func ExampleRollingMin() {
	lows, _ := window.RollingMin(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Println(lows)
	// Output: [2 2 2 1 1]
}

func ExampleRollingMax() {
	highs, _ := window.RollingMax(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Println(highs)
	// Output: [2 4 9 9 9]
}

func ExampleRollingRange() {
	ranges, _ := window.RollingRange(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Println(ranges)
	// Output: [0 2 7 8 8]
}

func ExampleRollingArgmin() {
	offsets, _ := window.RollingArgmin(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Println(offsets)
	// Output: [0 0 0 2 1]
}

func ExampleRollingArgmax() {
	offsets, _ := window.RollingArgmax(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Println(offsets)
	// Output: [0 1 2 1 0]
}
