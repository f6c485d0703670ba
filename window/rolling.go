package window

import (
	"errors"
	"fmt"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/offset"
	"github.com/braid/braid/internal/slide"
)

// rollingSpec is what tells one Rolling function from another, apart from its
// arithmetic.
type rollingSpec struct {
	name    string
	params  string // those after the size, each with its leading comma
	err     error  // in those parameters
	needs   int    // the fewest samples for which the statistic is defined
	partial bool   // whether a count window answers before it is full
}

// rollingKernel defines the function that slides k.
func rollingKernel[S event.Span, In comparable, A, Out any](spec rollingSpec, size S, opts []Option, k slide.Kernel[In, A, Out]) Func[In, Out] {
	return rollingDefine(spec, size, opts, func(s slide.Shape) func() slide.State[In, Out] { return slide.Aggregate(s, k) })
}

// rollingDefine defines a function from its size, its options and the maker of
// its states.
func rollingDefine[S event.Span, In, Out any](spec rollingSpec, size S, opts []Option, states func(slide.Shape) func() slide.State[In, Out]) Func[In, Out] {
	o := rollingOptionsOf(opts)
	var d Definition[In, Out]
	length := offset.Of(size).String()
	switch any(size).(type) {
	case time.Duration:
		d.Index = event.Times
	case event.Index:
		d.Index, length = event.Ticks, "span "+length
	}
	d.Name = fmt.Sprintf("%s(%s%s%s)", spec.name, length, spec.params, o)

	shape, err := o.shape(int64(size), d.Index != event.Unknown, spec.partial)
	if d.Err = errors.Join(err, spec.err); d.Err != nil {
		return Define(d)
	}
	d.Warmup = shape.Min - 1
	if !shape.Pad {
		d.Warmup = max(d.Warmup, spec.needs-1)
	}
	if shape.Wait {
		d.Warmup = max(d.Warmup, 1)
	}
	state := states(shape)
	d.New = func() Stepper[In, Out] { return state() }
	return Define(d)
}
