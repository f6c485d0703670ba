package cross_test

import (
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window/cross"
)

var assets = []string{"gold", "oil", "tin", "zinc"}

func ExampleDemean() {
	fmt.Println(cross.Demean(assets).Slice([]event.Row{{1, 2, 3, 6}, {1, math.NaN(), 3, 8}, {math.NaN(), 1, 3, math.NaN()}, {1, 2}}))
	// Output: [[-2 -1 0 3] [-3 NaN -1 4] [NaN -1 1 NaN] [NaN NaN NaN NaN]] <nil>
}

func ExampleZscore() {
	fmt.Println(cross.Zscore(assets).Slice([]event.Row{{1, 1, 1, 5}, {2, 2, 2, 2}, {1, 2, 3, math.Inf(1)}}))
	// Output: [[-0.5 -0.5 -0.5 1.5] [NaN NaN NaN NaN] [NaN NaN NaN NaN]] <nil>
}

func ExampleStd() {
	fmt.Println(cross.Std().Slice([]event.Row{{1, 1, 1, 5}, {1, math.NaN(), 2, 3}, {7}}))
	// Output: [2 1 NaN] <nil>
}

func ExampleWeights() {
	fmt.Println(cross.Weights(assets, 2).Slice([]event.Row{{4, -2, 1, 1}, {0, 0, 0, 0}}))
	// Output: [[1 -0.5 0.25 0.25] [0 0 0 0]] <nil>
}

func ExampleRank() {
	fmt.Println(cross.Rank(assets).Slice([]event.Row{{30, math.NaN(), 10, 20}, {5, 5, 9, math.NaN()}}))
	// Output: [[1 NaN -1 0] [-0.5 -0.5 1 NaN]] <nil>
}

func ExampleTopBottom() {
	fmt.Println(cross.TopBottom(assets, 1).Slice([]event.Row{{3, 9, 1, 4}, {1, 1, 2, 2}, {7, 7, 7, 7}}))
	// Output: [[0 1 -1 0] [-1 0 0 1] [0 0 0 0]] <nil>
}

func ExampleWinsorize() {
	fmt.Println(cross.Winsorize(assets, 0, 0.5).Slice([]event.Row{{1, 2, 4, 100}}))
	// Output: [[1 2 3 3]] <nil>
}
