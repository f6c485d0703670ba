package window

import (
	"errors"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/slide"
)

// rollingPadLimit bounds the one window that must store its padding.
const rollingPadLimit = 1 << 20

// RollingFunc gives f of the window's samples, oldest first. Each call gets a
// new slice, which f may sort or keep. With [ZeroPad], the size is at most
// 1,048,576.
//
// It ignores a pair of numbers, a bar, a quote or a row with a NaN in it, as every
// statistic of several series does. It ignores any other sample only if that holds
// nothing but NaN. Where there is no result it gives NaN if Out is made of floats,
// and the zero Out otherwise. It costs O(n) a sample, besides f; [RollingAggregate]
// is faster where it fits.
func RollingFunc[S event.Span, In, Out any](size S, f func(samples []In) Out, opts ...Option) Func[In, Out] {
	rules := slide.Rules{Name: "RollingFunc"}
	switch {
	case f == nil:
		rules.Err = errors.New("the function is nil")
	case int64(size) > rollingPadLimit && measure(slide.Rules{}, offset.Of(size), opts).Shape.Pad:
		rules.Err = fmt.Errorf("with ZeroPad, the window must be at most %d", rollingPadLimit)
	}
	return rollingDefine(rules, offset.Of(size), opts, func(s slide.Shape) func() slide.State[In, Out] { return slide.Whole(s, f) })
}

// RollingAggregate turns each sample into an A with lift, and gives those of
// the window combined in order, oldest first:
//
//	combine(combine(lift(x₁), lift(x₂)), lift(x₃)) ...
//
// combine must be associative, since the grouping varies, and must not change
// its arguments. It need not be commutative, or have an inverse or an identity.
//
// It ignores the samples that [RollingFunc] does. Where there is no result it
// gives NaN if A is made of floats, and the zero A otherwise. A sample costs one
// lift and, amortised, at most three combines; O(log n) while [ZeroPad] pads.
func RollingAggregate[S event.Span, In, A any](size S, lift func(In) A, combine func(older, newer A) A, opts ...Option) Func[In, A] {
	rules := slide.Rules{Name: "RollingAggregate"}
	if lift == nil || combine == nil {
		rules.Err = errors.New("lift or combine is nil")
	}
	return rollingDefine(rules, offset.Of(size), opts, func(s slide.Shape) func() slide.State[In, A] { return slide.Custom(s, lift, combine) })
}
