package window

import (
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/slide"
)

// A generic function is compiled again in each package that calls it. So a Rolling
// function only converts its size, and leaves the rest to a function that is not
// generic. That one is marked go:noinline, or its body would follow it to the caller.

// rollingKernel defines the function that slides k.
func rollingKernel[In comparable, A, Out any](rules slide.Rules, size offset.Span, opts []Option, k slide.Kernel[In, A, Out]) Func[In, Out] {
	return rollingDefine(rules, size, opts, func(s slide.Shape) func() slide.State[In, Out] { return slide.Aggregate(s, k) })
}

// rollingDefine defines a function from its size, its options and the maker of
// its states.
func rollingDefine[In, Out any](rules slide.Rules, size offset.Span, opts []Option, states func(slide.Shape) func() slide.State[In, Out]) Func[In, Out] {
	z := measure(rules, size, opts)
	d := Definition[In, Out]{Name: z.Name, Err: z.Err, Warmup: z.Warmup, Index: z.Index}
	if z.Err == nil {
		state := states(z.Shape)
		d.New = func() Stepper[In, Out] { return state() }
	}
	return Define(d)
}

//go:noinline
func measure(rules slide.Rules, size offset.Span, opts []Option) slide.Size {
	return slide.Measure(rules, size, slide.Collect(opts))
}
