package window_test

import (
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// A NaN gives NaN, and takes no place in the window.
func ExampleFunc_Slice() {
	means, err := window.RollingMean(2).Slice([]float64{1, 3, math.NaN(), 7})
	fmt.Println(means, err)

	_, err = window.RollingMean(0).Slice([]float64{1, 3})
	fmt.Println(err)
	// Output:
	// [NaN 2 NaN 5] <nil>
	// RollingMean(0): the window is below 1
}

func ExampleFunc_Into() {
	ticks := []event.Index{1, 2, 2, 11, 30}
	volumes := []float64{1, 2, 4, 8, 16}
	sums := make([]float64, len(volumes))
	err := window.RollingSum(event.Index(10)).Into(sums, ticks, volumes)
	fmt.Println(sums, err)
	// Output: [1 3 7 14 16] <nil>
}

func ExampleFunc_New() {
	high, err := window.RollingMax(2).New()
	if err != nil {
		fmt.Println(err)
		return
	}
	for i, price := range []float64{5, 3, 2} {
		fmt.Println(high.Step(event.Index(i), price))
	}
	// Output:
	// 5
	// 5
	// 3
}

func ExampleFunc_NewReducer() {
	lastTwo, err := window.RollingMean(2).NewReducer()
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, bar := range [][]float64{{1, 2, 4}, {10, 20, math.NaN()}} {
		lastTwo.Add(nil, bar)
		fmt.Println(lastTwo.Result())
		lastTwo.Reset()
	}
	// Output:
	// 3
	// 15
}

func ExampleFunc_Warmup() {
	fmt.Println(window.RollingStd(20).Warmup(), window.RollingStd(20, window.Partial()).Warmup())
	// Output: 19 1
}

// risingStreak counts the rises in a row.
type risingStreak struct{ last, rises float64 }

func (s *risingStreak) Step(_ event.Index, v float64) float64 {
	if math.IsNaN(v) {
		return v
	}
	if v > s.last {
		s.rises++
	} else {
		s.rises = 0
	}
	s.last = v
	return s.rises
}

func ExampleDefine() {
	streak := window.Define(window.Definition[float64, float64]{
		Name: "RisingStreak()",
		New:  func() window.Stepper[float64, float64] { return &risingStreak{last: math.Inf(1)} },
	})
	rises, _ := streak.Slice([]float64{5, 6, 7, 4, 8})
	fmt.Println(rises)
	// Output: [0 1 2 0 1]
}
