package window

import (
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/slide"
)

// Line is a straight line at the newest sample.
type Line struct {
	Value, Slope float64
}

// Parabola is a parabola at the newest sample, with its first and second
// derivatives there.
type Parabola struct {
	Value, Slope, Acceleration float64
}

// RollingLine fits a line to the window by least squares. It smooths a trend
// without the delay of a mean, and says how fast that rises. The slope is per
// sample for a count, per second for a duration, and per tick for an event.Index.
// A span needs samples at two different indexes.
//
// It ignores NaN and costs amortised O(1) a sample.
func RollingLine[S event.Span](size S, opts ...Option) Func[float64, Line] {
	return defineRollingLine(offset.Of(size), opts)
}

//go:noinline
func defineRollingLine(size offset.Span, opts []Option) Func[float64, Line] {
	rules := slide.Rules{Name: "RollingLine", Needs: 2, Least: 2}
	return rollingDefine(rules, size, opts, func(s slide.Shape) func() slide.State[float64, Line] {
		return slide.Lines[Line](s, indexUnit(size))
	})
}

// RollingParabola is [RollingLine] for a parabola, which needs three samples, or
// three different indexes. Its Slope is that of a Savitzky-Golay filter.
func RollingParabola[S event.Span](size S, opts ...Option) Func[float64, Parabola] {
	return defineRollingParabola(offset.Of(size), opts)
}

//go:noinline
func defineRollingParabola(size offset.Span, opts []Option) Func[float64, Parabola] {
	rules := slide.Rules{Name: "RollingParabola", Needs: 3, Least: 3}
	return rollingDefine(rules, size, opts, func(s slide.Shape) func() slide.State[float64, Parabola] {
		return slide.Parabolas[Parabola](s, indexUnit(size))
	})
}

// indexUnit returns the length of index that a derivative is stated for.
func indexUnit(size offset.Span) float64 {
	if size.Duration {
		return float64(time.Second)
	}
	return 1
}

// ExpandingSlope is the slope, per sample, of the least-squares line through all
// the samples so far.
func ExpandingSlope() Func[float64, float64] {
	return fromFormula(Definition[float64, float64]{Name: "ExpandingSlope()", Warmup: 1}, func() formula.Formula[float64, float64] {
		return new(expandingSlope)
	})
}

type expandingSlope struct {
	mean     nearMean `checkpoint:"mean"`
	n        float64  `checkpoint:"n"`
	products float64  `checkpoint:"products"` // Σ(k − mean k)(x − mean x), where k numbers the samples
}

func (s *expandingSlope) Run(_ []event.Index, in, out []float64) {
	for i, x := range in {
		before, n := s.n, s.n+1
		distance := s.mean.move(x, before/n)
		s.n, s.products = n, s.products+float64(distance*before/2)
		out[i] = 12 * s.products / (before * n * (n + 1))
	}
}
