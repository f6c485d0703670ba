package operators_test

import (
	"fmt"
	"math"

	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleAnd() {
	p := stage.NewPipeline()
	a := source.Slice(p, []float64{0, 0, 1, math.NaN()})
	b := source.Slice(p, []float64{0, 1, 1, 1})
	got := sink.Collect(operators.And(a, b))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [0 0 1 NaN]
}

func ExampleOr() {
	p := stage.NewPipeline()
	a := source.Slice(p, []float64{0, 0, 1, math.NaN()})
	b := source.Slice(p, []float64{0, 1, 1, 1})
	got := sink.Collect(operators.Or(a, b))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [0 1 1 NaN]
}

func ExampleNot() {
	p := stage.NewPipeline()
	a := source.Slice(p, []float64{0, 1, -2, math.NaN()})
	got := sink.Collect(operators.Not(a))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [1 0 0 NaN]
}

func ExampleIsNan() {
	p := stage.NewPipeline()
	a := source.Slice(p, []float64{1, math.Inf(1), math.NaN()})
	got := sink.Collect(operators.IsNan(a))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [0 0 1]
}

func ExampleIsFinite() {
	p := stage.NewPipeline()
	a := source.Slice(p, []float64{1, math.Inf(1), math.NaN()})
	got := sink.Collect(operators.IsFinite(a))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [1 0 0]
}

func ExampleWhere() {
	p := stage.NewPipeline()
	a := source.Slice(p, []float64{-1, 2, math.NaN()})
	got := sink.Collect(operators.Where(operators.GreaterThan(a, 0), a, 0))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [0 2 NaN]
}
