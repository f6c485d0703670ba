package operators_test

import (
	"fmt"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExamplePartition() {
	p := stage.NewPipeline()
	numbers := source.Slice(p, []int{1, 2, 3, 4, 5})
	even, odd := operators.Partition(numbers, func(n int) bool { return n%2 == 0 })
	evens, odds := sink.Collect(even), sink.Collect(odd)
	mustRun(p)
	fmt.Println(evens.Values(), odds.Values())
	// Output: [2 4] [1 3 5]
}

func ExampleMapValues() {
	p := stage.NewPipeline()
	celsius := source.Slice(p, []event.Keyed[string, float64]{{Key: "hall", Value: 20}, {Key: "roof", Value: -5}})
	printAll(p, operators.MapValues(celsius, func(c float64) float64 { return c*9/5 + 32 }))
	// Output:
	// 0: {Key:hall Value:68}
	// 1: {Key:roof Value:23}
}

func ExampleWithIndex() {
	p := stage.NewPipeline()
	requests := source.Indexed(p, []string{"/home", "/cart"}, []event.Index{10, 25})
	printAll(p, operators.Delay(operators.WithIndex(requests), 100))
	// Output:
	// 110: {Index:10 Value:/home}
	// 125: {Index:25 Value:/cart}
}

func ExampleFlatten() {
	p := stage.NewPipeline()
	lines := source.Indexed(p, []string{"disk full", "retrying"}, []event.Index{10, 25})
	printAll(p, operators.Flatten(operators.Map(lines, strings.Fields)))
	// Output:
	// 10: disk
	// 10: full
	// 25: retrying
}

func ExampleConcat() {
	p := stage.NewPipeline()
	printAll(p, operators.Concat(source.Slice(p, []string{"a", "b"}), source.Slice(p, []string{"c"})))
	// Output:
	// 0: a
	// 1: b
	// 2: c
}
