package window_test

import (
	"fmt"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

func ExampleEwMean() {
	fmt.Println(window.EwMean(window.ByAlpha(0.5)).Slice([]float64{3, 6, 12}))
	// Output: [3 5 9] <nil>
}

func ExampleEwRms() {
	out, err := window.EwRms(window.BySpan(3)).Slice([]float64{3, 6, 12, 9})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [3.00 5.20 9.69 9.33] <nil>
}

func ExampleEwVar() {
	out, err := window.EwVar(window.BySpan(3)).Slice([]float64{3, 6, 12, 9})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN 4.50 22.50 9.64] <nil>
}

func ExampleEwStd() {
	out, err := window.EwStd(window.BySpan(3)).Slice([]float64{3, 6, 12, 9})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN 2.12 4.74 3.11] <nil>
}

func ExampleEwZscore() {
	out, err := window.EwZscore(window.BySpan(3)).Slice([]float64{3, 6, 12, 9})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN 0.47 0.63 0.00] <nil>
}

func ExampleEwCov() {
	pairs := []event.Pair[float64, float64]{{A: 3, B: 1}, {A: 6, B: 2}, {A: 12, B: 5}, {A: 9, B: 6}}
	out, err := window.EwCov(window.BySpan(3)).Slice(pairs)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN 1.50 10.50 4.50] <nil>
}

func ExampleEwCorr() {
	pairs := []event.Pair[float64, float64]{{A: 3, B: 1}, {A: 6, B: 2}, {A: 12, B: 5}, {A: 9, B: 6}}
	out, err := window.EwCorr(window.BySpan(3)).Slice(pairs)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN 1.00 1.00 0.69] <nil>
}

func ExampleEwBeta() {
	pairs := []event.Pair[float64, float64]{{A: 3, B: 1}, {A: 6, B: 2}, {A: 12, B: 5}, {A: 9, B: 6}}
	out, err := window.EwBeta(window.BySpan(3)).Slice(pairs)
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [NaN 3.00 2.13 1.01] <nil>
}

func ExampleByAlpha() {
	out, err := window.EwMean(window.ByAlpha(0.1)).Slice([]float64{3, 6, 12, 9})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [3.00 4.58 7.32 7.81] <nil>
}

func ExampleBySpan() {
	out, err := window.EwMean(window.BySpan(19)).Slice([]float64{3, 6, 12, 9})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [3.00 4.58 7.32 7.81] <nil>
}

func ExampleByCenterOfMass() {
	out, err := window.EwMean(window.ByCenterOfMass(9)).Slice([]float64{3, 6, 12, 9})
	fmt.Printf("%.2f %v\n", out, err)
	// Output: [3.00 4.58 7.32 7.81] <nil>
}

func ExampleByHalfLife() {
	mean, err := window.EwMean(window.ByHalfLife(time.Minute)).New()
	if err != nil {
		panic(err)
	}
	fmt.Println(mean.Step(0, 10))
	fmt.Println(mean.Step(event.Index(2*time.Minute), 20)) // the 10 now has weight 1/4
	// Output:
	// 10
	// 18
}
