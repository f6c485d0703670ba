package window_test

import (
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

func ExampleRollingCov() {
	pairs := []event.Pair[float64, float64]{{A: 3, B: 1}, {A: 5, B: 2}, {A: 7, B: 3}, {A: 4, B: 4}}
	covariances, _ := window.RollingCov(3).Slice(pairs)
	fmt.Printf("%.2f\n", covariances)
	// Output: [NaN NaN 2.00 -0.50]
}

func ExampleRollingCorr() {
	pairs := []event.Pair[float64, float64]{{A: 3, B: 1}, {A: 5, B: 2}, {A: 7, B: 3}, {A: 4, B: 4}}
	correlations, _ := window.RollingCorr(3).Slice(pairs)
	fmt.Printf("%.2f\n", correlations)
	// Output: [NaN NaN 1.00 -0.33]
}

func ExampleRollingBeta() {
	pairs := []event.Pair[float64, float64]{{A: 3, B: 1}, {A: 5, B: 2}, {A: 7, B: 3}, {A: 4, B: 4}}
	slopes, _ := window.RollingBeta(3).Slice(pairs)
	fmt.Printf("%.2f\n", slopes)
	// Output: [NaN NaN 2.00 -0.50]
}

func ExampleRollingAlpha() {
	pairs := []event.Pair[float64, float64]{{A: 3, B: 1}, {A: 5, B: 2}, {A: 7, B: 3}, {A: 4, B: 4}}
	intercepts, _ := window.RollingAlpha(3).Slice(pairs)
	fmt.Printf("%.2f\n", intercepts)
	// Output: [NaN NaN 1.00 6.83]
}
