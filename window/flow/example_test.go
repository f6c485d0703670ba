package flow_test

import (
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window/flow"
)

func ExampleTickSign() {
	fmt.Println(flow.TickSign().Slice([]float64{10, 10, 11, 11, 9}))
	// Output: [NaN NaN 1 1 -1] <nil>
}

func ExampleLeeReady() {
	fmt.Println(flow.LeeReady().Slice([]event.Pair[float64, float64]{{A: 11, B: 10}, {A: 9, B: 10}, {A: 10, B: 10}}))
	// Output: [1 -1 1] <nil>
}

func ExampleBulkVolume() {
	out, err := flow.BulkVolume(3).Slice([]float64{-0.01, 0, 0.01})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f\n", out[len(out)-1])
	// Output: 0.84
}

func ExampleImbalance() {
	fmt.Println(flow.Imbalance().Slice([]event.Pair[float64, float64]{{A: 3, B: 1}, {A: 0, B: 2}, {A: 0, B: 0}}))
	// Output: [0.5 -1 NaN] <nil>
}

func ExampleBookFlow() {
	books := []event.Quote{
		{Bid: 99, Ask: 101, BidSize: 5, AskSize: 4},
		{Bid: 99, Ask: 101, BidSize: 8, AskSize: 4}, // three more are wanted
		{Bid: 99, Ask: 102, BidSize: 8, AskSize: 9}, // the four at 101 are gone
	}
	fmt.Println(flow.BookFlow().Slice(books))
	// Output: [NaN 3 4] <nil>
}

func ExampleMicroPrice() {
	fmt.Println(flow.MicroPrice().Slice([]event.Quote{{Bid: 99, Ask: 101, BidSize: 3, AskSize: 1}}))
	// Output: [100.5] <nil>
}

func ExampleRealizedSpread() {
	// A buyer paid 1 over the mid, which then rose by half of that.
	fmt.Println(flow.RealizedSpread(1).Slice([]event.Pair[float64, float64]{{A: 101, B: 100}, {A: 100, B: 100.5}}))
	// Output: [NaN 1] <nil>
}

func ExampleRollSpread() {
	out, err := flow.RollSpread(4).Slice([]float64{10, 11, 10, 11, 10, 11})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f\n", out[len(out)-1])
	// Output: 2.31
}

func ExampleAmihud() {
	out, err := flow.Amihud(2).Slice([]event.Pair[float64, float64]{{A: 0.02, B: 10}, {A: -0.04, B: 10}})
	fmt.Printf("%.3f %v\n", out, err)
	// Output: [NaN 0.003] <nil>
}

func ExampleVPIN() {
	// The first bucket is all bought, and the second evenly matched.
	fmt.Println(flow.VPIN(10, 2).Slice([]event.Pair[float64, float64]{{A: 10, B: 0}, {A: 3, B: 3}, {A: 2, B: 2}}))
	// Output: [NaN NaN 0.5] <nil>
}

func ExampleHawkes() {
	fmt.Println(flow.Hawkes(1, 8, 0.5).Slice([]float64{1, 0, 0, 0}))
	// Output: [1 5 3 2] <nil>
}

// bouncing is a price that stays at 100, and trades at 99 and 101.
var bouncing = []event.Bar{{High: 101, Low: 99, Close: 101}, {High: 101, Low: 99, Close: 99}, {High: 101, Low: 99, Close: 101}}

func ExampleAbdiRanaldo() {
	out, err := flow.AbdiRanaldo(2).Slice(bouncing)
	fmt.Printf("%.3f %v\n", out, err)
	// Output: [NaN NaN 0.020] <nil>
}

func ExampleCorwinSchultz() {
	out, err := flow.CorwinSchultz(2).Slice(bouncing)
	fmt.Printf("%.3f %v\n", out, err)
	// Output: [NaN NaN 0.020] <nil>
}
