package window_test

import (
	"fmt"

	"github.com/braid/braid/window"
)

func ExampleRollingMedian() {
	medians, _ := window.RollingMedian(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Println(medians)
	// Output: [NaN NaN 4 4 6]
}

func ExampleRollingQuantile() {
	quartiles, _ := window.RollingQuantile(3, 0.25).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Println(quartiles)
	// Output: [NaN NaN 3 2.5 3.5]
}

func ExampleRollingIqr() {
	ranges, _ := window.RollingIqr(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Println(ranges)
	// Output: [NaN NaN 3.5 4 4]
}

func ExampleRollingRank() {
	ranks, _ := window.RollingRank(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Println(ranks)
	// Output: [NaN NaN 3 1 2]
}

func ExampleRollingMad() {
	deviations, _ := window.RollingMad(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Printf("%.2f\n", deviations)
	// Output: [NaN NaN 2.67 2.89 2.89]
}

func ExampleRollingMedianAD() {
	deviations, _ := window.RollingMedianAD(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Println(deviations)
	// Output: [NaN NaN 2 3 3]
}
