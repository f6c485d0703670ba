package main

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/backtest"
)

type pair = event.Pair[float64, float64]

// strategy is one choice of the parameters.
type strategy struct {
	window                  int
	entry, exit, stake, fee float64
	label                   string // what sets it apart in a sweep
}

// signal is the two prices, and how they lie to their fit.
type signal struct{ A, B, Z, Hedge float64 }

// order is the units of each side to hold at a signal.
type order struct {
	Signal signal
	Units  pair
}

type row struct {
	A, B, Z float64
	UnitsA  float64 `csv:"units_a" json:"units_a"`
	UnitsB  float64 `csv:"units_b" json:"units_b"`
	Equity  float64
}

// trial is a strategy in a pipeline. Its last two fields are set by the run.
type trial struct {
	strategy
	rows    stage.Stream[row]
	equity  float64
	summary *backtest.Summary
}

// try wires the strategy to the prices.
func (s strategy) try(prices stage.Stream[pair]) *trial {
	fits := operators.Zip(prices, operators.Apply(prices, window.RollingRegression(s.window)))
	orders := operators.Scan(operators.Map(fits, toSignal), pair{}, s.decide)

	account := backtest.Target(0, backtest.Fee(s.fee))
	legs := operators.Apply(orders, window.Combine(
		window.Of(account, func(o order) pair { return pair{A: o.Units.A, B: o.Signal.A} }),
		window.Of(account, func(o order) pair { return pair{A: o.Units.B, B: o.Signal.B} }),
		func(a, b backtest.Account) []backtest.Account { return []backtest.Account{a, b} },
	))

	t := &trial{strategy: s}
	t.rows = operators.Map(operators.Zip(orders, legs), func(v event.Pair[order, []backtest.Account]) row {
		at, a, b := v.A.Signal, v.B[0], v.B[1]
		return row{A: at.A, B: at.B, Z: at.Z, UnitsA: a.Position, UnitsB: b.Position, Equity: a.Equity + b.Equity}
	})
	summaries := operators.Apply(legs, backtest.Portfolio())
	sink.Func(operators.Zip(t.rows, summaries), func(e event.Event[event.Pair[row, backtest.Summary]]) error {
		t.equity, t.summary = e.Value.A.Equity, &e.Value.B
		return nil
	})
	return t
}

func toSignal(v event.Pair[pair, window.Regression]) signal {
	price, fit := v.A, v.B
	z := math.NaN()
	if fit.StdErr > 0 {
		z = (price.A - fit.Intercept - float64(fit.Slope*price.B)) / fit.StdErr
	}
	return signal{A: price.A, B: price.B, Z: z, Hedge: fit.Slope}
}

// decide gives the units that were wanted one row ago, since nobody can trade at a
// price that they have only just seen. The hedge is set when a position opens. While
// z is NaN, no comparison holds and nothing changes.
func (s strategy) decide(wanted *pair, e event.Event[signal]) (order, bool) {
	now := e.Value
	due := order{now, *wanted}
	if wanted.A > 0 && now.Z > -s.exit || wanted.A < 0 && now.Z < s.exit {
		*wanted = pair{}
	}
	if wanted.A == 0 && math.Abs(now.Z) > s.entry && now.A != 0 {
		units := math.Copysign(s.stake/now.A, -now.Z)
		*wanted = pair{A: units, B: -units * now.Hedge}
	}
	return due, true
}
