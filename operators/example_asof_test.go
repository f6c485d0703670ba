package operators_test

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleInitial() {
	p := stage.NewPipeline()
	readings := source.Indexed(p, []float64{75, 76}, []event.Index{1, 5})
	limits := source.Indexed(p, []float64{70}, []event.Index{4})
	printAll(p, operators.AsOf(readings, limits, operators.Initial(80.0)))
	// Output:
	// 1: {Left:75 Right:80 Found:false Age:0}
	// 5: {Left:76 Right:70 Found:true Age:1}
}

// Each trade is set against the price 5 later. The data end too soon for the second.
func ExampleNotPastEnd() {
	p := stage.NewPipeline()
	trades := source.Indexed(p, []float64{100, 102}, []event.Index{1, 6})
	prices := source.Indexed(p, []float64{100, 101, 103}, []event.Index{0, 4, 8})
	markouts := operators.AsOf(operators.Delay(trades, 5), prices, operators.NotPastEnd())
	printAll(p, markouts)
	// Output:
	// 6: {Left:100 Right:101 Found:true Age:2}
	// 11: {Left:102 Right:NaN Found:false Age:0}
}
