package window

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/slide"
)

// MinMax holds the lowest and the highest sample of a window.
type MinMax struct {
	Min, Max float64
}

// RollingMinMax gives the lowest and the highest sample of the window.
//
// It answers from the first sample, ignores NaN and costs amortised O(1) a
// sample.
func RollingMinMax[S event.Span](size S, opts ...Option) Func[float64, MinMax] {
	return defineRollingMinMax(offset.Of(size), opts)
}

//go:noinline
func defineRollingMinMax(size offset.Span, opts []Option) Func[float64, MinMax] {
	return rollingKernel(slide.Rules{Name: "RollingMinMax", Partial: true}, size, opts, slide.MinMax[MinMax]{})
}

// RollingMin gives the lowest sample of the window.
//
// It answers from the first sample, ignores NaN and costs amortised O(1) a
// sample.
func RollingMin[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return defineRollingMin(offset.Of(size), opts)
}

//go:noinline
func defineRollingMin(size offset.Span, opts []Option) Func[float64, float64] {
	return rollingKernel(slide.Rules{Name: "RollingMin", Partial: true}, size, opts, slide.Min())
}

// RollingMax gives the highest sample of the window.
//
// It answers from the first sample, ignores NaN and costs amortised O(1) a
// sample.
func RollingMax[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return defineRollingMax(offset.Of(size), opts)
}

//go:noinline
func defineRollingMax(size offset.Span, opts []Option) Func[float64, float64] {
	return rollingKernel(slide.Rules{Name: "RollingMax", Partial: true}, size, opts, slide.Max())
}

// RollingRange gives the distance between the window's extremes.
//
//	max - min
//
// It answers from the first sample, ignores NaN and costs amortised O(1) a
// sample.
func RollingRange[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return defineRollingRange(offset.Of(size), opts)
}

//go:noinline
func defineRollingRange(size offset.Span, opts []Option) Func[float64, float64] {
	return rollingKernel(slide.Rules{Name: "RollingRange", Partial: true}, size, opts, slide.Range())
}

// RollingArgmin gives the position of the window's lowest sample, counting from
// 0 at its oldest. The newest wins a tie.
//
// It answers from the first sample, ignores NaN and costs amortised O(1) a
// sample.
func RollingArgmin[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return defineRollingArgmin(offset.Of(size), opts)
}

//go:noinline
func defineRollingArgmin(size offset.Span, opts []Option) Func[float64, float64] {
	return rollingKernel(slide.Rules{Name: "RollingArgmin", Partial: true}, size, opts, slide.Argmin())
}

// RollingArgmax gives the position of the window's highest sample, counting
// from 0 at its oldest. The newest wins a tie.
//
// It answers from the first sample, ignores NaN and costs amortised O(1) a
// sample.
func RollingArgmax[S event.Span](size S, opts ...Option) Func[float64, float64] {
	return defineRollingArgmax(offset.Of(size), opts)
}

//go:noinline
func defineRollingArgmax(size offset.Span, opts []Option) Func[float64, float64] {
	return rollingKernel(slide.Rules{Name: "RollingArgmax", Partial: true}, size, opts, slide.Argmax())
}
