package define

import (
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/slide"
	"github.com/braid/braid/window"
)

// Size returns the window of a function that takes a size and options. c lists
// the parameters that come after the size.
func Size[S event.Span](c Call, rules slide.Rules, size S, opts []window.Option) slide.Size {
	name, parameters, _ := strings.Cut(strings.TrimSuffix(c.Name, ")"), "(")
	rules.Name, rules.Err = name, c.Err
	if parameters != "" {
		rules.Params = ", " + parameters
	}
	return slide.Measure(rules, size, opts)
}

// Sliding makes the function whose states are windows of package slide.
func Sliding[In, Out any](z slide.Size, states func(slide.Shape) func() slide.State[In, Out]) window.Func[In, Out] {
	d := window.Definition[In, Out]{Name: z.Name, Err: z.Err, Warmup: z.Warmup, Index: z.Index}
	if z.Err == nil {
		state := states(z.Shape)
		d.New = func() window.Stepper[In, Out] { return state() }
	}
	return window.Define(d)
}

// Kernel makes the function that slides k.
func Kernel[In comparable, A, Out any](z slide.Size, k slide.Kernel[In, A, Out]) window.Func[In, Out] {
	return Sliding(z, func(s slide.Shape) func() slide.State[In, Out] { return slide.Aggregate(s, k) })
}

// Parts is [Func] for a formula whose parts are windows of the size z. They give
// NaN while they warm up, and the formula passes that on.
func Parts[In, Out any](z slide.Size, fresh func() formula.Formula[In, Out]) window.Func[In, Out] {
	states := formula.States(0, nil, fresh)
	return window.Define(window.Definition[In, Out]{
		Name:   z.Name,
		Err:    z.Err,
		Warmup: z.Warmup,
		Index:  z.Index,
		New:    func() window.Stepper[In, Out] { return states() },
	})
}

// Padded adds its options to the call of a function that has no window, and so
// takes only ZeroPad. It reports whether that was given.
func (c Call) Padded(opts []window.Option) (_ Call, padded bool) {
	o := slide.Collect(opts)
	c.Name = strings.TrimSuffix(c.Name, ")") + slide.Listed(o) + ")"
	padded = o.Policy == slide.ZeroPad
	return c.Require(o.MinSamples == nil && (padded || o.Policy == ""), "it has no window to fill, so its only option is ZeroPad"), padded
}
