package window_test

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

func ExampleRollingRegression() {
	pairs := []event.Pair[float64, float64]{{A: 1, B: 0}, {A: 3, B: 1}, {A: 5, B: 2}} // A = 2·B + 1
	out, err := window.RollingRegression(3).Slice(pairs)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", out[len(out)-1])
	// Output: {Slope:2 Intercept:1 R2:1 StdErr:0}
}

func ExampleRollingSpread() {
	pairs := []event.Pair[float64, float64]{{A: 1, B: 0}, {A: 3, B: 1}, {A: 5, B: 2}} // A = 2·B + 1
	fmt.Println(window.RollingSpread(2).Slice(pairs))
	// Output: [NaN 1 1] <nil>
}

func ExampleEwAlpha() {
	pairs := []event.Pair[float64, float64]{{A: 1, B: 0}, {A: 3, B: 1}, {A: 5, B: 2}} // A = 2·B + 1
	out, err := window.EwAlpha(window.BySpan(5)).Slice(pairs)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN 1.00 1.00] <nil>
}

func ExampleEwSpread() {
	pairs := []event.Pair[float64, float64]{{A: 1, B: 0}, {A: 3, B: 1}, {A: 5, B: 2}} // A = 2·B + 1
	out, err := window.EwSpread(window.BySpan(5)).Slice(pairs)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN 1.00 1.00] <nil>
}

func ExampleBayesianRegression() {
	pairs := []event.Pair[float64, float64]{{A: 1, B: 0}, {A: 3, B: 1}, {A: 5, B: 2}} // A = 2·B + 1
	out, err := window.BayesianRegression(window.BySpan(5), 1e-6, 0.1).Slice(pairs)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f\n", out[len(out)-1])
	// Output: {2.00 1.00 5.00 0.24}
}

func ExampleRollingVWAP() {
	fmt.Println(window.RollingVWAP(2).Slice([]event.Pair[float64, float64]{{A: 10, B: 1}, {A: 14, B: 3}, {A: 18, B: 1}}))
	// Output: [NaN 13 15] <nil>
}

func ExampleRollingLine() {
	out, err := window.RollingLine(3).Slice([]float64{1, 3, 5, 4})
	fmt.Printf("%.1f %v\n", out, err)
	// Output: [{NaN NaN} {NaN NaN} {5.0 2.0} {4.5 0.5}] <nil>
}

func ExampleRollingLine_overTime() {
	// A tank's level, at 0, 10 and 40 seconds. The slope is per second.
	times := []event.Index{0, 10e9, 40e9}
	lines := make([]window.Line, len(times))
	err := window.RollingLine(time.Minute).Into(lines, times, []float64{100, 95, 80})
	fmt.Printf("%.1f %v\n", lines[2].Slope, err)
	// Output: -0.5 <nil>
}

func ExampleRollingParabola() {
	out, err := window.RollingParabola(4).Slice([]float64{0, 1, 4, 9})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.1f\n", out[len(out)-1])
	// Output: {9.0 6.0 2.0}
}

func ExampleExpandingSlope() {
	fmt.Println(window.ExpandingSlope().Slice([]float64{1, 3, 2}))
	// Output: [NaN 2 0.5] <nil>
}

func ExampleRollingReversion() {
	// Each step halves the distance from 10.
	out, err := window.RollingReversion(4).Slice([]float64{18, 14, 12, 11})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", out[len(out)-1])
	// Output: {Rate:0.5 Mean:10 StdErr:0}
}

func ExampleRollingHurst() {
	// Steps that always reverse are far below the 0.5 of noise.
	out, err := window.RollingHurst(16).Slice(slices.Repeat([]float64{1, -1}, 8))
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f\n", out[len(out)-1])
	// Output: 0.05
}

func ExampleEwCount() {
	out, err := window.EwCount(window.ByAlpha(0.5)).Slice([]float64{7, 7, 7})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [1.00 1.80 2.33] <nil>
}

func ExampleEwSkew() {
	out, err := window.EwSkew(window.BySpan(1e6)).Slice([]float64{0, 0, 0, 4})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f\n", out[len(out)-1])
	// Output: 2.00
}

func ExampleEwKurt() {
	out, err := window.EwKurt(window.BySpan(1e6)).Slice([]float64{0, 0, 0, 0, 5})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f\n", out[len(out)-1])
	// Output: 5.00
}

func ExampleMoneyDrawdown() {
	fmt.Println(window.MoneyDrawdown().Slice([]float64{-10, 30, 5, 40}))
	// Output: [-10 0 -25 0] <nil>
}

func ExampleMap() {
	fmt.Println(window.Chain(window.Diff(1), window.Map(math.Abs)).Slice([]float64{5, 2, 3}))
	// Output: [NaN 3 1] <nil>
}

func ExampleCombine() {
	trend := window.Combine(window.RollingMean(1), window.RollingMean(3), func(fast, slow float64) float64 { return fast - slow })
	fmt.Println(trend.Slice([]float64{1, 2, 6, 1}))
	// Output: [NaN NaN 3 -2] <nil>
}
