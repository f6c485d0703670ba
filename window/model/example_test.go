package model_test

import (
	"fmt"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/model"
)

func showLast[In, Out any](f window.Func[In, Out], in ...In) {
	out, err := f.Slice(in)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.3f\n", any(out[len(out)-1]))
}

// sales is 1 + 2·price + 3·rain.
var sales = []event.Row{{3, 1, 0}, {4, 0, 1}, {8, 2, 1}, {9, 1, 2}, {13, 3, 2}}

func ExampleRollingRegression() {
	f := model.RollingRegression(4, []string{"price", "rain"})
	fmt.Println(f.Columns())
	showLast(f, sales...)
	showLast(f, slices.Repeat([]event.Row{{1, 1, 2}, {5, 2, 4}, {2, 3, 6}}, 2)...) // rain is twice the price
	// Output:
	// [forecast r2 intercept price rain]
	// [13.000 1.000 1.000 2.000 3.000]
	// [NaN NaN NaN NaN NaN]
}

func ExampleEwRegression() {
	showLast(model.EwRegression(window.BySpan(10), []string{"price", "rain"}), sales...)
	// Output: [13.000 1.000 1.000 2.000 3.000]
}

func ExampleKalmanRegression() {
	// A is 2·B + 1.
	showLast(model.KalmanRegression(0, 1e-6, 100), []event.Pair[float64, float64]{{A: 3, B: 1}, {A: 5, B: 2}, {A: 7, B: 3}}...)
	// Output: {2.000 1.000 0.000 0.002}
}

func ExampleDickeyFuller() {
	showLast(model.DickeyFuller(4, 0), 0, 1, 0, 2, 0)
	// Output: -4.472
}

func ExampleVarianceRatio() {
	showLast(model.VarianceRatio(5, 2), 1, -1, 1, -1, 1)
	// Output: 0.111
}

func ExamplePermutationEntropy() {
	showLast(model.PermutationEntropy(4, 2), 1, 2, 3, 4, 5)
	showLast(model.PermutationEntropy(4, 2), 1, 2, 1, 2, 1)
	// Output:
	// 0.000
	// 1.000
}

func ExampleChangepoint() {
	samples := append(slices.Repeat([]float64{0.5, -0.5}, 20), 9, 10, 9)
	out, err := model.Changepoint(100, 50).Slice(samples)
	fmt.Printf("%.0f %.0f %v\n", out[39].Age, out[42].Age, err)
	// Output: 38 2 <nil>
}

func ExampleBarriers() {
	showLast(model.Barriers(3, 0.1, 0.1), 100, 104, 112, 80)
	// Output: {1.000 0.120 2.000}
}

func ExampleBarriersOnBars() {
	showLast(model.BarriersOnBars(1, 0.1, 0.1), event.Bar{Open: 99, High: 101, Low: 98, Close: 100}, event.Bar{Open: 100, High: 102, Low: 85, Close: 95})
	// Output: {-1.000 -0.100 1.000}
}

func ExampleHiddenMarkov() {
	calm, wild := slices.Repeat([]float64{1, -1}, 20), slices.Repeat([]float64{10, -10}, 20)
	out, err := model.HiddenMarkov(80, 100).Slice(slices.Concat(wild, calm, wild))
	fmt.Printf("%.1f %.1f %v\n", out[79].Volatile, out[80].Volatile, err)
	// Output: 0.0 1.0 <nil>
}
