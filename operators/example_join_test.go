package operators_test

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleMerge() {
	p := stage.NewPipeline()
	a := source.Indexed(p, []float64{10, 11}, []event.Index{1, 3})
	b := source.Indexed(p, []float64{5, 6}, []event.Index{2, 3})
	printAll(p, operators.Merge(a, b))
	// Output:
	// 1: {Source:0 Value:10}
	// 2: {Source:1 Value:5}
	// 3: {Source:0 Value:11}
	// 3: {Source:1 Value:6}
}

func ExampleSplit() {
	p := stage.NewPipeline()
	tagged := source.Indexed(p, []event.Tagged[string]{{Source: 0, Value: "bid"}, {Source: 1, Value: "ask"}}, []event.Index{1, 2})
	printAll(p, operators.Split(tagged, 2)[1])
	// Output: 2: ask
}

func ExampleCombineLatest2() {
	p := stage.NewPipeline()
	prices := source.Indexed(p, []float64{10, 11, 12}, []event.Index{1, 3, 3})
	status := source.Indexed(p, []string{"open", "halted"}, []event.Index{2, 4})
	printAll(p, operators.CombineLatest2(prices, status))
	// Output:
	// 2: {A:10 B:open}
	// 3: {A:12 B:open}
	// 4: {A:12 B:halted}
}

func ExampleCombineLatest() {
	p := stage.NewPipeline()
	a := source.Indexed(p, []float64{10, 11}, []event.Index{1, 4})
	b := source.Indexed(p, []float64{20}, []event.Index{2})
	c := source.Indexed(p, []float64{30}, []event.Index{3})
	printAll(p, operators.CombineLatest([]stage.Stream[float64]{a, b, c}))
	// Output:
	// 3: [10 20 30]
	// 4: [11 20 30]
}

func ExampleOnAny() {
	p := stage.NewPipeline()
	a := source.Indexed(p, []float64{10}, []event.Index{1})
	b := source.Indexed(p, []float64{20}, []event.Index{2})
	printAll(p, operators.CombineLatest2(a, b, operators.OnAny()))
	// Output:
	// 1: {A:10 B:NaN}
	// 2: {A:10 B:20}
}

func ExampleAsOf() {
	p := stage.NewPipeline()
	orders := source.Indexed(p, []string{"a", "b", "c"}, []event.Index{1, 3, 9})
	quotes := source.Indexed(p, []float64{10, 11}, []event.Index{2, 3})
	printAll(p, operators.AsOf(orders, quotes))
	// Output:
	// 1: {Left:a Right:NaN Found:false Age:0}
	// 3: {Left:b Right:11 Found:true Age:0}
	// 9: {Left:c Right:11 Found:true Age:6}
}

func ExampleAsOf_options() {
	p := stage.NewPipeline()
	orders := source.Indexed(p, []string{"b", "c"}, []event.Index{3, 9})
	quotes := source.Indexed(p, []float64{10, 11}, []event.Index{2, 3})
	printAll(p, operators.AsOf(orders, quotes, operators.StrictlyBefore(), operators.MaxAge(5)))
	// Output:
	// 3: {Left:b Right:10 Found:true Age:1}
	// 9: {Left:c Right:NaN Found:false Age:0}
}

func ExampleFilter() {
	p := stage.NewPipeline()
	orders := source.Indexed(p, []string{"early", "in time", "late"}, []event.Index{8, 12, 18})
	isOpen := source.Indexed(p, []float64{1, 0}, []event.Index{9, 17})
	printAll(p, operators.Filter(orders, isOpen))
	// Output: 12: in time
}

func ExampleZip() {
	p := stage.NewPipeline()
	words := source.Slice(p, []string{"braid", "go"})
	printAll(p, operators.Zip(words, operators.Map(words, func(s string) int { return len(s) })))
	// Output:
	// 0: {A:braid B:5}
	// 1: {A:go B:2}
}
