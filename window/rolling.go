package window

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/slide"
)

// rollingSpec is what tells one Rolling function from another, apart from its
// arithmetic.
type rollingSpec struct {
	name    string
	params  string // those after the size, each with its leading comma
	err     error  // in those parameters
	needs   int    // the fewest samples for which the statistic is defined
	least   int    // the smallest count that is no error, if that is above 1
	partial bool   // whether a count window answers before it is full
}

// rollingKernel defines the function that slides k.
func rollingKernel[S event.Span, In comparable, A, Out any](spec rollingSpec, size S, opts []Option, k slide.Kernel[In, A, Out]) Func[In, Out] {
	return rollingDefine(spec, size, opts, func(s slide.Shape) func() slide.State[In, Out] { return slide.Aggregate(s, k) })
}

// rollingDefine defines a function from its size, its options and the maker of
// its states.
func rollingDefine[S event.Span, In, Out any](spec rollingSpec, size S, opts []Option, states func(slide.Shape) func() slide.State[In, Out]) Func[In, Out] {
	z := slide.Measure(slide.Rules{
		Name: spec.name, Params: spec.params, Err: spec.err, Needs: spec.needs, Least: spec.least, Partial: spec.partial,
	}, size, opts)
	d := Definition[In, Out]{Name: z.Name, Err: z.Err, Warmup: z.Warmup, Index: z.Index}
	if z.Err == nil {
		state := states(z.Shape)
		d.New = func() Stepper[In, Out] { return state() }
	}
	return Define(d)
}
