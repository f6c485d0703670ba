package window_test

import (
	"fmt"
	"math"
	"strings"

	"github.com/braid/braid/window"
)

type sale struct {
	Shop  string
	Cents int64
}

var sales = []sale{{"north", 300}, {"west", 900}, {"east", 900}, {"south", 100}}

func centsOf(s sale) int64 { return s.Cents }

func ExampleMaxBy() {
	byShop := func(a, b sale) int { return strings.Compare(a.Shop, b.Shop) }
	fmt.Println(window.MaxBy(centsOf).Slice(sales))
	fmt.Println(window.MaxBy(centsOf, byShop).Slice(sales))
	// Output:
	// [{north 300} {west 900} {west 900} {west 900}] <nil>
	// [{north 300} {west 900} {east 900} {east 900}] <nil>
}

func ExampleMinBy() {
	fmt.Println(window.MinBy(centsOf).Slice(sales))
	// Output: [{north 300} {north 300} {north 300} {south 100}] <nil>
}

func ExampleTopBy() {
	fmt.Println(window.TopBy(2, centsOf).Slice(sales))
	// Output: [[{north 300}] [{west 900} {north 300}] [{west 900} {east 900}] [{west 900} {east 900}]] <nil>
}

func ExampleBottomBy() {
	fmt.Println(window.BottomBy(2, math.Abs).Slice([]float64{-3, math.NaN(), 2, 1}))
	// Output: [[-3] [] [2 -3] [1 2]] <nil>
}

func ExampleOnly() {
	large := window.Only(window.Count[sale](), func(s sale) bool { return s.Cents >= 500 })
	fmt.Println(large.Slice(sales))
	// Output: [0 1 2 2] <nil>
}

func ExampleIntSum() {
	fmt.Println(window.Of(window.IntSum[int64](), centsOf).Slice(sales))
	fmt.Println(window.IntSum[int64]().Slice([]int64{1 << 60, 1, -2}))
	fmt.Println(window.IntSum[uint64]().Slice([]uint64{1 << 62, 1 << 62}))
	// Output:
	// [300 1200 2100 2200] <nil>
	// [1152921504606846976 1152921504606846977 1152921504606846975] <nil>
	// [] IntSum(): the sum, about 9.223e+18, does not fit in an int64
}
