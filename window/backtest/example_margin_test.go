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
