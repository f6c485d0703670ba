package operators_test

import (
	"fmt"
	"math"

	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleGreaterThan() {
	p := stage.NewPipeline()
	a := source.Slice(p, []float64{1, 2, 3, math.NaN()})
	got := sink.Collect(operators.GreaterThan(a, 2))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [0 0 1 NaN]
}

func ExampleLessThan() {
	p := stage.NewPipeline()
	a := source.Slice(p, []float64{1, 2, 3, math.NaN()})
	got := sink.Collect(operators.LessThan(a, 2))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [1 0 0 NaN]
}

func ExampleGreaterEqual() {
	p := stage.NewPipeline()
	a := source.Slice(p, []float64{1, 2, 3, math.NaN()})
	got := sink.Collect(operators.GreaterEqual(a, 2))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [0 1 1 NaN]
}

func ExampleLessEqual() {
	p := stage.NewPipeline()
	a := source.Slice(p, []float64{1, 2, 3, math.NaN()})
	got := sink.Collect(operators.LessEqual(a, 2))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [1 1 0 NaN]
}

func ExampleEqual() {
	p := stage.NewPipeline()
	a := source.Slice(p, []float64{1, 2, 3, math.NaN()})
	got := sink.Collect(operators.Equal(a, 2))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [0 1 0 NaN]
}

func ExampleNotEqual() {
	p := stage.NewPipeline()
	a := source.Slice(p, []float64{1, 2, 3, math.NaN()})
	got := sink.Collect(operators.NotEqual(a, 2))
	mustRun(p)
	fmt.Println(got.Values())
	// Output: [1 0 1 NaN]
}
