package operators_test

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func ExampleFillNaN() {
	p := stage.NewPipeline()
	prices := source.Indexed(p, []float64{10, 12, 11}, []event.Index{1, 3, 11})
	printAll(p, operators.Resample(prices, operators.Every(5), window.Last[float64](), operators.FillNaN()))
	// Output:
	// 5: 12
	// 10: NaN
	// 15: 11
}

func ExampleFillCarry() {
	p := stage.NewPipeline()
	prices := source.Indexed(p, []float64{10, 12, 11}, []event.Index{1, 3, 11})
	printAll(p, operators.Resample(prices, operators.Every(5), window.Last[float64](), operators.FillCarry()))
	// Output:
	// 5: 12
	// 10: 12
	// 15: 11
}

func ExampleFillFlat() {
	p := stage.NewPipeline()
	prices := source.Indexed(p, []float64{10, 12, 11}, []event.Index{1, 3, 11})
	printAll(p, operators.Resample(prices, operators.Every(5), window.OHLC(), operators.FillFlat()))
	// Output:
	// 5: {Open:10 High:12 Low:10 Close:12 Volume:0}
	// 10: {Open:12 High:12 Low:12 Close:12 Volume:0}
	// 15: {Open:11 High:11 Low:11 Close:11 Volume:0}
}

func ExampleOrigin() {
	p := stage.NewPipeline()
	prices := source.Indexed(p, []float64{10, 12, 11}, []event.Index{1, 3, 11})
	printAll(p, operators.Resample(prices, operators.Every(5), window.Last[float64](), operators.Origin(2)))
	// Output:
	// 2: 10
	// 7: 12
	// 12: 11
}

func ExampleDropPartial() {
	p := stage.NewPipeline()
	prices := source.Indexed(p, []float64{10, 12, 11}, []event.Index{1, 3, 11})
	printAll(p, operators.Resample(prices, operators.Every(5), window.Last[float64](), operators.DropPartial()))
	// Output:
	// 5: 12
}

func ExampleStampStart() {
	p := stage.NewPipeline()
	prices := source.Indexed(p, []float64{10, 12, 11}, []event.Index{1, 3, 11})
	printAll(p, operators.Resample(prices, operators.Every(5), window.Last[float64](), operators.StampStart()))
	// Output:
	// 0: 12
	// 10: 11
}

func ExampleIncludeEnd() {
	p := stage.NewPipeline()
	closes := source.Indexed(p, []float64{10, 12, 11}, []event.Index{5, 10, 15})
	printAll(p, operators.Resample(closes, operators.Every(10), window.Last[float64](), operators.IncludeEnd()))
	// Output:
	// 10: 12
	// 20: 11
}
