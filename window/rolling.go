package window

import (
	"errors"
	"fmt"
	"math"
	"strings"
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
func rollingKernel[S event.Span, In, A, Out any](spec rollingSpec, size S, opts []Option, k slide.Kernel[In, A, Out]) Func[In, Out] {
	return rollingDefine(spec, size, opts, func(s slide.Shape) func() slide.State[In, Out] { return slide.Aggregate(s, k) })
}

// rollingDefine defines a function from its size, its options and the maker of
// its states.
func rollingDefine[S event.Span, In, Out any](spec rollingSpec, size S, opts []Option, states func(slide.Shape) func() slide.State[In, Out]) Func[In, Out] {
	var o rollingOptions
	for _, opt := range opts {
		if opt != nil {
			opt(&o)
		}
	}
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

// shape applies the options to a window of the given size.
func (o rollingOptions) shape(size int64, span, partial bool) (slide.Shape, error) {
	s := slide.Shape{Min: 1}
	if o.minSamples != nil {
		s.Min, partial = *o.minSamples, true
	}
	switch {
	case size < 1:
		return s, errors.New("the window is below 1")
	case s.Min < 1:
		return s, errors.New("MinSamples is below 1")
	case span && o.policy == warmupZero:
		return s, errors.New("ZeroPad needs a count of samples, not a span")
	case span:
		s.Span, s.Wait = uint64(size), o.policy == warmupStrict
		return s, nil
	case size > math.MaxInt:
		return s, fmt.Errorf("the window is above %d, the most samples that this platform can count", math.MaxInt)
	case int64(s.Min) > size:
		return s, errors.New("MinSamples is more than the window holds")
	}
	s.Count, s.Pad = int(size), o.policy == warmupZero
	if o.policy == warmupStrict || o.policy == warmupDefault && !partial {
		s.Min = s.Count
	}
	return s, nil
}

// String lists the options as they appear in a function's name.
func (o rollingOptions) String() string {
	var b strings.Builder
	b.WriteString([...]string{warmupStrict: ", Strict", warmupPartial: ", Partial", warmupZero: ", ZeroPad"}[o.policy])
	if o.minSamples != nil {
		fmt.Fprintf(&b, ", MinSamples(%d)", *o.minSamples)
	}
	return b.String()
}
