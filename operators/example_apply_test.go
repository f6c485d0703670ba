package operators_test

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func ExampleApply() {
	p := stage.NewPipeline()
	printAll(p, operators.Apply(source.Slice(p, []float64{1, 3, 8}), window.RollingMean(2)))
	// Output:
	// 0: NaN
	// 1: 2
	// 2: 5.5
}

func ExampleApplyField() {
	type trade struct {
		ID    string
		Price float64
	}
	p := stage.NewPipeline()
	trades := source.Slice(p, []trade{{"a", 12}, {"b", 10}})
	printAll(p, operators.ApplyField(trades, func(t trade) float64 { return t.Price }, window.RollingMax(5)))
	// Output:
	// 0: {A:{ID:a Price:12} B:12}
	// 1: {A:{ID:b Price:10} B:12}
}

func ExampleApplyColumns() {
	p := stage.NewPipeline()
	printAll(p, operators.ApplyColumns(source.Slice(p, []event.Row{{1, 10}, {2, 20}}), window.ExpandingSum()))
	// Output:
	// 0: [1 10]
	// 1: [3 30]
}
