package define

import (
	"strings"

	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/slide"
	"github.com/braid/braid/window"
)

// A function that is generic in its size only converts that, and leaves the rest to
// one that is not generic and is marked go:noinline. So a user's package, which
// compiles every generic function that it calls, has little to compile.

// Size returns the window of a function that takes a size and options. c lists
// the parameters that come after the size.
func Size(c Call, rules slide.Rules, size offset.Span, opts []window.Option) slide.Size {
	name, parameters, _ := strings.Cut(strings.TrimSuffix(c.Name, ")"), "(")
	rules.Name, rules.Err = name, c.Err
	if parameters != "" {
		rules.Params = ", " + parameters
	}
	return slide.Measure(rules, size, slide.Collect(opts))
}

// Sized makes the function of the size z whose states fresh makes.
func Sized[In, Out any, S window.Stepper[In, Out]](z slide.Size, fresh func() S) window.Func[In, Out] {
	return window.Define(window.Definition[In, Out]{
		Name:   z.Name,
		Err:    z.Err,
		Warmup: z.Warmup,
		Index:  z.Index,
		New:    func() window.Stepper[In, Out] { return fresh() },
	})
}

// Parts is [Func] for a formula whose parts are windows of the size z. They give
// NaN while they warm up, and the formula passes that on.
func Parts[In, Out any](z slide.Size, fresh func() formula.Formula[In, Out]) window.Func[In, Out] {
	return Sized(z, formula.States(0, nil, fresh))
}

// Padded adds its options to the call of a function that has no window, and so
// takes only ZeroPad. It reports whether that was given.
func (c Call) Padded(opts []window.Option) (_ Call, padded bool) {
	o := slide.Collect(opts)
	c.Name = strings.TrimSuffix(c.Name, ")") + slide.Listed(o) + ")"
	padded = o.Policy == slide.ZeroPad
	return c.Require(o.MinSamples == nil && (padded || o.Policy == ""), "it has no window to fill, so its only option is ZeroPad"), padded
}
