package docs

import (
	"context"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window/backtest"
)

func Example_portfolio() {
	type order = event.Keyed[string, event.Pair[float64, float64]]
	hold := func(key string, units, price float64) order {
		return order{Key: key, Value: event.Pair[float64, float64]{A: units, B: price}}
	}
	p := stage.NewPipeline()
	orders := source.Indexed(p,
		[]order{hold("oil", 1, 80), hold("gold", 5, 100), hold("gold", 5, 102), hold("oil", 1, 77), hold("gold", 5, 102)},
		[]event.Index{1, 1, 2, 3, 3})

	accounts := operators.ApplyByKey(orders, backtest.Target(0))
	summaries := operators.Apply(operators.Across(accounts), backtest.PortfolioByKey[string]())

	sink.Func(summaries, func(e event.Event[backtest.PortfolioSummary]) error {
		fmt.Println(e.Index, e.Value.Equity, e.Value.Turnover)
		return nil
	})
	fmt.Println(p.Run(context.Background()))
	// Output:
	// 1 0 6
	// 2 10 6
	// 3 7 6
	// <nil>
}
