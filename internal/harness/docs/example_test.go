package docs

import (
	"context"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func readme(ctx context.Context) error {
	p := stage.NewPipeline()
	a := source.Indexed(p, []float64{10, 11, 12, 11, 13}, []event.Index{1, 3, 5, 7, 9})
	b := source.Indexed(p, []float64{5, 6, 5.5, 6.5}, []event.Index{2, 4, 6, 8})

	both := operators.CombineLatest2(a, b) // a pair of latest values at each index
	spread := operators.Map(both, func(v event.Pair[float64, float64]) float64 { return v.A - v.B })
	highs := sink.Collect(operators.Apply(spread, window.RollingMax(3)))

	if err := p.Run(ctx); err != nil { // returns once every goroutine has ended
		return err
	}
	fmt.Println(highs.Index())  // [2 3 4 5 6 7 8 9]
	fmt.Println(highs.Values()) // [5 6 6 6 6.5 6.5 6.5 6.5]
	return nil
}

func Example_readme() {
	fmt.Println(readme(context.Background()))
	// Output:
	// [2 3 4 5 6 7 8 9]
	// [5 6 6 6 6.5 6.5 6.5 6.5]
	// <nil>
}
