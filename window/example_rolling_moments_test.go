package window_test

import (
	"fmt"

	"github.com/braid/braid/window"
)

func ExampleRollingSum() {
	sums, _ := window.RollingSum(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Println(sums)
	// Output: [NaN NaN 15 14 16]
}

func ExampleRollingMean() {
	means, _ := window.RollingMean(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Printf("%.2f\n", means)
	// Output: [NaN NaN 5.00 4.67 5.33]
}

func ExampleRollingRms() {
	rms, _ := window.RollingRms(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Printf("%.2f\n", rms)
	// Output: [NaN NaN 5.80 5.72 6.27]
}

func ExampleRollingVar() {
	variances, _ := window.RollingVar(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Printf("%.2f\n", variances)
	// Output: [NaN NaN 13.00 16.33 16.33]
}

func ExampleRollingStd() {
	deviations, _ := window.RollingStd(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Printf("%.2f\n", deviations)
	// Output: [NaN NaN 3.61 4.04 4.04]
}

func ExampleRollingZscore() {
	scores, _ := window.RollingZscore(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Printf("%.2f\n", scores)
	// Output: [NaN NaN 1.11 -0.91 0.16]
}

func ExampleRollingSkew() {
	skews, _ := window.RollingSkew(3).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Printf("%.2f\n", skews)
	// Output: [NaN NaN 1.15 0.72 -0.72]
}

func ExampleRollingKurt() {
	kurtoses, _ := window.RollingKurt(4).Slice([]float64{2, 4, 9, 1, 6})
	fmt.Printf("%.2f\n", kurtoses)
	// Output: [NaN NaN NaN 1.50 -0.16]
}
