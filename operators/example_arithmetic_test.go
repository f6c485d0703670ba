package operators_test

import (
	"fmt"
	"math"

	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleAdd() {
	p := stage.NewPipeline()
	a := source.Slice(p, []float64{1, 2, 3, math.NaN()})
	got := sink.Collect(operators.Add(a, 0.5))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [1.5 2.5 3.5 NaN]
}

func ExampleSub() {
	p := stage.NewPipeline()
	ask := source.Slice(p, []float64{12, 15})
	bid := source.Slice(p, []float64{11, 13})
	got := sink.Collect(operators.Sub(ask, bid))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [1 2]
}

func ExampleMul() {
	p := stage.NewPipeline()
	a := source.Slice(p, []float64{1, 2, 3, math.NaN()})
	got := sink.Collect(operators.Mul(a, 10))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [10 20 30 NaN]
}

func ExampleDiv() {
	p := stage.NewPipeline()
	a := source.Slice(p, []float64{6, 1, 0})
	b := source.Slice(p, []float64{4, 0, 0})
	got := sink.Collect(operators.Div(a, b))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [1.5 +Inf NaN]
}
