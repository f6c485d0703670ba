package backtest_test

import (
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/backtest"
)

func ExampleTarget() {
	run := backtest.Target(0, backtest.FeePerUnit(0.25))
	accounts, err := run.Slice([]event.Pair[float64, float64]{
		{A: 2, B: 100}, // buy two at 100
		{A: 2, B: 103}, // hold them
		{A: 0, B: 101}, // sell them
	})
	if err != nil {
		panic(err)
	}
	for _, a := range accounts {
		fmt.Printf("%+v\n", a)
	}
	// Output:
	// {Equity:-0.5 Pnl:-0.5 Position:2 Cost:0.5}
	// {Equity:5.5 Pnl:6 Position:2 Cost:0}
	// {Equity:1 Pnl:-4.5 Position:0 Cost:0.5}
}

func ExampleFee() {
	out, err := backtest.Target(0, backtest.Fee(0.01)).Slice([]event.Pair[float64, float64]{{A: 2, B: 100}, {A: 2, B: 103}})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", out[len(out)-1])
	// Output: {Equity:4 Pnl:6 Position:2 Cost:0}
}

func ExampleFeePerUnit() {
	out, err := backtest.Target(0, backtest.FeePerUnit(0.5)).Slice([]event.Pair[float64, float64]{{A: 2, B: 100}, {A: 2, B: 103}})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", out[len(out)-1])
	// Output: {Equity:5 Pnl:6 Position:2 Cost:0}
}

func ExampleMultiplier() {
	out, err := backtest.Target(0, backtest.Multiplier(50)).Slice([]event.Pair[float64, float64]{{A: 2, B: 100}, {A: 2, B: 103}})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", out[len(out)-1])
	// Output: {Equity:300 Pnl:300 Position:2 Cost:0}
}

func ExampleLimit() {
	out, err := backtest.Target(0, backtest.Limit(1)).Slice([]event.Pair[float64, float64]{{A: 2, B: 100}, {A: 2, B: 103}})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", out[len(out)-1])
	// Output: {Equity:3 Pnl:3 Position:1 Cost:0}
}

func ExampleTargetOnBars() {
	out, err := backtest.TargetOnBars(0.5).Slice([]event.Pair[float64, event.Bar]{
		{A: 1, B: event.Bar{Open: 98, Close: 100}},
		{A: 1, B: event.Bar{Open: 101, Close: 104}}, // buys at 101.5
	})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", out[len(out)-1])
	// Output: {Equity:2.5 Pnl:2.5 Position:1 Cost:-2.5}
}

func ExampleTargetOnBook() {
	out, err := backtest.TargetOnBook(1).Slice([]event.Pair[float64, event.Quote]{
		{A: 3, B: event.Quote{Bid: 99, Ask: 101, BidSize: 9, AskSize: 2}}, // two at 101, one at 102
	})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", out[len(out)-1])
	// Output: {Equity:-4 Pnl:-4 Position:3 Cost:4}
}

func ExampleQuotesOnBars() {
	quote := event.Quote{Bid: 99, BidSize: 4, Ask: 103, AskSize: 4}
	out, err := backtest.QuotesOnBars().Slice([]event.Pair[event.Quote, event.Bar]{
		{A: quote, B: event.Bar{High: 102, Low: 100, Close: 101}},
		{A: quote, B: event.Bar{High: 104, Low: 98, Close: 100}}, // both sides fill
	})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", out[len(out)-1])
	// Output: {Equity:16 Pnl:16 Position:0 Cost:-16}
}

func ExampleQuotesOnBook() {
	quote := event.Quote{Bid: 99, BidSize: 4, Ask: 103, AskSize: 4}
	out, err := backtest.QuotesOnBook().Slice([]event.Pair[event.Quote, event.Quote]{
		{A: quote, B: event.Quote{Bid: 100, Ask: 102}},
		{A: quote, B: event.Quote{Bid: 96, Ask: 98}}, // the market falls through the bid
	})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", out[len(out)-1])
	// Output: {Equity:-8 Pnl:-8 Position:4 Cost:8}
}

func ExampleQuotesOnTrades() {
	type trade = event.Pair[float64, float64]
	quote := event.Quote{Bid: 99, BidSize: 4, Ask: 103, AskSize: 4}
	out, err := backtest.QuotesOnTrades(0.5).Slice([]event.Pair[event.Quote, trade]{
		{A: quote, B: trade{A: 101, B: 1}},
		{A: quote, B: trade{A: 99, B: 2}}, // half of this trade is ours
	})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", out[len(out)-1])
	// Output: {Equity:0 Pnl:0 Position:1 Cost:0}
}

func ExampleQuotesOnTape() {
	quote := event.Quote{Bid: 99, BidSize: 4, Ask: 103, AskSize: 4}
	book := event.Quote{Bid: 99, Ask: 101}
	out, err := backtest.QuotesOnTape(0.5).Slice([]event.Pair[event.Quote, backtest.Tape]{
		{A: quote, B: backtest.Tape{Book: book}},
		{A: quote, B: backtest.Tape{Price: 99, Size: 2, Book: book}},
	})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", out[len(out)-1])
	// Output: {Equity:1 Pnl:1 Position:1 Cost:-1}
}

func ExampleReport() {
	out, err := window.Chain(backtest.Target(0), backtest.Report()).Slice([]event.Pair[float64, float64]{{A: 1, B: 100}, {A: 1, B: 104}, {A: 0, B: 102}})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f\n", out[len(out)-1])
	// Output: {-2.00 -2.00 0.00 2.00 2.00 0.22}
}

func ExamplePortfolio() {
	out, err := backtest.Portfolio().Slice([][]backtest.Account{
		{{Position: 1}, {Position: -2}},
		{{Equity: 3, Pnl: 3, Position: 1}, {Equity: -4, Pnl: -4, Position: -2}},
	})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f\n", out[len(out)-1])
	// Output: {-1.00 -1.00 0.00 3.00 2.00 -0.71}
}

func ExamplePortfolioByKey() {
	type account = event.Keyed[string, backtest.Account]
	out, err := backtest.PortfolioByKey[string]().Slice([][]account{
		{{Key: "oil", Value: backtest.Account{Position: 1}}, {Key: "gold", Value: backtest.Account{Position: 5}}},
		{{Key: "gold", Value: backtest.Account{Equity: 10, Pnl: 10, Position: 5}}}, // oil has stood still
		{{Key: "oil", Value: backtest.Account{Equity: -3, Pnl: -3, Position: 1}}},
	})
	if err != nil {
		panic(err)
	}
	last := out[len(out)-1]
	fmt.Println(last.Equity, last.Drawdown, last.Turnover)
	// Output: 7 -3 6
}
