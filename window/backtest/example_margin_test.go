package backtest_test

import (
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window/backtest"
)

func ExampleTrips() {
	out, err := backtest.Trips().Slice([]backtest.Account{{Position: 1}, {Position: 1, Pnl: 2}, {Position: -1, Pnl: 4}, {Pnl: -3}})
	fmt.Printf("%+v %v\n", out[3], err)
	// Output: {Exposure:0.75 Trips:2 WinRate:0.5 ProfitFactor:2 MeanWin:6 MeanLoss:-3 MeanHeld:1.5} <nil>
}

func ExampleCarry() {
	held := event.Pair[backtest.Account, float64]{A: backtest.Account{Position: 2}, B: 0.25}
	fmt.Println(backtest.Carry().Slice([]event.Pair[backtest.Account, float64]{held, held, held}))
	// Output: [{0 0 2 0} {-0.5 -0.5 2 0.5} {-1 -0.5 2 0.5}] <nil>
}

func ExampleLiquidation() {
	fmt.Println(backtest.Liquidation(4, 0).Slice([]event.Pair[float64, event.Bar]{
		{A: 1, B: event.Bar{Open: 100, High: 100, Low: 100}},
		{A: 2, B: event.Bar{Open: 140, High: 140, Low: 80}},
	}))
	// Output: [{0.25 75 0} {-0.125 90 1}] <nil>
}

func ExampleEndedTrip() {
	fmt.Println(backtest.EndedTrip().Slice([]backtest.Account{{Position: 1, Pnl: -1, Cost: 1}, {Position: 2, Pnl: 2}, {Position: -1, Pnl: 4}, {Pnl: -3}}))
	// Output: [{0 0 0 0} {0 0 0 0} {1 2 5 1} {-1 1 -3 0}] <nil>
}

func ExampleTargetOnVolume() {
	order := event.Pair[float64, event.Bar]{A: 15, B: event.Bar{Open: 50, Close: 50, Volume: 100}}
	fmt.Println(backtest.TargetOnVolume(0.1, 0).Slice([]event.Pair[float64, event.Bar]{order, order, order}))
	// Output: [{0 0 0 0} {0 0 10 0} {0 0 15 0}] <nil>
}

func ExampleBasket() {
	// The first asset doubles, and half of its gain is moved to the second.
	halves := event.Row{0.5, 0.5}
	fmt.Println(backtest.Basket(2, 1000, 0).Slice([]event.Pair[event.Row, event.Row]{
		{A: halves, B: event.Row{10, 50}},
		{A: halves, B: event.Row{20, 50}},
	}))
	// Output: [[{0 0 50 0} {0 0 10 0}] [{500 500 37.5 0} {0 0 15 0}]] <nil>
}

func ExampleBasketOnBars() {
	fmt.Println(backtest.BasketOnBars(1, 1000, 0).Slice([]event.Pair[event.Row, []event.Bar]{
		{A: event.Row{0.5}, B: []event.Bar{{Open: 8, Close: 9}}},
		{A: event.Row{0.5}, B: []event.Bar{{Open: 10, Close: 11}}},
	}))
	// Output: [[{0 0 0 0}] [{50 50 50 -50}]] <nil>
}
